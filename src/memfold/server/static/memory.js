// What the server says of the memory that is shown, and the one way in which screens follow its changes.

import { get } from "./api.js";

const [LOCAL_INTERVAL_MS, REMOTE_INTERVAL_MS] = [1500, 5000];
// All that a `public` token is told.
const UNKNOWN = { project: null, members: [], types: [], last_purge: "", has_conversations: false, is_local: false };
const changes = new EventTarget();

/** The result of the `state` command, for the store that is being followed. */
export const memory = { ...UNKNOWN };
let followed = null;

export const fetchState = async (store, mayRead = true) => (mayRead ? get("viewer/state", { store }) : UNKNOWN);

/** Starts to follow a store, in place of any other. */
export async function follow(store, mayRead) {
  if (followed && followed.store === store) return;
  stopFollowing();
  const started = { store, mayRead };
  const state = await fetchState(store, mayRead);
  Object.assign(memory, state);
  stopFollowing();
  followed = started;
  if (mayRead) poll(started);
}

export function stopFollowing() {
  followed = null;
}

async function poll(own) {
  while (followed === own) {
    await new Promise((resolve) => setTimeout(resolve, memory.is_local ? LOCAL_INTERVAL_MS : REMOTE_INTERVAL_MS));
    if (followed === own && !document.hidden) await checkForChanges();
  }
}

/** A failure is not shown, since the next check or the user's next step will meet it again. */
export async function checkForChanges() {
  const own = followed;
  const state = own?.mayRead && (await fetchState(own.store).catch(() => null));
  if (!state || followed !== own || state.version === memory.version) return;
  Object.assign(memory, state);
  changes.dispatchEvent(new Event("change"));
}

export const onChange = (listener, signal) => changes.addEventListener("change", listener, { signal });

document.addEventListener("visibilitychange", () => document.hidden || checkForChanges());
