// The route is the URL's fragment, such as `#/notes/ID?store=NAME`. It holds all the state that a link restores.

export function current() {
  const [, screen, id, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s);
  return { screen: screen || "search", id: decoded(id), params: Object.fromEntries(new URLSearchParams(query)) };
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function queryOf(params) {
  const given = Object.entries(params).filter(([, value]) => value || value === 0);
  const pairs = given.flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/** Builds a link within the current store, unless `params` names another. */
export const link = (path, params = {}) => `#/${path}${queryOf({ store: current().params.store, ...params })}`;

export const noteLink = (id, params) => link(`notes/${encodeURIComponent(id)}`, params);

export const editLink = (id, params) => link(`edit/${encodeURIComponent(id)}`, params);

export const turnLink = (id, params) => link(`conversation/${id}`, params);

/** Adds the current store to a link that the server rendered. */
export function inCurrentStore(href) {
  const [path, query] = href.slice(2).split("?");
  return link(path, Object.fromEntries(new URLSearchParams(query)));
}

/** Changes the URL without drawing the screen again. */
export const replaceUrl = (href) => history.replaceState(history.state, "", href);

export const redraw = () => dispatchEvent(new Event("hashchange"));

export function go(href) {
  if (location.hash === href) redraw();
  else location.hash = href;
}
