// Search as you type. With nothing typed, the notes are listed, newest first.

import { get, session } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { highlighter } from "../highlight.js";
import { counted, day, empty, pagedList, load, sentence, toast, typeBadge, warnings } from "../components.js";
import { link, noteLink, replaceUrl } from "../route.js";

const PAGE = 20;
const DEBOUNCE_MS = 120;
const FILTERS = ["type", "tag", "since", "until", "as_of", "archived"];

export async function search({ params, signal }) {
  const results = h("div.results");
  const types = h("datalist", { id: "types" });
  const form = formFor(params, types);
  let timer;

  function update() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const { q, all, ...filters } = Object.fromEntries(new FormData(form));
    replaceUrl(link("search", { q, all, ...filters }));
    form.querySelector(".count").textContent = FILTERS.filter((name) => filters[name]).length || "";
    load(results, () => (q.trim() ? hits(q, { all, ...filters }, signal) : allNotes(filters, all, types, signal)));
  }

  form.addEventListener("input", () => (clearTimeout(timer), (timer = setTimeout(update, DEBOUNCE_MS))));
  form.addEventListener("submit", (event) => (event.preventDefault(), update()));
  update();
  return h("div", { onkeydown: moveFocus }, h("h1.unseen", "Notes"), form, results);
}

function formFor(params, types) {
  const field = (name, label, more) => h("label.field", label, h("input", { name, value: params[name], ...more }));
  const check = (name, label) =>
    h("label.check", h("input", { name, type: "checkbox", value: "true", checked: Boolean(params[name]) }), label);
  const isFiltered = FILTERS.some((name) => params[name]);
  const filters = h("div.filters", { hidden: !isFiltered },
    field("type", "Type", { list: "types", placeholder: "Any" }),
    field("tag", "Tag", { placeholder: "Any" }),
    field("since", "Since", { type: "date" }),
    field("until", "Until", { type: "date" }),
    field("as_of", "As of", { type: "date" }),
    check("archived", "Include archived, superseded and expired notes"),
    types);
  const onclick = () => (toggle.ariaExpanded = String(!(filters.hidden = !filters.hidden)));
  const toggle = h("button.button", { type: "button", "aria-expanded": String(isFiltered), onclick },
    icon("filter"), "Filters", h("span.count"));
  const query = { id: "query", name: "q", type: "search", value: params.q, "aria-label": "Search", "data-focus": true };
  return h("form", { role: "search", autocomplete: "off" },
    h("div.query", icon("search"),
      h("input", { ...query, placeholder: "Ask a question, or type a few words" }), h("kbd", "/")),
    h("div.options", toggle, session.stores.length > 1 && check("all", "Search all stores")),
    filters,
    h("button", { hidden: true }));
}

/** Moves the focus between the search field and the results with the arrow keys. */
function moveFocus(event) {
  const stops = [...event.currentTarget.querySelectorAll("#query, .result")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.isComposing || !stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
}

function result(note, passage, mark = (text) => text) {
  const store = session.stores.find(({ name }) => name === note.store);
  const where = store ? { store: store !== session.stores[0] && store.name } : {};
  return h("li", h("a.result", { href: noteLink(note.id, where) },
    h("h2", mark(note.title)),
    passage && h("p", mark(passage)),
    h("div.facts", store && h("span.pill", store.label), typeBadge(note.type), h("span.id", note.id), day(note.date))));
}

async function hits(query, filters, signal) {
  const mark = highlighter(query);
  const list = h("ol.list");
  const summary = h("p.summary", { role: "status" });
  const more = h("button.button.more", { onclick: () => next().catch((error) => toast(error.message)) }, "Show more");
  async function next() {
    more.disabled = true;
    const asked = get("recall", { query, k: PAGE, offset: list.children.length, ...filters }, signal);
    const found = await asked.finally(() => (more.disabled = false));
    list.append(...found.hits.map((hit) =>
      result({ ...hit, store: filters.all && hit.store }, stripMarkdown(hit.snippet), mark)));
    more.hidden = !found.more;
    fill(summary, found.more ? `The best ${list.children.length} hits` : counted(list.children.length, "hit"));
    return found;
  }
  const found = await next();
  const nothing = empty("search", "No note matches", "Try other words, or fewer filters.");
  return [warnings(found.warnings), found.hits.length ? [summary, list, more] : nothing];
}

/** Removes the most common Markdown syntax from a passage. */
const stripMarkdown = (passage) => passage
  .replace(/!?\[\[(?:[^\]|]*\|)?([^\]]*)\]\]|!?\[([^\]]*)\]\([^)]*\)/g, "$1$2")
  .replace(/(?<=^|\s)#{1,6} |^[-*>] |\*\*|`| \^[\w-]+$/g, "");

async function allNotes(filters, all, types, signal) {
  if (all) return empty("search", "Search every store", "Type a few words to look in all of them at once.");
  const { notes, warnings: messages, warning_codes: codes } = await get("notes", filters, signal);
  const used = new Set(notes.map((note) => note.type).filter(Boolean));
  if (used.size > types.children.length) fill(types, [...used].sort().map((value) => h("option", { value })));
  notes.sort((one, other) => (one.date < other.date) - (one.date > other.date));
  // This warning goes in the summary, without its advice, since the filters have a checkbox for it.
  const leftOut = messages[codes.indexOf("retired-left-out")];
  const summary = [`${counted(notes.length, "note")}, newest first. `,
    leftOut && sentence(leftOut.split(/(?<=\.) /)[0])];
  const nothing = Object.values(filters).some(Boolean)
    ? empty("filter", "No note matches these filters", "Clear one of them to see more.")
    : empty("note", "No notes yet", sentence("What an agent saves with `memfold remember` will appear here."));
  return [
    warnings(messages.filter((each) => each !== leftOut)),
    notes.length
      ? [h("p.summary", { role: "status" }, summary),
        pagedList(h("ol.list"), notes, (note) => result(note, note.description))]
      : nothing,
  ];
}
