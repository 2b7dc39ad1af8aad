// Keeps a form's draft up to date, and guards the text if the browser has no room for it.

import { notice } from "./components.js";
import { fill, h } from "./dom.js";
import * as drafts from "./drafts.js";
import { go } from "./route.js";

/** `restored` is the draft that the form starts from, if any. The keeper stops when `signal` is aborted. */
export function draftKeeper(restored, signal) {
  const messages = h("div", restored && notice("info", "Your unsaved draft was restored."));
  let isAtRisk = false;
  addEventListener("beforeunload", (event) => isAtRisk && event.preventDefault(), { signal });

  /** Writes the draft or, if it `hasText` no longer, deletes it. */
  async function keep(draft, hasText) {
    const own = { ...draft, tab: drafts.TAB, time: Date.now() };
    isAtRisk = await (hasText ? drafts.write(own) : drafts.discard(own)).then(() => false, () => true);
    if (isAtRisk) fill(messages, notice("warning", "The browser has no room for a draft. Save before you leave."));
    else if (restored && restored.tab !== drafts.TAB) await drafts.release(restored);
  }

  /** Deletes the draft, and goes to another screen. */
  async function leave(draft, to) {
    await keep(draft, false);
    if (!signal.aborted) go(to);
  }

  const show = (message) => fill(messages, message).scrollIntoView({ block: "nearest" });
  return { messages, show, keep, leave };
}
