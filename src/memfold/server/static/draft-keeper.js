// Keeps a form's draft up to date, and guards the text if the browser has no room for it.

import { notice } from "./components.js";
import { fill } from "./dom.js";
import * as drafts from "./drafts.js";

/** A failure is shown in `problem`. The keeper stops when `signal` is aborted. */
export function draftKeeper(problem, signal) {
  let isAtRisk = false;
  addEventListener("beforeunload", (event) => isAtRisk && event.preventDefault(), { signal });
  return {
    /** Writes the draft or, if it `hasText` no longer, deletes it. */
    async keep(draft, hasText) {
      isAtRisk = await (hasText ? drafts.write({ ...draft }) : drafts.discard(draft)).then(() => false, () => true);
      if (isAtRisk) fill(problem, notice("warning", "The browser has no room for a draft. Save before you leave."));
    },
  };
}
