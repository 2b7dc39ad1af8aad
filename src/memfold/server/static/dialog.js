// A modal form, and the message that confirms an action.

import { sentence } from "./components.js";
import { fill, h, icon } from "./dom.js";
import { current } from "./route.js";

const [TOAST_MS, TOAST_WITH_ACTION_MS] = [8000, 30_000];

/** Opens a dialog, and returns it with its main button. `submit` is called unless that button is marked disabled. */
export function openDialog({ title, content, label, isDanger, submit }) {
  const accept = h(`button.button.${isDanger ? "danger" : "primary"}`, label);
  const cancel = h("button.button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  function onsubmit(event) {
    event.preventDefault();
    if (accept.ariaDisabled !== "true") submit();
  }
  const form = h("form", { onsubmit, autocomplete: "off" }, h("h2", title), content, h("div.actions", cancel, accept));
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  (form.querySelector("input, select, textarea") ?? cancel).focus();
  return { dialog, accept };
}

const toasts = document.getElementById("toasts");
const pageName = ({ screen, id, params } = current()) => JSON.stringify([screen, id, params.store]);

/** A toast belongs to the page on which it appeared. */
export const closeOtherToasts = () => toasts.firstChild?.dataset.page !== pageName() && fill(toasts);

/** Each action is `{ label, run }`. Returns the toast, which stays for as long as it has the pointer or the focus. */
export function toast(message, ...actions) {
  const button = ({ label, run }) =>
    h("button", { onclick: async () => (element.remove(), run().catch((error) => toast(error.message))) }, label);
  const buttons = actions.filter(Boolean).map(button);
  const close = h("button", { onclick: () => element.remove(), "aria-label": "Close this message" }, icon("close"));
  const element = h("div.toast", { "data-page": pageName() }, h("span", sentence(message)), buttons, close);
  const expire = () => (element.matches(":hover, :focus-within") ? setTimeout(expire, TOAST_MS) : element.remove());
  fill(toasts, element);
  setTimeout(expire, buttons.length ? TOAST_WITH_ACTION_MS : TOAST_MS);
  return element;
}
