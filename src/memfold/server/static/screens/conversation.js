// A past conversation, opened at one turn. A turn, or the part of it that is selected, can be saved as a note.

import { get } from "../api.js";
import { button, counted, folding, harnessName, heading, moment, warnings } from "../components.js";
import { h } from "../dom.js";
import { highlighter } from "../highlight.js";
import { live, load } from "../load.js";
import { note, noted } from "../places.js";
import { rememberSaid } from "../remember.js";

const STEP = 20;
// A harness adds to its log without changing the memory.
const INTERVAL_MS = 5000;

export async function conversation({ id, params, signal }) {
  const view = h("div");
  const mark = highlighter(params.q ?? "");

  async function make() {
    const around = { before: noted("before") ?? STEP, after: noted("after") ?? STEP };
    const found = await get(`viewer/conversations/${id}`, around, signal);
    const { title, harness, resume, turns, earlier, later } = found;
    function more(side, count, word) {
      const label = `Show ${counted(Math.min(count, STEP), `${word} turn`)}`;
      return count > 0 && button(label, () => widen(side, around[side] + STEP), { id: side });
    }
    document.title = `${title} · memfold`;
    return [
      heading(title, `A conversation with ${harnessName(harness)}. Select text to save only that part of a turn.`),
      warnings(found.warnings),
      more("before", earlier, "earlier"),
      h("ol.turns", turns.map((each) => turn(each, harness, each.id === id, mark))),
      more("after", later, "later"),
      folding(".resume", "resume", false, "Continue this conversation", h("code.command", resume)),
    ];
  }

  function widen(side, count) {
    note(side, count);
    load(view, make);
  }

  await live(view, make, signal, { intervalMs: INTERVAL_MS });
  return view;
}

function turn({ id, role, time, text }, harness, isHit, mark) {
  const words = h("p.words", mark(text));
  function save() {
    const selection = getSelection();
    const isInside = words.contains(selection.anchorNode) && words.contains(selection.focusNode);
    rememberSaid((isInside && selection.toString().trim()) || text, id);
  }
  // A press would otherwise clear the selection before the click.
  const attributes = { onpointerdown: (event) => event.preventDefault(), "data-focus": isHit };
  return h(`li.turn.${role}${isHit ? ".target" : ""}`, { "aria-current": isHit && "true" },
    h("header",
      h("span.facts", h("strong", role === "user" ? "You" : harnessName(harness)), moment(time)),
      button("Save as a note", save, attributes)),
    words);
}
