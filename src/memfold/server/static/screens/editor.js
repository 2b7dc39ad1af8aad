// The editor. Saving is refused if the note's hash has changed. Edits are kept as a draft until saved or discarded.

import { editNote, getPage } from "../api.js";
import { toastWithUndo } from "../undo-toast.js";
import { fill, h } from "../dom.js";
import { heading, notice, sentence } from "../components.js";
import { replacement, occursOnce, toLf } from "../replacement.js";
import { go, noteLink } from "../route.js";

export async function editor({ id, params, signal }) {
  const page = await getPage(id, signal);
  const draftKey = `draft ${params.store ?? ""} ${page.id}`;
  const draft = JSON.parse(sessionStorage.getItem(draftKey));
  // The version that the edits started from.
  let base = draft?.base ?? { text: page.text, hash: page.hash };
  const area = h("textarea", { "aria-label": "Markdown", spellcheck: "false", "data-focus": true, oninput: saveDraft });
  const problem = h("div", draft && notice("info", "Your unsaved draft was restored."));
  const submit = h("button.button.primary", { title: "Ctrl+Enter" }, "Save");
  const isChanged = () => area.value !== toLf(base.text);
  const button = (label, onclick) => h("button.button", { type: "button", onclick }, label);
  area.value = draft?.typed ?? page.text;
  area.setSelectionRange(0, 0);

  function saveDraft() {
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
      await toastWithUndo("Saved.", written, page.id);
      leave(written.id);
    } catch (error) {
      const isStale = error.code === "stale-hash";
      fill(problem, isStale ? await getPage(page.id).then(conflictNotice, errorNotice) : errorNotice(error));
      problem.scrollIntoView({ block: "nearest" });
    }
    submit.disabled = area.readOnly = false;
  }

  function errorNotice(error) {
    const saveAnyway = error.code === "secret" &&
      button("Not a secret: save anyway", () => save({ allow_secret: true }));
    return notice("error",
      h("p", sentence(error.message), " Your text is still here."), h("div.actions", saveAnyway));
  }

  function conflictNotice(latest) {
    const theirs = toLf(latest.text);
    const mine = () => replacement(toLf(base.text), area.value);
    function rebase(typed, outcome) {
      [base, area.value] = [{ text: latest.text, hash: latest.hash }, typed];
      saveDraft();
      fill(problem, notice("info", outcome));
      area.focus();
    }
    function combine() {
      const [old, changed] = mine();
      if (!occursOnce(theirs, old)) return fill(problem, conflictNotice(latest));
      rebase(theirs.replace(old, () => changed), "Both changes are in the text below. Check it, and save.");
    }
    const canCombine = occursOnce(theirs, mine()[0]);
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
