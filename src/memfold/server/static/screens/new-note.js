// The form for a new note. While the user types, it shows the saved notes that resemble it.

import { announce, preview } from "../actions.js";
import { get } from "../api.js";
import {
  button, debounced, errorNotice, field, heading, scopeBadge, scopeSelect, submitOnShortcut,
} from "../components.js";
import { fill, h } from "../dom.js";
import { draftKeeper } from "../draft-keeper.js";
import * as drafts from "../drafts.js";
import { memory } from "../memory.js";
import { remember, rememberAction, resemblances } from "../remember.js";
import { go, link, noteLink } from "../route.js";

const PAUSE_MS = 400;
// A link may give these, and the form passes them on.
const UNSEEN = ["name", "source", "supersedes"];

export async function newNote({ params, signal }) {
  const { store, ...given } = params;
  // Each link has its own draft, so that one to supersede a note does not take the text of an unrelated one.
  const identity = { store, form: JSON.stringify(given), params };
  const restored = await drafts.read(identity);
  const values = restored?.values ?? given;
  const keeper = draftKeeper(restored, signal);
  const leave = (to) => keeper.leave(identity, to);
  const similar = h("div", { role: "status" });
  const types = h("datalist", { id: "types" });
  const input = (name, more) => h("input", { name, value: values[name], ...more });
  const text = h("textarea", { name: "text", required: true, rows: 7, "data-focus": true }, values.text);
  const destination = h("span");
  const form = h("form.note-form", { autocomplete: "off", onkeydown: submitOnShortcut },
    heading(given.supersedes ? "Newer version" : "New note", lead(given)),
    keeper.messages,
    field("Text", text),
    h("div.row",
      field("Title", input("title", { placeholder: "By default, its first words" })),
      memory.project && field("Scope", scopeSelect(values.scope, "Default"))),
    h("div.row",
      field("Type", input("type", { list: "types", placeholder: "Optional" })),
      field("Tags", input("tag", { placeholder: "Separated by commas" }))),
    UNSEEN.map((name) => input(name, { type: "hidden" })),
    types,
    similar,
    h("div.actions", h("button.button.primary", { title: "Ctrl+Enter" }, "Save"),
      button("Discard", () => leave(link("search"))), destination));
  const typed = () => Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
  let [check, isSaving] = [new AbortController(), false];

  async function showSimilar() {
    check.abort();
    const own = (check = new AbortController());
    // A refusal is shown when the user saves, and not for text that is half typed.
    const asked = typed().text && !signal.aborted && preview(rememberAction(typed()), own.signal).catch(() => null);
    const answer = await asked;
    if (own.signal.aborted) return;
    fill(similar, answer && resemblances(answer.result));
    fill(destination, answer && h("span.facts", scopeBadge(answer.result.scope), h("span.id", answer.result.id)));
  }

  async function saved(answer) {
    await leave(noteLink(answer.result.id));
    announce("Saved.", answer, { afterUndo: () => go(link("search")) });
  }

  async function save(options) {
    if (isSaving) return;
    isSaving = true;
    fill(keeper.messages);
    await remember({ text: "", ...typed(), ...options }, saved)
      .catch((error) => keeper.show(errorNotice(error, () => save({ allow_secret: true }))));
    isSaving = false;
  }

  form.addEventListener("input", () => {
    const { title, text: words } = typed();
    keeper.keep({ ...identity, values: typed(), title: title ?? words?.slice(0, 60) }, Boolean(title || words));
  });
  form.addEventListener("input", debounced(showSimilar, PAUSE_MS));
  form.addEventListener("submit", (event) => (event.preventDefault(), save()));
  suggestTypes(types, signal);
  showSimilar();
  return form;
}

const lead = ({ supersedes }) => supersedes
  ? ["It supersedes ", h("a", { href: noteLink(supersedes) }, supersedes), ", which is kept but no longer recalled."]
  : "One fact that your agents should know, complete by itself.";

/** Offers the types that the layouts suggest, and then those that notes already have. */
async function suggestTypes(list, signal) {
  const { notes } = await get("notes", { k: 2000 }, signal).catch(() => ({ notes: [] }));
  const types = new Set([...memory.types, ...notes.map((note) => note.type).filter(Boolean).sort()]);
  fill(list, [...types].map((value) => h("option", { value })));
}
