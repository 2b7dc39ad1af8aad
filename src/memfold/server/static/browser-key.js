// Lets this browser back in after `memfold view` restarts. The server's side is in viewer/keys.py.

const HMAC = { name: "HMAC", hash: "SHA-256" };
const NAME = "viewer";

export const bytesOf = (text) => new TextEncoder().encode(text);

export const hexOf = (buffer) => [...new Uint8Array(buffer)].map((byte) => byte.toString(16).padStart(2, "0")).join("");

const finished = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

/** Only IndexedDB can keep a key that scripts may use but not read. Without it, the user just signs in again. */
async function withKeys(use) {
  try {
    const opening = indexedDB.open("memfold");
    opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
    const database = await finished(opening);
    const keys = database.transaction("keys", "readwrite").objectStore("keys");
    return await finished(use(keys)).finally(() => database.close());
  } catch {
    return null;
  }
}

export async function keepSecret(secret) {
  const key = await crypto.subtle.importKey("raw", bytesOf(secret), HMAC, false, ["sign"]);
  await withKeys((keys) => keys.put(key, NAME));
}

export const forgetSecret = () => withKeys((keys) => keys.delete(NAME));

/** Returns the key for the process that is running now, if this browser has signed in to an earlier one. */
export async function renewedKey() {
  const key = await withKeys((keys) => keys.get(NAME));
  const answer = key && (await fetch("/challenge").then((response) => response.json(), () => null));
  return answer?.challenge && hexOf(await crypto.subtle.sign(HMAC, key, bytesOf(answer.challenge)));
}
