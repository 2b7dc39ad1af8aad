// The store, the screens and the theme. On a narrow screen it becomes a top bar and a row of tabs.

import { session } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { go, link, redraw } from "./route.js";

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

/** Switching back to the system's own theme follows the system again. */
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  localStorage.setItem("theme", (root.dataset.theme = root.dataset.theme === other ? "" : other));
  dispatchEvent(new Event("themechange"));
}

function signOut() {
  session.signOut();
  sessionStorage.clear(); // drafts quote notes
  redraw();
}

function storePicker(place, name) {
  const { stores } = session;
  const shown = stores.find((store) => store.name === name) ?? stores[0];
  const onchange = ({ target }) => go(link(place, { store: target.selectedIndex > 0 && target.value }));
  const options = stores.map((store) => h("option", { value: store.name, selected: store === shown }, store.label));
  return h("div.store",
    stores.length > 1 ? h("select", { id: "store", "aria-label": "Store", onchange }, options)
      : h("strong", shown.label),
    h("small", session.may("write") ? `${shown.layout} layout` : session.may("read") ? "read only" : "public notes"));
}

/** `screens` are those that have a link here, each as `[name, { title, scope }]`. */
export function drawSidebar(sidebar, screens, { screen, params }) {
  const place = screens.some(([name]) => name === screen) ? screen : "search";
  const places = screens.filter(([, { scope }]) => session.may(scope));
  const tool = (symbol, label, onclick) =>
    h("button.button.quiet", { id: symbol, onclick, "aria-label": label, title: label }, icon(symbol));
  const focused = sidebar.contains(document.activeElement) && document.activeElement.id;
  fill(sidebar,
    h("button.skip.button", { onclick: () => document.getElementById("main").focus() }, "Skip to content"),
    h("a.brand", { href: link("search") }, h("img", { src: "/static/icon.svg", alt: "" }), h("span", "memfold")),
    storePicker(place, params.store),
    h("nav", { "aria-label": "Screens" }, places.map(([name, { title }]) =>
      h("a", { href: link(name), "aria-current": name === place && "page" }, icon(name), title))),
    h("div.tools", tool("theme", "Switch between light and dark", switchTheme), tool("leave", "Sign out", signOut)));
  if (focused) document.getElementById(focused).focus();
}
