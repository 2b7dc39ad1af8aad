// Components that several screens use.

import { colourOf } from "./colours.js";
import { fill, h, icon } from "./dom.js";

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function day(iso) {
  const date = new Date(`${iso}T00:00`);
  return h("time", { datetime: iso }, isNaN(date) ? iso : date.toLocaleDateString("en", { dateStyle: "medium" }));
}

export const dot = (colour) => h("span.dot", { "--colour": colour });

export const typeBadge = (type) => type && h("span.type", dot(colourOf(type)), h("span", type));

export const withCode = (text) => text.split(/`([^`]*)`/).map((piece, index) => (index % 2 ? h("code", piece) : piece));

/** Formats a server message, which starts in lower case and puts code in backticks. */
export const sentence = (message) => withCode(message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()));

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

/** Fills `element` with the result of `make`. Shows a placeholder while it loads, and the error if it fails. */
export async function load(element, make, loadingText) {
  const ticket = (element.ticket = Symbol());
  element.ariaBusy = "true";
  if (!element.hasChildNodes()) fill(element, loading(loadingText));
  const content = await make().catch((error) => failure(error, () => load(fill(element), make, loadingText)));
  if (element.ticket !== ticket) return; // a later load has taken over
  element.ariaBusy = null;
  fill(element, content);
}

/** Draws a long list `size` items at a time, with a button for more. */
export function pagedList(list, items, draw, size = 50) {
  let shown = 0;
  const more = h("button.button.more", { onclick: () => show()?.querySelector("a")?.focus() });
  function show() {
    const drawn = items.slice(shown, (shown += size)).map(draw);
    list.append(...drawn);
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    return drawn[0];
  }
  show();
  return [list, more];
}

/** A segmented control made of links. Each option is `[label, href, isChosen]`. */
export const segments = (name, options) =>
  h("nav.segments", { "aria-label": name }, options.map(([label, href, isChosen]) =>
    h("a", { href, "aria-current": isChosen && "true" }, label)));

export function diff(text) {
  const lines = text.replace(/\n$/, "").split("\n");
  const rows = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at].replace(/\r$/, "");
    if (line.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ")) {
      const [from, to] = [line, lines[++at]].map((name) => name.match(/^... [ab]\/(.*)/)?.[1]);
      const change = !from ? "new" : !to ? "deleted" : from !== to && `moved from ${from}`;
      rows.push(["div.file", [to ?? from, change && h("span", change)]]);
    } else if (line.startsWith("@@")) rows.push(["div.hunk", `line ${line.match(/\+(\d+)/)[1].replace(/^0$/, "1")}`]);
    else if (/^[+-]/.test(line)) rows.push([line[0] === "+" ? "ins" : "del", line.slice(1) || " "]);
    else if (!line.startsWith("\\")) rows.push(["div.hunk", line]);
  }
  return pagedList(h("div.diff"), rows, (row) => h(...row), 300);
}

export function toast(message, action) {
  const close = () => element.remove();
  const onclick = () => (close(), action.run().catch((error) => toast(error.message)));
  const element = h("div.toast", h("span", sentence(message)), action && h("button", { onclick }, action.label));
  fill(document.getElementById("toasts"), element);
  setTimeout(close, 10_000);
}

/** Asks for confirmation, then calls `run`. If that fails, the dialog stays open and shows the error. */
export function confirm({ title, content, label, isDanger, run }) {
  const problem = h("div");
  const accept = h(`button.button.${isDanger ? "danger" : "primary"}`, label);
  const cancel = h("button.button", { type: "button", autofocus: true, onclick: () => dialog.close() }, "Cancel");
  async function onsubmit(event) {
    event.preventDefault();
    accept.disabled = true;
    try {
      await run();
      dialog.close();
    } catch (error) {
      fill(problem, notice("error", sentence(error.message)));
      accept.disabled = false;
    }
  }
  const form = h("form", { onsubmit }, h("h2", title), content, problem, h("div.actions", cancel, accept));
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}
