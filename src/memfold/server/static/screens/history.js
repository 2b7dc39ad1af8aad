// The writes that were made through memfold, each with its diff and a way to undo it.

import { announce, previewThenApply } from "../actions.js";
import { get } from "../api.js";
import { button, counted, empty, folding, heading, moment, scopeBadge, warnings } from "../components.js";
import { diff } from "../diff.js";
import { h, icon } from "../dom.js";
import { link, noteLink } from "../route.js";
import { session } from "../session.js";

const PAGE = 20;
const OPEN_DIFFS = 3;
// What each operation is called after "Undo" or "Redo". Any other goes by its command's name.
const NOUNS = {
  remember: "saving", edit: "the edit", move: "the move", merge: "the merge", forget: "forgetting", lint: "the fixes",
  dismiss: "the dismissal", sync: "the sync",
};

export async function history({ params: { id, offset }, signal }) {
  const first = Number(offset) || 0;
  const result = await get("viewer/changes", { id, k: PAGE, offset: first }, signal);
  const pageLink = (label, to) => h("a.button", { href: link("history", { id, offset: to || null }) }, label);
  const subject = id && [" to ", h("a", { href: noteLink(id) }, id)];
  return [
    heading("History", [counted(result.total, "change"), subject, ", newest first."],
      id && h("a.button", { href: link("history") }, "All changes")),
    warnings(result.warnings),
    result.changes.length
      ? h("ol.cards.changes", result.changes.map((each, index) => card(each, index < OPEN_DIFFS)))
      : empty("history", "No changes yet", "Each write made through memfold appears here, and can be undone."),
    h("div.actions",
      first > 0 && pageLink("Newer", Math.max(first - PAGE, 0)),
      first + PAGE < result.total && pageLink("Older", first + PAGE)),
  ];
}

function card(entry, isOpen) {
  const { change, operation, original, is_reversal: isReversal } = entry;
  const noun = NOUNS[original] ?? original ?? "an earlier change";
  const what = operation === "undo" ? `${isReversal ? "undid" : "redid"} ${noun}` : operation;
  const label = original ? `${isReversal ? "Redo" : "Undo"} ${noun}` : "Undo this";
  const mayUndo = session.hasScope("write") && !entry.undone_by && operation !== "purge";
  return h(entry.undone_by ? "li.card.undone" : "li.card",
    h("header",
      h("div",
        h("h2", h("span.pill.operation", what), entry.id && h("a", { href: noteLink(entry.id) }, entry.id)),
        h("div.facts", scopeBadge(entry.scope), `#${change}`, moment(entry.time),
          entry.undoes && operation === "undo" && h("span", `undoes #${entry.undoes}`),
          entry.undone_by && h("span", `undone by #${entry.undone_by}`))),
      mayUndo &&
        button([icon("undo"), label], () => undo(entry, label), { "aria-label": `${label}, change ${change}` })),
    entry.changed.length > 0 && folding("", `change ${change}`, isOpen,
      `${counted(entry.changed.length, "file")} changed`, diff(entry.diff, `diff ${change}`)));
}

function undo({ change, id, is_reversal: isReversal }, label) {
  previewThenApply({
    title: id ? `${label}: ${id}` : label,
    label: isReversal ? "Redo" : "Undo",
    action: () => ({ command: "undo", arguments: { change } }),
    done: (answer) => announce(isReversal ? "Redone." : "Undone.", { ...answer, change: null }),
  });
}
