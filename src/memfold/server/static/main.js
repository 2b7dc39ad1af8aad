// Entry point: draws the screen that the URL names.

import { empty, failure } from "./components.js";
import { closeOtherToasts } from "./dialog.js";
import { fill, h } from "./dom.js";
import { erasePurged } from "./drafts.js";
import { live, load, settled } from "./load.js";
import { follow, memory, onChange, stopFollowing } from "./memory.js";
import { enterPlace, restorePlace } from "./places.js";
import { current, go, link } from "./route.js";
import { context } from "./screens/context.js";
import { conversation } from "./screens/conversation.js";
import { editor } from "./screens/editor.js";
import { graph } from "./screens/graph.js";
import { health } from "./screens/health.js";
import { history } from "./screens/history.js";
import { newNote } from "./screens/new-note.js";
import { note } from "./screens/note.js";
import { search } from "./screens/search.js";
import { signIn } from "./screens/sign-in.js";
import { suggestions } from "./screens/suggestions.js";
import { told } from "./screens/told.js";
import { session } from "./session.js";
import { drawSidebar } from "./sidebar.js";

const mayRead = () => session.hasScope("read");
const mayWrite = () => session.hasScope("write");
const hasConversations = () => memory.has_conversations;

// `content` is an async function from a route to elements. A screen that `follows` is drawn again after each change.
// One that holds the user's typing does not, though parts of it may.
const SCREENS = new Map([
  ["search", { content: search, title: "Notes", inSidebar: true }],
  ["notes", { content: note, title: "Note", follows: true }],
  ["new", { content: newNote, title: "New note", isAllowed: mayWrite }],
  ["edit", { content: editor, title: "Edit", isAllowed: mayWrite }],
  ["conversation", { content: conversation, title: "Conversation", isAllowed: hasConversations }],
  ["graph", { content: graph, title: "Graph", inSidebar: true }],
  ["context", { content: context, title: "At start", inSidebar: true, follows: true }],
  ["told", { content: told, title: "Told", inSidebar: true, isAllowed: () => memory.is_local }],
  ["suggestions", { content: suggestions, title: "Suggested", inSidebar: true, isAllowed: hasConversations }],
  ["history", { content: history, title: "History", inSidebar: true, follows: true, isAllowed: mayRead }],
  ["health", { content: health, title: "Health", inSidebar: true, isAllowed: mayRead }],
]);
const NOT_FOUND = { content: notFound, title: "Not found" };
const [sidebar, main] = ["sidebar", "main"].map((id) => document.getElementById(id));
// Aborted when the user leaves the current screen.
let navigation = new AbortController();
let purgeBeforeDrawing = null;

async function notFound() {
  const back = h("a.button", { href: link("search") }, "Go to the notes");
  return empty("alert", "Page not found", "There is no such screen, or your token may not use it.", back);
}

function drawSignIn(error) {
  stopFollowing();
  fill(sidebar).hidden = true;
  document.title = "memfold";
  fill(main, error && error.code !== "unauthorized" ? failure(error, draw) : signIn(Boolean(error)));
  main.querySelector("input")?.focus();
}

async function draw() {
  navigation.abort();
  const { signal } = (navigation = new AbortController());
  document.querySelector("dialog")?.close();
  session.takeTokenFromAddress();
  closeOtherToasts();
  enterPlace();
  const startError = session.token && (await session.start().catch((error) => error));
  const route = current();
  // If this fails, the screen's own request will too, and the screen shows why.
  if (session.scope) await follow(route.params.store, mayRead()).then(erasePurged).catch(() => {});
  if (signal.aborted) return;
  if (!session.scope) return drawSignIn(startError);
  purgeBeforeDrawing = memory.last_purge;

  const allowed = new Map([...SCREENS].filter(([, { isAllowed }]) => isAllowed?.() ?? true));
  const { content, title, follows } = allowed.get(route.screen) ?? NOT_FOUND;
  const view = h(`div.screen.${content.name.toLowerCase()}-screen`);
  sidebar.hidden = false;
  drawSidebar(sidebar, [...allowed].filter(([, screen]) => screen.inSidebar), route);
  document.title = `${title} · memfold`;
  fill(main, view);
  scrollTo(0, 0);
  const make = () => content({ ...route, signal });
  await (follows ? live(view, make, signal) : load(view, make));
  if (signal.aborted) return;
  // On a phone, focus in a field would open the keyboard over the content.
  const field = matchMedia("(hover: hover)").matches && view.querySelector("[data-focus]");
  if (document.activeElement.id !== "store") (field || main).focus({ preventScroll: true });
  await settled();
  if (!signal.aborted && !restorePlace()) view.querySelector(".target")?.scrollIntoView({ block: "center" });
}

const SHORTCUTS = {
  "/": () => (document.getElementById("query") ? document.getElementById("query").select() : go(link("search"))),
  n: () => mayWrite() && go(link("new")),
};

addEventListener("hashchange", draw);
addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, textarea, select, dialog");
  if (!SHORTCUTS[event.key] || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  SHORTCUTS[event.key]();
});
// Purged text may be anywhere: in the editor, a dialog or a draft.
onChange(() => memory.last_purge !== purgeBeforeDrawing && draw());
draw();
