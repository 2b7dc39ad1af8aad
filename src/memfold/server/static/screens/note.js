// One note: its text, fields, versions and backlinks.

import { getPage } from "../api.js";
import { day, notice, pagedList, scopeBadge, sentence, typeBadge, warnings, withCode } from "../components.js";
import { h, icon } from "../dom.js";
import * as drafts from "../drafts.js";
import { memory } from "../memory.js";
import { forget, move, supersede } from "../note-actions.js";
import { editLink, inCurrentStore, link, noteLink, replaceUrl, turnLink } from "../route.js";
import { session } from "../session.js";
import { plainText } from "../snippet.js";

const TURN_ID = /^conversation:[0-9a-f]+$/;
const UNTRUSTED = "this came with the repository, and agents are not given it. To use it, run `memfold trust`.";
// The top of the page shows these already.
const SHOWN_ABOVE = /^(metadata\.)?(title|description|type|tags)$/i;
const STATUS_NOTICES = {
  superseded: "This has been superseded. ",
  archived: "This is archived, so agents no longer recall it.",
  expired: "This has expired, so agents no longer recall it.",
  stale: "This is overdue for review.",
};

const lettersOf = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export async function note({ id, params, signal }) {
  const page = await getPage(id, signal);
  if (page.id !== id && !signal.aborted) replaceUrl(noteLink(page.id, params));
  document.title = `${page.title} · memfold`;
  const draft = session.hasScope("write") && (await drafts.read({ store: params.store, id: page.id }));
  const latest = page.later.at(-1);
  const body = prose(page, params.at);
  // A description that was taken from the first sentence would only repeat it.
  const lead = !lettersOf(body.textContent).startsWith(lettersOf(plainText(page.description))) && page.description;
  const [file, entry] = page.id.split("#^");
  return [
    h("div.bar",
      h("span.id", entry ? [h("a", { href: noteLink(file) }, file), ` #^${entry}`] : page.id), actions(page)),
    h("article",
      warnings(page.warnings),
      !page.trusted && notice("warning", sentence(UNTRUSTED)),
      draft && notice("info", "You have changes that are not saved. ",
        h("a", { href: editLink(page.id) }, "Go on editing"), "."),
      page.status in STATUS_NOTICES && notice("warning", STATUS_NOTICES[page.status],
        latest && ["The current version is ", h("a", { href: noteLink(latest.id) }, latest.title), "."]),
      h("h1", page.title),
      lead && h("p.lead", withCode(lead)),
      h("div.facts", scopeBadge(page.scope), typeBadge(page.type), day(page.date),
        page.tags.map((tag) => h("a.pill", { href: link("search", { tag }) }, `#${tag}`))),
      body),
    h("aside", { "aria-label": "About this note" },
      versions(page),
      fields(page.fields.filter(({ name }) => !SHOWN_ABOVE.test(name))),
      page.entries.length > 0 && mentions("Entries", page.entries),
      mentions("Backlinks", page.backlinks, "No other note links here.")),
  ];
}

function actions(page) {
  const mayChange = session.hasScope("write") && page.is_editable;
  const action = (iconName, label, run) =>
    h("button.button.quiet", { onclick: () => run(page) }, icon(iconName), label);
  const isEntry = page.name.includes("#^");
  return h("div.actions",
    h("a.button.quiet", { href: link("graph", { id: page.id }) }, icon("graph"), "Neighbours"),
    session.hasScope("read") &&
      h("a.button.quiet", { href: link("history", { id: page.id }) }, icon("history"), "Changes"),
    mayChange && !page.is_reserved && [
      (!isEntry || memory.project) && action("move", isEntry ? "Move" : "Rename or move", move),
      ["current", "stale"].includes(page.status) && !page.entries.length && action("supersede", "Supersede", supersede),
      action("forget", "Forget", forget),
    ],
    mayChange && h("a.button", { href: editLink(page.id) }, icon("edit"), "Edit"));
}

function prepareLink(anchor) {
  const href = anchor.getAttribute("href");
  if (href.startsWith("#/")) anchor.href = inCurrentStore(href);
  else Object.assign(anchor, { target: "_blank", rel: "noopener noreferrer" });
  if (href.startsWith("#/search")) {
    Object.assign(anchor, { className: "missing", title: "No note has this name, or several do" });
  }
  return anchor;
}

function prose(page, at) {
  const body = h("div.prose");
  body.innerHTML = page.html; // the one place where markup is set, and the server has sanitised it
  body.querySelectorAll("a[href]").forEach(prepareLink);
  // What scrolls sideways must be reachable by keyboard.
  for (const wide of body.querySelectorAll("pre, table")) wide.tabIndex = 0;
  const anchors = [...body.querySelectorAll("h1, h2, h3, h4, h5, h6, [id]")];
  const isTarget = (each) => each.id === `at-${at}` || lettersOf(each.textContent) === lettersOf(at);
  if (at) anchors.find(isTarget)?.classList.add("target");
  return page.html.trim() ? body : h("p.prose.muted", "This note has no text.");
}

const section = (title, count, ...content) =>
  h("section", h("h2", title, count > 0 && h("span.count", `${count}`)), content);

function fields(all) {
  function value({ text, href }) {
    const isTurn = memory.has_conversations && TURN_ID.test(text);
    if (isTurn) return h("dd", h("a", { href: turnLink(text) }, "A conversation"));
    return h("dd", href ? prepareLink(h("a", { href }, text)) : text);
  }
  const isLong = ({ name, values }) => name.length > 14 || values.some(({ text }) => text.length > 40);
  const row = (field) => h(isLong(field) ? "div.long" : "div", h("dt", field.name), field.values.map(value));
  return all.length > 0 && section("Fields", 0, h("dl.fields", all.map(row)));
}

function versions(page) {
  const chain = [...page.earlier, page, ...page.later].reverse();
  const step = (each) => each === page
    ? h("li", { "aria-current": "true" }, h("span", each.title), h("small", day(each.date), " · this one"))
    : h("li", h("a", { href: noteLink(each.id) }, each.title), h("small", day(each.date)));
  return chain.length > 1 && section("Versions", chain.length, h("ol.versions", chain.map(step)));
}

function mentions(title, all, none) {
  const mention = ({ id, title, excerpt }) =>
    h("li", h("a", { href: noteLink(id) }, title), excerpt && h("small", excerpt));
  const list = pagedList(h("ul.mentions"), all, mention, { size: 12, name: title });
  return section(title, all.length, all.length ? list : h("p.muted", none));
}
