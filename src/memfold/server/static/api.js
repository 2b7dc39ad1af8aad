// Requests to the JSON API.

import { renewedKey } from "./browser-key.js";
import { current, queryOf } from "./route.js";

export class ApiError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** The token is in localStorage, so that a link opened in a new tab works. */
export const TOKEN = "token";

async function send(method, address, body, signal) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN)}`, "Content-Type": "application/json" };
  try {
    return await fetch(address, { method, headers, signal, body: body && JSON.stringify(body) });
  } catch {
    signal?.throwIfAborted();
    throw new ApiError("offline", "The server is not responding. Check that memfold is still running.");
  }
}

/** The request is for the store that the route names, unless `params` has a `store`. Null means the first one. */
async function request(method, path, { params = {}, body, signal }) {
  const address = `/api/v1/${path}${queryOf({ store: current().params.store, ...params })}`;
  let response = await send(method, address, body, signal);
  const key = response.status === 401 && (await renewedKey());
  if (key && localStorage.getItem(TOKEN)) {
    localStorage.setItem(TOKEN, key);
    response = await send(method, address, body, signal);
  }
  const result = await response.json().catch(() => null);
  signal?.throwIfAborted();
  if (response.ok && result) return result;
  if (response.status === 401) dispatchEvent(new Event("tokenrefused"));
  const { code = "failed", message = `The server answered with status ${response.status}.` } = result?.error ?? {};
  throw new ApiError(code, message);
}

export const get = (path, params, signal) => request("GET", path, { params, signal });

export const post = (path, body, params, signal) => request("POST", path, { body, params, signal });

export const remove = (path, params) => request("DELETE", path, { params });

export const getPage = (id, signal, params) => get(`pages/${encodeURIComponent(id)}`, params, signal);
