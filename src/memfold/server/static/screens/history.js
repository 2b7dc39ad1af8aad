import { get, post, session } from "../api.js";
import { h, icon } from "../dom.js";
import { confirm, counted, diff, empty, heading, toast, warnings } from "../parts.js";
import { link, noteLink, redraw } from "../route.js";

const PAGE = 20;

export async function history({ params: { id, offset }, signal }) {
  const first = Number(offset) || 0;
  const past = await get("history", { id, k: PAGE, offset: first }, signal);
  const turn = (label, to) => h("a.button", { href: link("history", { id, offset: to || null }) }, label);
  const whose = id ? [" to ", h("a", { href: noteLink(id) }, id)] : " made through memfold";
  return [
    heading("History", [counted(past.total, "change"), whose, ", newest first."],
      id && h("a.button", { href: link("history") }, "All changes")),
    warnings(past.warnings),
    past.changes.length
      ? h("ol.changes", past.changes.map((each, index) => card(each, index < 3)))
      : empty("history", "No changes yet", "Each write made through memfold appears here, and can be undone."),
    h("div.actions",
      first > 0 && turn("Newer", Math.max(first - PAGE, 0)),
      first + PAGE < past.total && turn("Older", first + PAGE)),
  ];
}

function card(past, isOpen) {
  const time = new Date(past.time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  const verb = past.undoes ? "Redo" : "Undo";
  return h(past.undone_by ? "li.card.undone" : "li.card",
    h("header",
      h("div",
        h("h2", h("span.pill", past.operation), past.id && h("a", { href: noteLink(past.id) }, past.id)),
        h("div.facts", `#${past.change}`, h("time", { datetime: past.time }, time),
          past.undoes && h("span", `takes back #${past.undoes}`),
          past.undone_by && h("span", `undone by #${past.undone_by}`))),
      session.may("write") && !past.undone_by &&
        h("button.button", { onclick: () => undo(past, verb), "aria-label": `${verb} change ${past.change}` },
          icon("undo"), verb)),
    h("details", { open: isOpen }, h("summary", `${counted(past.changed.length, "file")} changed`), diff(past.diff)));
}

async function undo({ change }, verb) {
  async function run() {
    const written = await post("undo", { change });
    toast([`Change ${change} was taken back.`, ...written.warnings].join(" "));
    redraw();
  }
  try {
    const preview = await post("undo", { change, dry_run: true });
    confirm({ title: `Take back change ${change}?`, content: diff(preview.diff), label: verb, run });
  } catch (error) {
    toast(error.message);
  }
}
