// Fills a part of the page with content that has to be fetched, once or whenever the memory changes.

import { failure, loading } from "./components.js";
import { fill, h } from "./dom.js";
import { onChange } from "./memory.js";
import { keepingFocus } from "./places.js";

const running = new Set();
const latest = new WeakMap();

/** Resolves when every load that has started is done. */
export async function settled() {
  while (running.size) await Promise.all(running);
}

/** Fills `element` with the result of `make`. Shows a placeholder while it loads, and the error if it fails. */
export function load(element, make, loadingText) {
  element.ariaBusy = "true";
  if (!element.hasChildNodes()) fill(element, loading(loadingText));
  const retry = () => load(fill(element), make, loadingText);
  const done = replace(element, () => make().catch((error) => error.name !== "AbortError" && failure(error, retry)));
  running.add(done);
  return done.finally(() => running.delete(done));
}

/**
 * Like `load`, and loads again after each change to the memory, until `signal` is aborted.
 *
 * Content that can change while the memory does not is also loaded every `intervalMs`, unless text is selected.
 */
export function live(element, make, signal, { loadingText, intervalMs } = {}) {
  let [work, isQueued] = [load(element, make, loadingText), false];
  function refresh() {
    isQueued = false;
    const orFailure = (error) => error.name !== "AbortError" && error.code !== "offline" && failure(error, refresh);
    return signal.aborted || replace(element, () => make().catch(orFailure), true);
  }
  // Changes that come during a slow load cause one more load, and not one each.
  const queue = () => isQueued || ([work, isQueued] = [work.then(refresh), true]);
  onChange(queue, signal);
  if (intervalMs) {
    const timer = setInterval(() => !document.hidden && getSelection().isCollapsed && queue(), intervalMs);
    signal.addEventListener("abort", () => clearInterval(timer));
  }
  return work;
}

/** If `make` gives nothing, the content stays. A refresh also leaves what is the same, and any selection in it. */
async function replace(element, make, isRefresh) {
  const ticket = Symbol();
  latest.set(element, ticket);
  const content = await make();
  if (latest.get(element) !== ticket) return; // a later load has taken over
  element.ariaBusy = null;
  const fresh = h("div", content);
  if (!content || (isRefresh && fresh.innerHTML === element.innerHTML)) return;
  keepingFocus(() => fill(element, [...fresh.childNodes]));
}
