// Search as you type, in notes and past conversations. With nothing typed, the notes are listed, newest first.

import { get } from "../api.js";
import {
  counted, day, debounced, empty, field, harnessName, notice, pagedList, scopeBadge, scopeSelect, sentence, typeBadge,
  warnings,
} from "../components.js";
import { toast } from "../dialog.js";
import { fill, h, icon } from "../dom.js";
import * as drafts from "../drafts.js";
import { highlighter } from "../highlight.js";
import { live } from "../load.js";
import { memory } from "../memory.js";
import { note, noted } from "../places.js";
import { editLink, link, noteLink, replaceUrl, turnLink } from "../route.js";
import { session } from "../session.js";
import { plainFields, plainText } from "../snippet.js";

const [NOTES_PER_PAGE, TURNS_PER_PAGE] = [10, 3];
const PAUSE_MS = 120;
const FILTERS = ["scope", "type", "tag", "since", "until", "as_of", "archived"];
const LEAD_IN = 40;
const SEARCHING = { loadingText: "Searching conversations…" };

export async function search({ params, signal }) {
  const [notes, turns] = [h("div.results"), h("div.results")];
  const types = h("datalist", { id: "types" });
  const form = formFor(params, types);
  let searching = new AbortController();

  function update() {
    if (signal.aborted) return;
    searching.abort();
    const own = AbortSignal.any([signal, (searching = new AbortController()).signal]);
    const { q, all, ...filters } = Object.fromEntries(new FormData(form));
    const { since, until, scope, type, tag, as_of: asOf } = filters;
    replaceUrl(link("search", { q, all, ...filters }));
    form.querySelector(".count").textContent = FILTERS.filter((name) => filters[name]).length || "";
    live(notes, () => (q.trim() ? noteHits(q, { all, ...filters }, own) : allNotes(filters, all, types, own)), own);
    turns.hidden = !q.trim() || !memory.has_conversations || Boolean(scope || type || tag || asOf);
    if (!turns.hidden) live(turns, () => turnHits(q, { all, since, until }, own), own, SEARCHING);
  }

  form.addEventListener("input", debounced(update, PAUSE_MS));
  form.addEventListener("submit", (event) => (event.preventDefault(), update()));
  update();
  form.querySelector(".options").append(jumpTo(turns));
  const screen = [h("h1.unseen", "Notes"), await unsaved(params.store), form, notes, turns];
  return h("div.search", { onkeydown: moveFocus }, screen);
}

/** The conversations come after the notes, often out of sight. The style sheet shows this only if there are some. */
function jumpTo(turns) {
  const onclick = () => (turns.scrollIntoView(), turns.querySelector("a").focus());
  return h("button.button.quiet.jump", { type: "button", onclick }, icon("told"), "Also in conversations");
}

async function unsaved(store) {
  const own = session.hasScope("write") ? (await drafts.all()).filter((each) => each.store === store) : [];
  const draftLink = ({ id, params, title }) =>
    h("li", h("a", { href: id ? editLink(id) : link("new", params) }, title));
  return own.length > 0 && notice("info", h("p", h("strong", "Not saved yet")), h("ul", own.map(draftLink)));
}

function formFor(params, types) {
  const input = (name, label, more) => field(label, h("input", { name, value: params[name], ...more }));
  const check = (name, label) =>
    h("label.check", h("input", { name, type: "checkbox", value: "true", checked: Boolean(params[name]) }), label);
  const isFiltered = FILTERS.some((name) => params[name]);
  const filters = h("div.filters", { hidden: !isFiltered },
    memory.project && field("Scope", scopeSelect(params.scope, "Any")),
    input("type", "Type", { list: "types", placeholder: "Any" }),
    input("tag", "Tag", { placeholder: "Any" }),
    input("since", "Since", { type: "date" }),
    input("until", "Until", { type: "date" }),
    input("as_of", "As of", { type: "date" }),
    check("archived", "Include archived, superseded and expired notes"),
    types);
  const onclick = () => (toggle.ariaExpanded = String(!(filters.hidden = !filters.hidden)));
  const toggle = h("button.button", { type: "button", "aria-expanded": String(isFiltered), onclick },
    icon("filter"), "Filters", h("span.count"));
  const query = { id: "query", name: "q", type: "search", value: params.q, "aria-label": "Search", "data-focus": true };
  return h("form", { role: "search", autocomplete: "off" },
    h("div.query", icon("search"),
      h("input", { ...query, placeholder: "A question, or a few words" }), h("kbd", "/")),
    h("div.options", toggle, session.stores.length > 1 && check("all", "Search all stores")),
    filters,
    h("button", { hidden: true }));
}

/** Moves the focus between the search field and the results with the arrow keys. */
function moveFocus(event) {
  const stops = [...event.currentTarget.querySelectorAll("#query, .results:not([hidden]) .result")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.isComposing || !stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
}

/** `store` is given for a search of all stores. */
function result({ id, title, type, date, scope, trusted, ended, store }, passages, mark = (text) => [text]) {
  const other = store && !scope && session.stores.find(({ name }) => name === store);
  const where = store ? { store: other && other !== session.stores[0] && other.name } : {};
  return h("li", h(ended ? "a.result.ended" : "a.result", { href: noteLink(id, where) },
    h("h2", mark(title), ended && caution("no longer current"), trusted === false && caution("not trusted")),
    passages.filter((each) => each && each !== title).map((each) => h("p", fromFirstMark(mark(each)))),
    h("div.facts",
      other && h("span.pill", other.label), scopeBadge(scope), typeBadge(type), h("span.id", id), day(date))));
}

/** An empty memory has its own message here. */
const worthShowing = (found) => found.warnings.filter((_, index) => found.warning_codes[index] !== "empty-store");

const caution = (text) => h("span.pill.warning", text);

/** Only a passage's first lines are shown, so a long stretch before the first marked word is cut. */
function fromFirstMark([before, ...rest]) {
  const isFar = rest.length > 0 && before.length > 2 * LEAD_IN;
  return [isFar ? `…${before.slice(-LEAD_IN).replace(/^\S{0,15} /, "")}` : before, rest];
}

/**
 * Lists hits a page at a time, and returns the list, its button for more, and the first page.
 *
 * `fetchPage` takes an offset, and gives `{ items, more }`. As many pages are fetched as were shown here before.
 */
async function pagesOfHits(name, fetchPage, draw, summarise) {
  const [list, seen] = [h("ol.list"), new Set()];
  const more = h("button.button.more", { onclick: showMore }, "Show more");
  let [offset, isBusy] = [0, false];
  async function next() {
    const page = await fetchPage(offset);
    // A note that is saved between two pages moves the others down.
    const fresh = page.items.filter(({ id, store }) => !seen.has(`${store} ${id}`) && seen.add(`${store} ${id}`));
    list.append(...fresh.map(draw));
    [offset, more.hidden] = [page.next, !page.more];
    summarise?.(list.children.length, page.more);
    return page;
  }
  async function showMore() {
    if (isBusy) return;
    const count = list.children.length;
    isBusy = true;
    await next().catch((error) => toast(error.message));
    isBusy = false;
    note(name, offset);
    list.children[count]?.querySelector("a").focus();
  }
  const first = await next();
  while (!more.hidden && offset < noted(name)) await next();
  return { list, more, first };
}

/** A hit that matched only in its header gets its snippet too, which is then usually its description. */
function passagesOf({ title, snippet, line, passages, header_lines: headerLines }) {
  const isInHeader = (each) => each.line <= headerLines;
  const hasSnippet = ({ text }) => text.replace(/\s+/g, " ").includes(snippet.slice(0, 20));
  const lacksSnippet = passages.every((each) => isInHeader(each) && !hasSnippet(each));
  const shown = (each) =>
    isInHeader(each) ? plainFields(each.text) : plainText(each.text.replace(`# ${title}\n`, "")).trim();
  return [...new Set([...(lacksSnippet ? [{ text: snippet, line }] : []), ...passages].map(shown))];
}

async function noteHits(query, filters, signal) {
  const mark = highlighter(query);
  const summary = h("p.summary", { role: "status" });
  async function fetchPage(offset) {
    const asked = { query, k: NOTES_PER_PAGE, offset, conversations: memory.has_conversations && "false", ...filters };
    const found = await get("recall", asked, signal);
    return { ...found, items: found.hits, next: offset + NOTES_PER_PAGE };
  }
  const draw = (hit) => result({ ...hit, store: filters.all && hit.store }, passagesOf(hit), mark);
  const summarise = (count, hasMore) => fill(summary, hasMore ? `The best ${count} notes` : counted(count, "note"));
  const { list, more, first } = await pagesOfHits(JSON.stringify([query, filters]), fetchPage, draw, summarise);
  const nothing = empty("search", "No note matches", "Try other words, or fewer filters.");
  return [warnings(worthShowing(first)), first.items.length ? [summary, list, more] : nothing];
}

async function turnHits(query, filters, signal) {
  const mark = highlighter(query);
  async function fetchPage(offset) {
    const size = offset ? NOTES_PER_PAGE : TURNS_PER_PAGE;
    // The result's own `more` counts notes too, so one extra turn is asked for.
    const asked = { query, k: size + 1, offset, conversations: true, ...filters };
    const { conversations } = await get("recall", asked, signal);
    return { items: conversations.slice(0, size), more: conversations.length > size, next: offset + size };
  }
  const draw = ({ id, role, harness, date, snippet }) =>
    h("li", h("a.result.said", { href: turnLink(id, { q: query }) },
      h("p", mark(plainText(snippet))),
      h("div.facts", h("span.grow", role === "user" && "You, to ", harnessName(harness)), day(date))));
  const { list, more, first } = await pagesOfHits(JSON.stringify(["turns", query, filters]), fetchPage, draw);
  const title = "Past conversations";
  return first.items.length ? h("section", { "aria-label": title }, h("h2.summary", title), list, more) : [];
}

async function allNotes(filters, all, types, signal) {
  if (all) return empty("search", "Search every store", "Type a few words to look in all of them at once.");
  const listed = await get("notes", filters, signal);
  const { notes, warnings: messages, warning_codes: codes } = listed;
  const current = filters.archived ? (await get("notes", { ...filters, archived: null }, signal)).notes : notes;
  const isCurrent = new Set(current.map(({ id }) => id));
  const used = new Set(notes.map(({ type }) => type).filter(Boolean));
  if (used.size > types.children.length) fill(types, [...used].sort().map((value) => h("option", { value })));
  notes.sort((one, other) => (one.date < other.date) - (one.date > other.date));
  // This warning goes in the summary, without its advice, since the filters have a checkbox for it.
  const leftOut = messages[codes.indexOf("retired-left-out")];
  const summary = [`${counted(notes.length, "note")}, newest first. `,
    leftOut && sentence(leftOut.split(/(?<=\.) /)[0])];
  const add = session.hasScope("write") && h("a.button", { href: link("new") }, "Add a note");
  const nothing = Object.values(filters).some(Boolean)
    ? empty("filter", "No note matches these filters", "Clear one of them to see more.")
    : empty("note", "No notes yet", "What you or an agent saves will appear here.", add);
  const draw = (each) => result({ ...each, ended: !isCurrent.has(each.id) }, [plainText(each.description)]);
  const list = pagedList(h("ol.list"), notes, draw, { name: JSON.stringify(filters) });
  return [
    warnings(worthShowing(listed).filter((each) => each !== leftOut)),
    notes.length ? [h("p.summary", { role: "status" }, summary), list] : nothing,
  ];
}
