// Components that several screens use.

import { colourOf } from "./colours.js";
import { h, icon } from "./dom.js";
import { note, noted } from "./places.js";

const SCOPES = { user: "you, in every project", local: "you, in this project", project: "the whole team" };
const HARNESSES = {
  "claude-code": "Claude Code", codex: "Codex", cursor: "Cursor", gemini: "Gemini CLI", openclaw: "OpenClaw",
  opencode: "OpenCode",
};

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function day(iso) {
  const date = new Date(`${iso}T00:00`);
  return h("time", { datetime: iso }, isNaN(date) ? iso : date.toLocaleDateString("en", { dateStyle: "medium" }));
}

export const moment = (iso) =>
  h("time", { datetime: iso }, new Date(iso).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" }));

export const harnessName = (name) => HARNESSES[name] ?? name;

export const scopeBadge = (scope) => scope && h(`span.pill.scope.${scope}`, { title: `For ${SCOPES[scope]}` }, scope);

export const dot = (colour) => h("span.dot", { "--colour": colour });

/** Alone, a type that has the name of a scope would be read as that. */
const typeLabel = (type) => (["user", "local", "project"].includes(type) ? `type ${type}` : type);

export const typeBadge = (type) => type && h("span.type", dot(colourOf(type)), h("span", typeLabel(type)));

export const withCode = (text) => text.split(/`([^`]*)`/).map((piece, index) => (index % 2 ? h("code", piece) : piece));

/** A word that may be a name, such as `a.md`, keeps its case. */
export const capitalised = (text) => text.replace(/^[a-z](?=[a-z]*(?: |$))/, (letter) => letter.toUpperCase());

/** Formats a server message, which starts in lower case and puts code in backticks. */
export const sentence = (message) => withCode(capitalised(message));

export const notice = (level, ...content) =>
  h(`div.notice.${level}`, { role: level === "error" && "alert" }, icon("alert"), h("div", content));

export const warnings = (messages) =>
  messages.length > 0 && notice("info", messages.map((each) => h("p", sentence(each))));

export const heading = (title, lead, ...actions) =>
  h("header.heading", h("div", h("h1", title), h("p", lead)), h("div.actions", actions));

export const empty = (iconName, title, text, ...actions) =>
  h("div.empty", icon(iconName), h("h2", title), h("p", text), h("div.actions", actions));

export const loading = (text = "Loading…") =>
  h("div.loading", { role: "status" }, h("p", text), h("span"), h("span"), h("span"));

export function failure(error, retry) {
  const title = { "not-found": "Not found", offline: "No connection" }[error.code] ?? "Something went wrong";
  const state = empty("alert", title, sentence(error.message), h("button.button", { onclick: retry }, "Try again"));
  state.role = "alert";
  return state;
}

/** Shows why a write was refused. If it holds a secret, `allowSecret` is offered as a way on. */
export const errorNotice = (error, allowSecret, ...actions) =>
  notice("error",
    h("p", sentence(error.message.replace(/ If it is not a secret, .*$/, ""))),
    h("div.actions",
      error.code === "secret" && allowSecret && button("Not a secret: save anyway", allowSecret), actions));

/** Draws a long list `size` items at a time, with a button for more. With a `name`, its length is part of the place. */
export function pagedList(list, items, draw, { size = 50, name } = {}) {
  let shown = 0;
  const more = h("button.button.more", { type: "button", onclick: showMore });
  function show(count) {
    const drawn = items.slice(shown, (shown += count)).map(draw);
    list.append(...drawn);
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    return drawn[0];
  }
  function showMore() {
    show(size)?.querySelector("a, button")?.focus();
    if (name) note(name, shown);
  }
  show((name && noted(name)) || size);
  return [list, more];
}

/** A `<details>` that is still open, or closed, when the page is drawn again. `name` tells it from others there. */
export function folding(selector, name, isOpen, summary, ...content) {
  const ontoggle = ({ target }) => target.isConnected && note(name, target.open);
  return h(`details${selector}`, { open: noted(name) ?? isOpen, ontoggle }, h("summary", summary), content);
}

/** A segmented control made of links. Each option is `[label, href, isChosen]`. */
export const segments = (name, options) =>
  h("nav.segments", { "aria-label": name }, options.map(([label, href, isChosen]) =>
    h("a", { href, "aria-current": isChosen && "true" }, label)));

export const button = (label, onclick, attributes) =>
  h("button.button", { type: "button", onclick, ...attributes }, label);

export const linkButton = (label, href, attributes) => h("a.button", { href, ...attributes }, label);

export const field = (label, control) => h("label.field", h("span", label), control);

/** `first` is the label of an option for no scope, if there should be one. */
export const scopeSelect = (chosen, first) =>
  h("select", { name: "scope" },
    first && h("option", { value: "" }, first),
    Object.entries(SCOPES).map(([value, about]) =>
      h("option", { value, selected: value === chosen }, `${capitalised(value)}: ${about}`)));

/** Returns a function that calls `run` once the user has paused. */
export function debounced(run, delay = 200) {
  let timer;
  return () => (clearTimeout(timer), (timer = setTimeout(run, delay)));
}

/** A form's `onkeydown`, for Ctrl+Enter and Ctrl+S. */
export function submitOnShortcut(event) {
  if ((event.ctrlKey || event.metaKey) && ["Enter", "s"].includes(event.key)) {
    event.preventDefault();
    event.currentTarget.requestSubmit();
  }
}
