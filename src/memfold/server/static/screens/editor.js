// Editing a note's text, guarded by its hash. What is typed is kept as a draft until it is saved or discarded.

import { editNote, getPage } from "../api.js";
import { announce } from "../changes.js";
import { fill, h } from "../dom.js";
import { heading, notice, sentence } from "../parts.js";
import { replacement, standsOnce, withPlainEnds } from "../replacement.js";
import { go, noteLink } from "../route.js";

export async function editor({ id, params, signal }) {
  const page = await getPage(id, signal);
  const draftKey = `draft ${params.store ?? ""} ${page.id}`;
  const draft = JSON.parse(sessionStorage.getItem(draftKey));
  // The version that the typing started from.
  let base = draft?.base ?? { text: page.text, hash: page.hash };
  const area = h("textarea", { "aria-label": "Markdown", spellcheck: "false", "data-focus": true, oninput: keep });
  const problem = h("div", draft && notice("info", "This is the draft that you had not saved."));
  const submit = h("button.button.primary", { title: "Ctrl+Enter" }, "Save");
  const isChanged = () => area.value !== withPlainEnds(base.text);
  const button = (label, onclick) => h("button.button", { type: "button", onclick }, label);
  area.value = draft?.typed ?? page.text;
  area.setSelectionRange(0, 0);

  function keep() {
    if (isChanged()) sessionStorage.setItem(draftKey, JSON.stringify({ base, typed: area.value }));
    else sessionStorage.removeItem(draftKey);
  }

  function leave(to = page.id) {
    sessionStorage.removeItem(draftKey);
    if (!signal.aborted) go(noteLink(to));
  }

  async function save(options = {}) {
    if (!isChanged()) return leave();
    submit.disabled = area.readOnly = true;
    try {
      const change = base.text ? { replace: replacement(base.text, area.value) } : { append: area.value };
      const written = await editNote(page.id, { if_hash: base.hash, ...change, ...options });
      await announce("Saved.", written, page.id);
      leave(written.id);
    } catch (error) {
      fill(problem, error.code === "stale-hash" ? await getPage(page.id).then(conflict, refusal) : refusal(error));
      problem.scrollIntoView({ block: "nearest" });
    }
    submit.disabled = area.readOnly = false;
  }

  function refusal(error) {
    const insist = error.code === "secret" && button("It is no secret: save it", () => save({ allow_secret: true }));
    return notice("error", h("p", sentence(error.message), " Your text is still here."), h("div.actions", insist));
  }

  function conflict(latest) {
    const theirs = withPlainEnds(latest.text);
    const mine = () => replacement(withPlainEnds(base.text), area.value);
    function rebase(typed, outcome) {
      [base, area.value] = [{ text: latest.text, hash: latest.hash }, typed];
      keep();
      fill(problem, notice("info", outcome));
      area.focus();
    }
    function combine() {
      const [old, fresh] = mine();
      if (!standsOnce(theirs, old)) return fill(problem, conflict(latest));
      rebase(theirs.replace(old, () => fresh), "Both changes are in the text below. Check it, and save.");
    }
    const canCombine = standsOnce(theirs, mine()[0]);
    return notice("error",
      h("p", h("strong", "This note changed while you were editing it."),
        " Nothing was saved, and your text is still here."),
      h("details", { open: !canCombine }, h("summary", "The note as it is now"), h("pre", theirs)),
      h("div.actions",
        canCombine && button("Combine both changes", combine),
        button("Use my text instead", () => rebase(area.value, "Saving will now replace the other change."))));
  }

  function onkeydown(event) {
    if ((event.ctrlKey || event.metaKey) && ["Enter", "s"].includes(event.key)) {
      event.preventDefault();
      submit.click();
    }
  }

  addEventListener("beforeunload", (event) => isChanged() && event.preventDefault(), { signal });
  return h("form", { onkeydown, onsubmit: (event) => (event.preventDefault(), save()) },
    heading(page.title, h("span.id", `Editing ${page.id}`), button("Discard", () => leave()), submit),
    problem,
    area);
}
