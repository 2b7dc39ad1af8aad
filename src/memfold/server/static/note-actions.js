// The dialogs that act on one note: rename or move it, mark it as superseded, and forget it.

import { announce, previewThenApply } from "./actions.js";
import { get } from "./api.js";
import { debounced, field, scopeSelect } from "./components.js";
import { fill, h } from "./dom.js";
import { memory } from "./memory.js";
import { go, link, noteLink } from "./route.js";

const CANDIDATES = 5;

export function move(page) {
  const isEntry = page.name.includes("#^");
  const name = h("input", { value: page.name, spellcheck: "false" });
  const scope = scopeSelect(page.scope);
  function action() {
    const [newName, newScope] = [name.value.trim(), memory.project && scope.value];
    const changes = { new: newName !== page.name ? newName : null, scope: newScope !== page.scope ? newScope : null };
    return newName && (changes.new || changes.scope) && { command: "move", arguments: { id: page.id, ...changes } };
  }
  previewThenApply({
    title: `Rename or move “${page.title}”`,
    label: "Move",
    fields: [
      !isEntry && field("Name, with any folder", name),
      memory.project && field("Scope", scope),
      h("p.muted", `Links to the note${memory.project ? " from its own scope" : ""} are rewritten.`),
    ],
    action,
    done(answer) {
      go(noteLink(answer.result.id));
      announce("Moved.", answer, { afterUndo: () => go(noteLink(page.id)) });
    },
  });
  name.select();
}

export function supersede(page) {
  const query = h("input", { type: "search", placeholder: page.title });
  const options = h("div");
  const option = ({ id, title }) =>
    h("label.check", h("input", { type: "radio", name: "newer", value: id }), h("span", title, " ", h("span.id", id)));
  async function find() {
    const words = query.value;
    const { hits } = await get("recall", { query: words.trim() || page.title, scope: page.scope, k: CANDIDATES + 1 })
      .catch(() => ({ hits: [] }));
    const others = hits.filter(({ id }) => id !== page.id).slice(0, CANDIDATES);
    if (words !== query.value) return;
    fill(options, others.length ? others.map(option) : h("p.muted", "No other note matches."));
  }
  query.addEventListener("input", () => fill(options));
  query.addEventListener("input", debounced(find));
  function action() {
    const newer = options.querySelector(":checked")?.value;
    return newer && { command: "edit", arguments: { id: newer, supersedes: page.id } };
  }
  const write = link("new", { supersedes: page.id, type: page.type, scope: page.scope });
  previewThenApply({
    title: `Mark “${page.title}” as superseded`,
    label: "Supersede",
    fields: [
      h("p.muted", "It is kept, but agents recall the newer note. Choose that, or ",
        h("a", { href: write }, "write it"), "."),
      field("Find the newer note", query),
      h("fieldset", h("legend.unseen", "The newer note"), options),
    ],
    action,
    done: (answer) => announce("Marked as superseded.", answer),
  });
  find();
}

export function forget(page) {
  const reason = h("input", { placeholder: "Optional, for the store's log" });
  previewThenApply({
    title: `Forget “${page.title}”?`,
    label: "Forget",
    isDanger: true,
    fields: [h("p.muted", "Agents will no longer recall it. You can undo this."), field("Reason", reason)],
    action: () => ({ command: "forget", arguments: { id: page.id, reason: reason.value.trim() || null } }),
    done(answer) {
      go(link("search"));
      announce("Forgotten.", answer, { afterUndo: () => go(noteLink(page.id)) });
    },
  });
}
