// Draws the screen that the address names.

import { session } from "./api.js";
import { fill, h } from "./dom.js";
import { empty, failure, load } from "./parts.js";
import { current, go, link } from "./route.js";
import { context } from "./screens/context.js";
import { editor } from "./screens/editor.js";
import { graph } from "./screens/graph.js";
import { health } from "./screens/health.js";
import { history } from "./screens/history.js";
import { note } from "./screens/note.js";
import { search } from "./screens/search.js";
import { signIn } from "./screens/sign-in.js";
import { drawSidebar } from "./sidebar.js";

// `content` is an async function of the route, and `scope` the least that it needs.
const SCREENS = new Map([
  ["search", { content: search, title: "Notes", scope: "public" }],
  ["notes", { content: note, title: "Note", scope: "public", isOfOneNote: true }],
  ["edit", { content: editor, title: "Edit", scope: "write", isOfOneNote: true }],
  ["graph", { content: graph, title: "Graph", scope: "public" }],
  ["context", { content: context, title: "At start", scope: "public" }],
  ["history", { content: history, title: "History", scope: "read" }],
  ["health", { content: health, title: "Health", scope: "read" }],
]);
const IN_SIDEBAR = [...SCREENS].filter(([, screen]) => !screen.isOfOneNote);
const [sidebar, main] = ["sidebar", "main"].map((id) => document.getElementById(id));
let leaving = new AbortController();

async function unknown() {
  const back = h("a.button", { href: link("search") }, "Go to the notes");
  return empty("alert", "Nothing here", "There is no such screen, or your token may not use it.", back);
}

async function draw() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  document.querySelector("dialog")?.close();
  session.takeTokenFromAddress();
  const refusal = session.token && (await session.start().catch((error) => error));
  if (signal.aborted) return;
  sidebar.hidden = !session.scope;
  if (!session.scope) {
    document.title = "memfold";
    fill(main, refusal && refusal.code !== "unauthorized" ? failure(refusal, draw) : signIn(Boolean(refusal)));
    return main.querySelector("input")?.focus();
  }
  const route = current();
  const known = SCREENS.get(route.screen);
  const { content, title } = known && session.may(known.scope) ? known : { content: unknown, title: "Not found" };
  const view = h(`div.screen.${content.name}-screen`);
  drawSidebar(sidebar, IN_SIDEBAR, route);
  document.title = `${title} · memfold`;
  fill(main, view);
  scrollTo(0, 0);
  await load(view, () => content({ ...route, signal }));
  if (signal.aborted || document.activeElement.id === "store") return;
  // On a phone, focus in a field would raise the keyboard over the content.
  const field = matchMedia("(hover: hover)").matches && view.querySelector("[data-focus]");
  (field || main).focus({ preventScroll: true });
  view.querySelector(".target")?.scrollIntoView({ block: "center" });
}

addEventListener("hashchange", draw);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, dialog")) return;
  event.preventDefault();
  const field = document.getElementById("query");
  if (field) field.select();
  else go(link("search"));
});
draw();
