// The editor. What is typed is kept as a draft, and the server merges it with any change that was made meanwhile.

import { announce, apply } from "../actions.js";
import { getPage } from "../api.js";
import { button, empty, errorNotice, heading, notice, scopeBadge, submitOnShortcut } from "../components.js";
import { chooseVersions } from "../conflicts.js";
import { fill, h } from "../dom.js";
import { draftKeeper } from "../draft-keeper.js";
import * as drafts from "../drafts.js";
import { memory } from "../memory.js";
import { remember } from "../remember.js";
import { go, link, noteLink } from "../route.js";

export async function editor({ id, params, signal }) {
  const { store } = params;
  const own = await drafts.read({ store, id });
  // A draft still opens if its note is gone.
  const page = await getPage(id, signal).catch((error) => {
    if (!own || error.code !== "not-found") throw error;
    return { id, title: own.title, isGone: true };
  });
  if (page.is_editable === false) {
    const back = h("a.button", { href: noteLink(page.id) }, "Read it");
    return empty("note", "This cannot be edited here", "It is an index or a log, read-only, or not trusted.", back);
  }
  const restored = own ?? (await drafts.read({ store, id: page.id }));
  const text = page.text?.replaceAll("\r\n", "\n");
  // `base` is the version that the typing started from.
  const draft = restored ?? { store, id: page.id, title: page.title, base: text, text, purge: memory.last_purge };
  const area = h("textarea.source", { "aria-label": "Markdown", spellcheck: "false", "data-focus": true });
  const problem = h("div", restored && notice("info", "Your unsaved draft was restored."));
  const keeper = draftKeeper(problem, signal);
  const keep = () => keeper.keep(Object.assign(draft, { text: area.value }), draft.text !== draft.base);
  area.value = draft.text;
  area.addEventListener("input", keep);
  selectLine(area, Number(params.line));

  async function leave(to) {
    await keeper.keep(draft, false);
    if (!signal.aborted) go(to);
  }

  async function saved(answer) {
    await leave(noteLink(answer.result.id));
    announce(answer.result.was_merged ? "Saved, and merged with a change that was made meanwhile." : "Saved.", answer);
  }

  async function save(options = {}) {
    if (area.readOnly) return;
    if (area.value === draft.base) return leave(noteLink(page.id));
    area.readOnly = true;
    try {
      // Reading the note follows it if it has been moved.
      const edited = { id: (await getPage(page.id)).id, base: draft.base, text: area.value };
      const answer = await apply({ command: "save", arguments: { ...edited, ...options } });
      if (answer.result.parts.length) settle(answer.result, options);
      else await saved(answer);
    } catch (error) {
      showError(error);
    }
    area.readOnly = false;
  }

  function settle({ parts, current }, options) {
    chooseVersions(parts, (chosen) => {
      [draft.base, area.value] = [current, chosen];
      keep();
      save(options);
    });
  }

  function showError(error) {
    const asNew = () => remember({ text: area.value }, saved).catch(showError);
    const ifGone = error.code === "not-found" && button("Save as a new note", asNew);
    fill(problem, errorNotice(error, () => save({ allow_secret: true }), ifGone));
    problem.scrollIntoView({ block: "nearest" });
  }

  return h("form", { onkeydown: submitOnShortcut, onsubmit: (event) => (event.preventDefault(), save()) },
    heading(page.title, h("span.facts", scopeBadge(page.scope), h("span.id", `Editing ${page.id}`)),
      button("Discard", () => leave(page.isGone ? link("search") : noteLink(page.id))),
      h("button.button.primary", { title: "Ctrl+Enter" }, "Save")),
    problem,
    area);
}

/** Selects a line, counted from 1, and scrolls to it. Without one, the cursor goes to the start. */
function selectLine(area, line) {
  const lines = area.value.split("\n");
  const start = line ? lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0) : 0;
  area.setSelectionRange(start, start + (line ? (lines[line - 1]?.length ?? 0) : 0));
  const scroll = () => (area.scrollTop = (area.scrollHeight * (line - 1)) / lines.length - area.clientHeight / 2);
  if (line) area.addEventListener("focus", scroll, { once: true });
}
