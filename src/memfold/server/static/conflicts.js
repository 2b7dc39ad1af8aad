// Asks which version to keep, wherever the editor and another program changed the same lines.

import { counted } from "./components.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";

/** `parts` make up the whole text, as `save` gives them. `done` is called with the text that was chosen. */
export function chooseVersions(parts, done) {
  const conflicts = parts.filter(({ mine, theirs }) => mine !== theirs);
  // A header cannot have a key twice.
  const textBefore = (part) => parts.slice(0, parts.indexOf(part)).map(({ mine }) => mine).join("");
  const isInHeader = (part) => /^---\n(?!.*\n---\n)/s.test(textBefore(part));
  const choiceAt = (part, index) => choiceFor(part, index, conflicts.length, isInHeader(part));
  const choices = new Map(conflicts.map((part, index) => [part, choiceAt(part, index)]));
  function chosen(part) {
    const side = choices.get(part)?.querySelector(":checked").value ?? "mine";
    return part[side] ?? part.theirs + part.mine;
  }
  const lead = `Someone else changed this note while you were editing it. Everything is merged, apart from ${
    counted(conflicts.length, "place")} that you both changed.`;
  const { dialog } = openDialog({
    title: "Choose what to keep",
    label: "Save",
    content: [h("p.muted", lead), h("div.preview", [...choices.values()])],
    submit: () => (dialog.close(), done(parts.map(chosen).join(""))),
  });
}

function choiceFor({ mine, theirs }, index, count, isInHeader) {
  const radio = (value) => h("input", { type: "radio", name: `place-${index}`, value, required: true });
  const side = (value, label, text) =>
    h("label.side", h("span.check", radio(value), label),
      text.trim() ? h("pre", text.trimEnd()) : h("em.muted", "Removed"));
  return h("fieldset.conflict",
    h(count > 1 ? "legend" : "legend.unseen", `Place ${index + 1} of ${count}`),
    h("div.sides", side("mine", "Yours", mine), side("theirs", "Theirs", theirs)),
    mine && theirs && !isInHeader && h("label.check", radio("both"), "Keep both"));
}
