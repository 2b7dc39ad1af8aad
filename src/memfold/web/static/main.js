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

// Each is an async function from the route to its content, with its title and the least scope that it needs.
const SCREENS = new Map([
  ["search", [search, "Notes", "public"]],
  ["notes", [note, "Note", "public"]],
  ["edit", [editor, "Edit", "write"]],
  ["graph", [graph, "Graph", "public"]],
  ["context", [context, "At start", "public"]],
  ["history", [history, "History", "read"]],
  ["health", [health, "Health", "read"]],
]);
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
  const [screen, title] = known && session.may(known[2]) ? known : [unknown, "Not found"];
  const view = h(`div.screen.${screen.name}-screen`);
  drawSidebar(sidebar, route);
  document.title = `${title} · memfold`;
  fill(main, view);
  scrollTo(0, 0);
  await load(view, () => screen({ ...route, signal }));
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
