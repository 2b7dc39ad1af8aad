// Signing in and out, which applies to every tab.

import { get, remove, TOKEN } from "./api.js";
import { forgetSecret, keepSecret } from "./browser-key.js";
import * as drafts from "./drafts.js";
import { fetchState } from "./memory.js";
import { forgetPlaces } from "./places.js";
import { redraw, replaceUrl } from "./route.js";

const SCOPES = ["public", "read", "write", "admin"];

export const session = {
  /** The token's scope, or null until the server has accepted it. */
  scope: null,
  /** The server's own memory comes first. Under `view`, the user's other stores follow. */
  stores: [],
  isLocal: false,

  get token() {
    return localStorage.getItem(TOKEN);
  },

  hasScope(scope) {
    return SCOPES.indexOf(this.scope) >= SCOPES.indexOf(scope);
  },

  signIn(token) {
    localStorage.setItem(TOKEN, token);
    this.scope = null;
  },

  async signOut() {
    if (this.isLocal) await remove("viewer/secret", { store: null }).catch(() => {});
    await Promise.all([forgetSecret(), drafts.close()]);
    localStorage.removeItem(TOKEN);
    end();
  },

  /** `memfold view` prints an address that ends in `#token=…`. */
  takeTokenFromAddress() {
    const token = location.hash.match(/^#token=([\w.~-]+)$/)?.[1];
    if (!token) return;
    this.signIn(token);
    replaceUrl("#/search");
  },

  async start() {
    if (this.scope) return;
    const { scope, stores } = await get("stores", { store: null });
    const { is_local: isLocal, project, members } = await fetchState(null, scope !== "public");
    const { secret, for_drafts: forDrafts } = isLocal ? await get("viewer/secret", { store: null }) : {};
    if (secret) await keepSecret(secret);
    await drafts.open(stores[0].name, forDrafts);
    const own = { ...stores[0], ...(project && { label: project, isProject: true }) };
    const others = stores.slice(1).filter(({ name }) => !members.includes(name));
    Object.assign(this, { scope, isLocal, stores: [own, ...others] });
  },
};

function end() {
  session.scope = null;
  forgetPlaces();
  document.getElementById("toasts").replaceChildren();
  redraw();
}

addEventListener("tokenrefused", () => session.scope && end());
addEventListener("storage", ({ key }) => {
  if (key !== TOKEN && key !== null) return;
  if (!session.token) drafts.close();
  if (!session.token || !session.scope) end();
});
