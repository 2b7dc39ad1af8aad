// Requests to the JSON API, and the session that holds their token.

import { current, queryOf, redraw, replaceUrl } from "./route.js";

const SCOPES = ["public", "read", "write", "admin"];

export class ApiError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const session = {
  scope: null,
  stores: [],

  /** The token is in localStorage, so that a link opened in a new tab works. */
  get token() {
    return localStorage.getItem("token");
  },

  hasScope(scope) {
    return SCOPES.indexOf(this.scope) >= SCOPES.indexOf(scope);
  },

  signIn(token) {
    localStorage.setItem("token", token);
    this.scope = null;
  },

  signOut() {
    localStorage.removeItem("token");
    this.scope = null;
  },

  /** `memfold view` prints an address that ends in `#token=…`. */
  takeTokenFromAddress() {
    const token = location.hash.match(/^#token=([\w.~-]+)$/)?.[1];
    if (!token) return;
    this.signIn(token);
    replaceUrl("#/search");
  },

  async start() {
    if (!this.scope) ({ scope: this.scope, stores: this.stores } = await get("stores"));
  },
};

async function request(method, path, { params = {}, body, signal }) {
  const headers = { Authorization: `Bearer ${session.token}`, "Content-Type": "application/json" };
  const address = `/api/v1/${path}${queryOf({ store: session.scope && current().params.store, ...params })}`;
  let response;
  try {
    response = await fetch(address, { method, headers, signal, body: body && JSON.stringify(body) });
  } catch {
    signal?.throwIfAborted();
    throw new ApiError("offline", "The server is not responding. Check that memfold is still running.");
  }
  const result = await response.json().catch(() => null);
  signal?.throwIfAborted();
  if (response.ok && result) return result;
  if (response.status === 401 && session.scope) {
    session.scope = null;
    redraw();
  }
  const { code = "failed", message = `The server answered with status ${response.status}.` } = result?.error ?? {};
  throw new ApiError(code, message);
}

export const get = (path, params, signal) => request("GET", path, { params, signal });

export const post = (path, body, params) => request("POST", path, { body, params });

export const editNote = (id, body) => request("PATCH", `notes/${encodeURIComponent(id)}`, { body });

export const forgetNote = (id, params) => request("DELETE", `notes/${encodeURIComponent(id)}`, { params });

export const getPage = (id, signal) => get(`pages/${encodeURIComponent(id)}`, {}, signal);
