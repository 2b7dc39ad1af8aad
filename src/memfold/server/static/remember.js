// Saves a new note. If it resembles or would replace another, the user sees that first.

import { announce, apply, preview, previewThenApply } from "./actions.js";
import { notice, scopeBadge } from "./components.js";
import { toast } from "./dialog.js";
import { h } from "./dom.js";
import { go, noteLink } from "./route.js";

const KINDS = { repeat: "may say the same", update: "may say otherwise" };

export const rememberAction = (fact) => ({ command: "remember", arguments: fact });

/** `fact` holds the arguments of `remember`. `done` is called with the server's answer once the note is saved. */
export async function remember(fact, done) {
  const first = await preview(rememberAction(fact));
  const isPlain = first.result.action === "created" && !first.result.similar.length;
  const answer = isPlain ? await apply(rememberAction(fact), first) : first;
  if (!answer.preview) return done(answer);
  const { similar, scope } = answer.result;
  const option = (value, ...label) =>
    h("label.check", h("input", { type: "radio", name: "older", value, checked: !value }), h("span", label));
  const rivals = similar.filter((each) => each.scope === scope);
  const choice = h("fieldset", h("legend", "What should happen?"),
    option("", "Keep both"), rivals.map(({ id, title }) => option(id, `Supersede “${title}”`)));
  previewThenApply({
    title: "Check before saving",
    label: "Save",
    fields: [resemblances(answer.result), rivals.length > 0 && choice],
    action: () => rememberAction({ ...fact, supersedes: choice.querySelector(":checked").value || null }),
    done,
  });
}

/** Saves something that was said in a conversation, without leaving the screen. */
export function rememberSaid(text, source) {
  const done = (answer) => announce("Saved as a note.", answer, { open: () => go(noteLink(answer.result.id)) });
  return remember({ text, source }, done).catch((error) => toast(error.message));
}

/** Says what a dry run of `remember` found among the saved notes. Its links leave the current form open. */
export function resemblances({ action, id, similar }) {
  const linkTo = (note, title) => h("a", { href: noteLink(note), target: "_blank" }, title);
  const item = (each) =>
    h("li", linkTo(each.id, each.title), " ", scopeBadge(each.scope), ` ${KINDS[each.kind] ?? KINDS.repeat}`);
  return [
    action === "unchanged" && notice("warning", "This is already saved, as ", linkTo(id, id), "."),
    action === "updated" && notice("warning", "This would change the note ", linkTo(id, id), ", and not add one."),
    similar.length > 0 && notice("warning", h("p", h("strong", "Possible duplicates")), h("ul", similar.map(item))),
  ];
}
