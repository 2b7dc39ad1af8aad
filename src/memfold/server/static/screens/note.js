// One note: its text, fields, versions and backlinks.

import { forgetNote, getPage, ApiError, session } from "../api.js";
import { toastWithUndo } from "../undo-toast.js";
import { h, icon } from "../dom.js";
import { confirm, day, pagedList, notice, typeBadge, warnings, withCode } from "../components.js";
import { go, inCurrentStore, link, noteLink, replaceUrl } from "../route.js";

// The top of the page shows these already.
const SHOWN_ABOVE = /^(metadata\.)?(title|description|type|tags)$/i;
const STATUS_NOTICES = {
  superseded: "This has been superseded. ",
  archived: "This is archived, so agents no longer recall it.",
  expired: "This has expired, so agents no longer recall it.",
  stale: "This is overdue for review.",
};

export async function note({ id, params, signal }) {
  const page = await getPage(id, signal);
  if (page.id !== id) replaceUrl(noteLink(page.id, params));
  document.title = `${page.title} · memfold`;
  const latest = page.later.at(-1);
  const body = prose(page, params.at);
  // A description that was taken from the first sentence would only repeat it.
  const lead = !body.textContent.trim().startsWith(page.description.replace(/…$/, "")) && page.description;
  const [file, entry] = page.id.split("#^");
  return [
    h("div.bar",
      h("span.id", entry ? [h("a", { href: noteLink(file) }, file), ` #^${entry}`] : page.id), actions(page)),
    h("article",
      warnings(page.warnings),
      page.status in STATUS_NOTICES && notice("warning", STATUS_NOTICES[page.status],
        latest && ["The current version is ", h("a", { href: noteLink(latest.id) }, latest.title), "."]),
      h("h1", page.title),
      lead && h("p.lead", withCode(lead)),
      h("div.facts", typeBadge(page.type), day(page.date),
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
  return h("div.actions",
    h("a.button.quiet", { href: link("graph", { id: page.id }) }, icon("graph"), "Neighbours"),
    session.hasScope("read") &&
      h("a.button.quiet", { href: link("history", { id: page.id }) }, icon("history"), "Changes"),
    mayChange && h("button.button.quiet", { onclick: () => forget(page) }, icon("forget"), "Forget"),
    mayChange && h("a.button", { href: link(`edit/${encodeURIComponent(page.id)}`) }, icon("edit"), "Edit"));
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
  const slug = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const anchors = [...body.querySelectorAll("h1, h2, h3, h4, h5, h6, [id]")];
  const isTarget = (each) => each.id === `at-${at}` || slug(each.textContent) === slug(at);
  if (at) anchors.find(isTarget)?.classList.add("target");
  return page.html.trim() ? body : h("p.prose.muted", "This note has no text.");
}

const section = (title, count, ...content) =>
  h("section", h("h2", title, count > 0 && h("span.count", `${count}`)), content);

function fields(all) {
  const value = ({ text, href }) => h("dd", href ? prepareLink(h("a", { href }, text)) : text);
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
  return section(title, all.length, all.length ? pagedList(h("ul.mentions"), all, mention, 12) : h("p.muted", none));
}

function forget(page) {
  const reason = h("input", { placeholder: "Optional, for the store's log" });
  async function run() {
    const written = await forgetNote(page.id, { if_hash: page.hash, reason: reason.value.trim() }).catch((error) => {
      const changed = "This note has changed since you opened it, so it was kept. Reload it, and read it first.";
      throw error.code === "stale-hash" ? new ApiError(error.code, changed) : error;
    });
    await toastWithUndo("Forgotten.", written, page.id);
    go(link("search"));
  }
  const content = [h("p", "Agents will no longer recall it. You can undo this."), h("label.field", "Reason", reason)];
  confirm({ title: `Forget “${page.title}”?`, content, label: "Forget", isDanger: true, run });
}
