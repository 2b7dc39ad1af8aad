// Text that has been typed and not saved. It is kept in this browser, and never on the server.
//
// Under `memfold view` it is encrypted with the server's secret, since another program may get the same port later.

import { getPage } from "./api.js";
import { bytesOf, hexOf } from "./browser-key.js";
import { fetchState } from "./memory.js";

const PREFIX = "draft ";
// Encryption takes a moment, and a reload must not lose what was typed in it. So the tab keeps the draft until then.
const UNSEALED = "unsealed draft";
const KEPT_MS = 30 * 24 * 3600 * 1000;
const PLAIN = { disguise: async (name) => name, seal: async (text) => text, unseal: async (text) => text };

/** Each tab writes its own draft of a note, so that two tabs never overwrite each other's typing. */
export const TAB = sessionStorage.getItem("tab") ?? `${Math.random()}`;
sessionStorage.setItem("tab", TAB);

let [owner, cipher] = [null, PLAIN];
// Encryption is asynchronous, so each access waits for the one before it.
let queue = Promise.resolve();
const inTurn = (work) => (queue = queue.catch(() => {}).then(work));

const storedKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));

const subjectOf = ({ store, id, form }) => JSON.stringify([owner, store, id, form]);

const keyOf = async (draft) => PREFIX + (await cipher.disguise(subjectOf(draft) + draft.tab));

async function cipherFor(secret) {
  const digest = (text) => crypto.subtle.digest("SHA-256", bytesOf(`${secret} ${text}`));
  const key = await crypto.subtle.importKey("raw", await digest("key"), "AES-GCM", false, ["encrypt", "decrypt"]);
  const textOf = (bytes) => Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join("");
  return {
    disguise: async (name) => hexOf(await digest(name)),
    async seal(text) {
      const iv = crypto.getRandomValues(new Uint8Array(12));
      return btoa(textOf(iv) + textOf(await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, bytesOf(text))));
    },
    async unseal(sealed) {
      const bytes = Uint8Array.from(atob(sealed), (letter) => letter.charCodeAt(0));
      const iv = bytes.slice(0, 12);
      return new TextDecoder().decode(await crypto.subtle.decrypt({ name: "AES-GCM", iv }, key, bytes.slice(12)));
    },
  };
}

/** Opens the drafts of one memory, and deletes any that have expired. */
export async function open(memoryName, secret) {
  [owner, cipher] = [memoryName, secret ? await cipherFor(secret) : PLAIN];
  const isExpired = (key) => JSON.parse(localStorage.getItem(key)).time < Date.now() - KEPT_MS;
  for (const key of storedKeys().filter(isExpired)) localStorage.removeItem(key);
  const unsealed = JSON.parse(sessionStorage.getItem(UNSEALED));
  if (unsealed?.owner === owner) await write(unsealed).catch(() => {});
}

/** Deletes every draft. */
export const close = () => inTurn(() => {
  owner = null;
  sessionStorage.removeItem(UNSEALED);
  for (const key of storedKeys()) localStorage.removeItem(key);
});

/** A draft has a `store`, a `tab`, a `time`, and its note's `id` or a new one's `form`. Rejects if there is no room. */
export async function write(draft) {
  const text = JSON.stringify({ ...draft, owner });
  sessionStorage.setItem(UNSEALED, text);
  await inTurn(async () => {
    const [key, content] = [await keyOf(draft), await cipher.seal(text)];
    if (owner) localStorage.setItem(key, JSON.stringify({ time: Date.now(), content }));
  }).finally(() => sessionStorage.getItem(UNSEALED) === text && sessionStorage.removeItem(UNSEALED));
}

export const discard = (draft) => inTurn(async () => localStorage.removeItem(await keyOf(draft)));

/** Deletes a draft that this tab has taken over, unless its own tab has gone on with it. */
export const release = (draft) => inTurn(async () => {
  const key = await keyOf(draft);
  if ((await stored(key))?.time === draft.time) localStorage.removeItem(key);
});

/** Returns this tab's draft of a note or form, or else the latest of another tab's. */
export async function read(identity) {
  const found = (await all()).filter((each) => subjectOf(each) === subjectOf(identity));
  return found.find(({ tab }) => tab === TAB) ?? found.sort((one, other) => other.time - one.time)[0];
}

export const all = () => inTurn(async () => (await Promise.all(storedKeys().map(stored))).filter(Boolean));

async function stored(key) {
  const content = JSON.parse(localStorage.getItem(key))?.content;
  const draft = content && JSON.parse(await cipher.unseal(content).catch(() => "null"));
  return draft?.owner === owner ? draft : null;
}

/** After a purge, deletes the draft of a note that is gone. Any other loses the lines that its note no longer has. */
export async function erasePurged() {
  // One draft's store may be out of reach, which must not spare the others.
  for (const draft of (await all()).filter((each) => each.id)) await erasePurgedIn(draft).catch(() => {});
}

async function erasePurgedIn(draft) {
  const purge = (await fetchState(draft.store ?? null)).last_purge;
  if (!purge || purge === draft.purge) return;
  const page = await getPage(draft.id, null, { store: draft.store }).catch((error) => {
    if (error.code !== "not-found") throw error;
  });
  if (!page) return discard(draft);
  const lines = new Set(page.text.split(/\r\n?|\n/));
  const lost = new Set(draft.base.split("\n").filter((line) => line.trim() && !lines.has(line)));
  const cleaned = (text) => text.split("\n").filter((line) => !lost.has(line)).join("\n");
  await write({ ...draft, purge, title: page.title, base: cleaned(draft.base), text: cleaned(draft.text) });
}
