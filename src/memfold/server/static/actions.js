// Every write goes through here. An action is `{ command, arguments, within }`, as the server's `apply` takes it.

import { post } from "./api.js";
import { capitalised, debounced, errorNotice, notice, warnings } from "./components.js";
import { openDialog, toast } from "./dialog.js";
import { diff } from "./diff.js";
import { fill, h } from "./dom.js";
import { checkForChanges, onChange } from "./memory.js";
import { current } from "./route.js";

const TAKES_SECRETS = ["remember", "edit", "merge"];

export const preview = (action, signal) => post("viewer/preview", action, {}, signal);

/** With the answer of a `preview`, this writes only what that showed. Otherwise its answer is a new preview. */
export async function apply(action, previewed) {
  const answer = await post("viewer/apply", { ...action, preview: previewed?.preview });
  if (!answer.preview) checkForChanges();
  return answer;
}

/** Confirms a write, and offers to undo that write, even if others follow it, for as long as it can be undone. */
export function announce(message, { change, warnings: messages }, { afterUndo, open } = {}) {
  const [store, undo] = [current().params.store, { command: "undo", arguments: { change } }];
  async function run() {
    await post("viewer/apply", undo, { store });
    afterUndo?.();
    toast("Undone.");
    await checkForChanges();
  }
  const text = [message, ...messages.map(capitalised)].join(" ");
  const shown = toast(text, open && { label: "Open", run: async () => open() }, change && { label: "Undo", run });
  const watching = new AbortController();
  const check = () => preview(undo).catch((error) => error.code !== "offline" && shown.remove());
  if (change) onChange(() => (shown.isConnected ? check() : watching.abort()), watching.signal);
}

/**
 * Opens a dialog that shows what an action would change, and applies exactly that.
 *
 * `action` returns the action for what the `fields` hold, or nothing while they are incomplete. `explain` adds to the
 * preview of a result. `done` is called with the server's answer once the change is made.
 */
export function previewThenApply({ title, label, isDanger, fields, action, explain, done }) {
  const area = h("div.preview", { role: "region", "aria-label": "Preview", "aria-live": "polite", tabindex: 0 });
  const inputs = h("div.inputs", fields);
  const { dialog, accept } = openDialog({ title, label, isDanger, content: [inputs, area], submit });
  let [shown, allowsSecret, request] = [null, false, new AbortController()];

  function wanted() {
    const { command, arguments: given, within } = action() || {};
    return command && { command, arguments: { ...given, ...(allowsSecret && { allow_secret: true }) }, within };
  }

  function show(answer, isRepeat) {
    const { result } = (shown = answer);
    accept.ariaDisabled = String(!result.changed.length);
    fill(area,
      isRepeat && notice("warning", "The files have changed, so nothing was done. This is a new preview."),
      explain?.(result),
      warnings(answer.warnings),
      result.changed.length ? diff(result.diff) : h("p.muted", "This would change nothing."));
    area.scrollTop = 0;
  }

  function showError(error) {
    const allow = TAKES_SECRETS.includes(wanted()?.command) && (() => ((allowsSecret = true), refresh()));
    if (error.name !== "AbortError") fill(area, errorNotice(error, allow));
  }

  function withdraw() {
    request.abort();
    request = new AbortController();
    accept.ariaDisabled = "true";
  }

  function refresh() {
    withdraw();
    if (wanted()) preview(wanted(), request.signal).then(show, showError);
    else fill(area);
  }

  async function submit() {
    withdraw();
    try {
      const answer = await apply(wanted(), shown);
      if (answer.preview) return show(answer, true);
      dialog.close();
      done(answer);
    } catch (error) {
      showError(error);
      accept.ariaDisabled = "false";
    }
  }

  inputs.addEventListener("input", withdraw);
  inputs.addEventListener("input", debounced(refresh));
  if (wanted()) fill(area, h("p.muted", "Working out what would change…"));
  refresh();
}
