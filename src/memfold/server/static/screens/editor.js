// The editor. What is typed is kept as a draft, and the server merges it with any change that was made meanwhile.

import { announce, apply } from "../actions.js";
import { getPage } from "../api.js";
import { button, empty, errorNotice, heading, scopeBadge, submitOnShortcut } from "../components.js";
import { chooseVersions } from "../conflicts.js";
import { h } from "../dom.js";
import { draftKeeper } from "../draft-keeper.js";
import * as drafts from "../drafts.js";
import { memory } from "../memory.js";
import { remember } from "../remember.js";
import { link, noteLink } from "../route.js";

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
    return empty("note", "This cannot be edited here", "It is read-only, not trusted, or not UTF-8.", back);
  }
  const restored = own ?? (await drafts.read({ store, id: page.id }));
  // As a text area would.
  const text = page.text?.replace(/\r\n?/g, "\n");
  // `base` is the version that the typing started from.
  const draft = { store, id: page.id, title: page.title, base: text, text, purge: memory.last_purge, ...restored };
  const area = h("textarea.source", { "aria-label": "Markdown", spellcheck: "false", "data-focus": true });
  const keeper = draftKeeper(restored, signal);
  const leave = (to) => keeper.leave(draft, to);
  const keep = () => keeper.keep(Object.assign(draft, { text: area.value }), draft.text !== draft.base);
  area.value = draft.text;
  area.addEventListener("input", keep);
  select(area, rangeOf(area.value, Number(params.line) || 0, params.quote));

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
    keeper.show(errorNotice(error, () => save({ allow_secret: true }), ifGone));
  }

  return h("form", { onkeydown: submitOnShortcut, onsubmit: (event) => (event.preventDefault(), save()) },
    heading(page.title, h("span.facts", scopeBadge(page.scope), h("span.id", `Editing ${page.id}`)),
      button("Discard", () => leave(page.isGone ? link("search") : noteLink(page.id))),
      h("button.button.primary", { title: "Ctrl+Enter" }, "Save")),
    keeper.messages,
    area);
}

/** Finds a quotation from a line on, or else takes that whole line. A quotation is on one line, and may be cut short. */
function rangeOf(text, line, quotation = "") {
  const lines = text.split("\n");
  const start = lines.slice(0, Math.max(line - 1, 0)).reduce((sum, each) => sum + each.length + 1, 0);
  const words = quotation.split(/…$|\[redacted /)[0].match(/\S+/g) ?? [];
  const pattern = new RegExp(words.map((word) => word.replace(/[^\w\P{ASCII}]/gu, "\\$&")).join("[\\s>]+"), "g");
  const from = (position) => ((pattern.lastIndex = position), pattern.exec(text));
  const found = words.length > 0 && (from(start) ?? from(0));
  return found ? [found.index, found.index + found[0].length] : [start, start + (lines[line - 1]?.length ?? 0)];
}

/** Selects a range, and scrolls to it once the editor is shown. */
function select(area, [start, end]) {
  function scroll() {
    // Lines wrap, so only the browser can tell how tall the text before the range is.
    const { value } = area;
    area.value = value.slice(0, start);
    const height = area.scrollHeight;
    area.value = value;
    area.setSelectionRange(start, end);
    area.scrollTop = height > area.clientHeight ? height - area.clientHeight / 2 : 0;
  }
  area.setSelectionRange(start, end);
  if (start) new ResizeObserver((_, observer) => (observer.disconnect(), scroll())).observe(area);
}
