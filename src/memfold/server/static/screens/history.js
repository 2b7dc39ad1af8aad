// The writes made through memfold, each with its diff and an undo button.

import { get, post, session } from "../api.js";
import { h, icon } from "../dom.js";
import { confirm, counted, diff, empty, heading, toast, warnings } from "../components.js";
import { link, noteLink, redraw } from "../route.js";

const PAGE = 20;

export async function history({ params: { id, offset }, signal }) {
  const first = Number(offset) || 0;
  const result = await get("history", { id, k: PAGE, offset: first }, signal);
  const pageLink = (label, to) => h("a.button", { href: link("history", { id, offset: to || null }) }, label);
  const subject = id ? [" to ", h("a", { href: noteLink(id) }, id)] : " made through memfold";
  return [
    heading("History", [counted(result.total, "change"), subject, ", newest first."],
      id && h("a.button", { href: link("history") }, "All changes")),
    warnings(result.warnings),
    result.changes.length
      ? h("ol.changes", result.changes.map((each, index) => card(each, index < 3)))
      : empty("history", "No changes yet", "Each write made through memfold appears here, and can be undone."),
    h("div.actions",
      first > 0 && pageLink("Newer", Math.max(first - PAGE, 0)),
      first + PAGE < result.total && pageLink("Older", first + PAGE)),
  ];
}

function card(entry, isOpen) {
  const time = new Date(entry.time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  const verb = entry.undoes ? "Redo" : "Undo";
  return h(entry.undone_by ? "li.card.undone" : "li.card",
    h("header",
      h("div",
        h("h2", h("span.pill", entry.operation), entry.id && h("a", { href: noteLink(entry.id) }, entry.id)),
        h("div.facts", `#${entry.change}`, h("time", { datetime: entry.time }, time),
          entry.undoes && h("span", `undoes #${entry.undoes}`),
          entry.undone_by && h("span", `undone by #${entry.undone_by}`))),
      session.hasScope("write") && !entry.undone_by &&
        h("button.button", { onclick: () => undo(entry, verb), "aria-label": `${verb} change ${entry.change}` },
          icon("undo"), verb)),
    h("details", { open: isOpen }, h("summary", `${counted(entry.changed.length, "file")} changed`), diff(entry.diff)));
}

async function undo({ change }, verb) {
  async function run() {
    const written = await post("undo", { change });
    toast([`Change ${change} was undone.`, ...written.warnings].join(" "));
    redraw();
  }
  try {
    const preview = await post("undo", { change, dry_run: true });
    confirm({ title: `Undo change ${change}?`, content: diff(preview.diff), label: verb, run });
  } catch (error) {
    toast(error.message);
  }
}
