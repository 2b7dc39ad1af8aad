// The sidebar: store picker, navigation and theme switch. On a narrow screen it is a top bar and a row of tabs.

import { counted } from "./components.js";
import { openDialog } from "./dialog.js";
import { fill, h, icon } from "./dom.js";
import * as drafts from "./drafts.js";
import { go, link } from "./route.js";
import { session } from "./session.js";

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

/** Switches between the system's theme and its opposite. */
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  localStorage.setItem("theme", (root.dataset.theme = root.dataset.theme === other ? "" : other));
  dispatchEvent(new Event("themechange"));
}

async function signOut() {
  const { length } = await drafts.all();
  if (!length) return session.signOut();
  const content = h("p", `This deletes ${counted(length, "unsaved draft")} from this browser.`);
  openDialog({ title: "Sign out?", content, label: "Sign out", isDanger: true, submit: () => session.signOut() });
}

function storePicker(active, name) {
  const { stores } = session;
  const shown = stores.find((store) => store.name === name) ?? stores[0];
  const onchange = ({ target }) => go(link(active, { store: target.selectedIndex > 0 && target.value }));
  const options = stores.map((store) => h("option", { value: store.name, selected: store === shown }, store.label));
  const caption = { public: "public notes", read: "read only" }[session.scope] ??
    (shown.isProject ? "all scopes" : `${shown.layout} layout`);
  return h("div.store",
    stores.length > 1 ? h("select", { id: "store", "aria-label": "Store", onchange }, options)
      : h("strong", shown.label),
    h("small", caption));
}

/** `screens` lists the screens to link to, each as `[name, { title }]`. */
export function drawSidebar(sidebar, screens, { screen, params }) {
  const active = screens.some(([name]) => name === screen) ? screen : "search";
  const iconButton = (iconName, label, onclick) =>
    h("button.button.quiet", { id: iconName, onclick, "aria-label": label, title: label }, icon(iconName));
  const focused = sidebar.contains(document.activeElement) && document.activeElement.id;
  fill(sidebar,
    h("button.skip.button", { onclick: () => document.getElementById("main").focus() }, "Skip to content"),
    h("a.brand", { href: link("search") }, h("img", { src: "/static/icon.svg", alt: "" }), h("span", "memfold")),
    storePicker(active, params.store),
    session.hasScope("write") &&
      h("a.button.add", { href: link("new"), title: "New note (n)" }, icon("plus"), h("span", "New note")),
    h("nav", { "aria-label": "Screens" }, screens.map(([name, { title }]) =>
      h("a", { href: link(name), "aria-current": name === active && "page" }, icon(name), title))),
    h("div.tools",
      iconButton("theme", "Switch between light and dark", switchTheme),
      iconButton("signOut", "Sign out", signOut)));
  if (focused) document.getElementById(focused)?.focus();
}
