// Entry point: draws the screen that the URL names.

import { session } from "./api.js";
import { fill, h } from "./dom.js";
import { empty, failure, load } from "./components.js";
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

// `content` is an async function from a route to elements. `scope` is the token scope that the screen requires.
const SCREENS = new Map([
  ["search", { content: search, title: "Notes", scope: "public" }],
  ["notes", { content: note, title: "Note", scope: "public", needsNote: true }],
  ["edit", { content: editor, title: "Edit", scope: "write", needsNote: true }],
  ["graph", { content: graph, title: "Graph", scope: "public" }],
  ["context", { content: context, title: "At start", scope: "public" }],
  ["history", { content: history, title: "History", scope: "read" }],
  ["health", { content: health, title: "Health", scope: "read" }],
]);
const IN_SIDEBAR = [...SCREENS].filter(([, screen]) => !screen.needsNote);
const [sidebar, main] = ["sidebar", "main"].map((id) => document.getElementById(id));
// Aborted when the user leaves the current screen.
let navigation = new AbortController();

async function notFound() {
  const back = h("a.button", { href: link("search") }, "Go to the notes");
  return empty("alert", "Page not found", "There is no such screen, or your token may not use it.", back);
}

async function draw() {
  navigation.abort();
  const { signal } = (navigation = new AbortController());
  document.querySelector("dialog")?.close();
  session.takeTokenFromAddress();
  const startError = session.token && (await session.start().catch((error) => error));
  if (signal.aborted) return;
  sidebar.hidden = !session.scope;
  if (!session.scope) {
    document.title = "memfold";
    const isFailure = startError && startError.code !== "unauthorized";
    fill(main, isFailure ? failure(startError, draw) : signIn(Boolean(startError)));
    return main.querySelector("input")?.focus();
  }
  const route = current();
  const known = SCREENS.get(route.screen);
  const { content, title } = known && session.hasScope(known.scope) ? known : { content: notFound, title: "Not found" };
  const view = h(`div.screen.${content.name}-screen`);
  drawSidebar(sidebar, IN_SIDEBAR, route);
  document.title = `${title} · memfold`;
  fill(main, view);
  scrollTo(0, 0);
  await load(view, () => content({ ...route, signal }));
  if (signal.aborted || document.activeElement.id === "store") return;
  // On a phone, focus in a field would open the keyboard over the content.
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
