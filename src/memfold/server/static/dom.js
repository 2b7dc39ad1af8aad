// Builds DOM elements and icons. A string always becomes a text node, so a note's text can never become markup.

/** `h("a.button.primary", { href, onclick }, "Text")`. The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's children. Lists are flattened, and falsy values are skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const ICONS = {
  search: `${circle(11, 11, 6.5)}M16 16l4.5 4.5`,
  graph: `${circle(6, 7, 2.5)}${circle(18, 6, 2)}${circle(13, 18, 3)}M8.5 6.8l7.5-.6M7.3 9.2l4.1 6.2M17.2 8l-3 7.2`,
  context: `M2.5 12c2.5-4.5 5.5-6.5 9.5-6.5s7 2 9.5 6.5c-2.5 4.5-5.5 6.5-9.5 6.5s-7-2-9.5-6.5z${circle(12, 12, 2.5)}`,
  history: `${circle(12, 12, 8.5)}M12 7.5V12l3 2`,
  health: "M3 12h4l2.5-6.5 5 13L17 12h4",
  edit: "M4 20l1-4.5L16 4.5 19.5 8l-11 11zM13.5 7l3.5 3.5",
  forget: "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l1 13h9l1-13",
  undo: "M8.5 5L4 9.5 8.5 14M4 9.5h10.5a5 5 0 0 1 0 10H10",
  filter: "M4 7h16M7 12h10M10 17h4",
  theme: `${circle(12, 12, 8)}M12 4v16M12 9l4-4M12 14l7-6.5M12 19l8-7`,
  signOut: "M10 4.5H5v15h5M10 12h10M16 8l4 4-4 4",
  plus: "M12 6v12M6 12h12",
  close: "M7 7l10 10M17 7L7 17",
  move: "M3.5 6.5h6l2 2.5h9v10h-17zM9 14h6M13 11.5l2.5 2.5-2.5 2.5",
  supersede: "M4.5 8.5h13M14 5l3.5 3.5L14 12M19.5 15.5h-13M10 12l-3.5 3.5L10 19",
  told: "M4.5 5h15v11h-9l-4 3.5V16h-2zM8.5 9h7M8.5 12h4",
  suggestions: "M9.5 17.5h5M10.5 20.5h3M9.5 14.5c-2-1.2-3-3-3-5.2a5.5 5.5 0 0 1 11 0c0 2.2-1 4-3 5.2z",
  minus: "M6 12h12",
  fit: "M4.5 9V4.5H9M15 4.5h4.5V9M19.5 15v4.5H15M9 19.5H4.5V15",
  check: `${circle(12, 12, 8.5)}M8.5 12.5l2.5 2.5 4.5-5.5`,
  alert: `${circle(12, 12, 8.5)}M12 7.5v5.5M12 16.2v.1`,
  note: "M6 3.5h8l4.5 4.5v12.5H6zM14 3.5V8h4.5M9 13h6M9 16.5h4",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}
