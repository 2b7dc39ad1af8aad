// The graph, its legend, and a list that reaches the same nodes by keyboard.

import { get } from "../api.js";
import { colourOf, NO_COLOUR } from "../colours.js";
import { fill, h, icon } from "../dom.js";
import { Chart } from "../graph/chart.js";
import { addControls } from "../graph/controls.js";
import { counted, dot, empty, heading, number, pagedList, scopeBadge, segments, warnings } from "../components.js";
import { live } from "../load.js";
import { memory } from "../memory.js";
import { keepingFocus } from "../places.js";
import { go, link, noteLink } from "../route.js";

const EDGE_LABELS = {
  link: "link", field: "header field", cites: "cites", scoped_to: "scope", supersedes: "supersedes",
};
const LOADING = { loadingText: "Laying out the graph. A large store takes a few seconds the first time." };

const notesIn = (nodes) => nodes.filter((node) => node.kind === "note");

export async function graph({ params, signal }) {
  const content = h("div");
  let view = null;
  async function make() {
    const found = await get("graph", { id: params.id, depth: params.depth }, signal);
    if (!notesIn(found.nodes).length) {
      return empty("graph", "Nothing to draw yet", "Notes and the links between them will appear here.");
    }
    view ??= graphView(found, params, signal);
    keepingFocus(() => view.show(found));
    // The parts stay in place, and with them the zoom, the selection and what has been typed.
    return !view.parts[0].isConnected && view.parts;
  }
  live(content, make, signal, LOADING);
  return content;
}

/** Returns the screen's parts, and a function that shows a graph in them. The `first` graph decides the controls. */
function graphView(first, params, signal) {
  const notes = notesIn(first.nodes);
  const by = params.by ?? (notes.filter((node) => node.type).length * 2 < notes.length ? "folder" : "type");
  // The layout is wider than it is tall, so it is turned for a portrait screen.
  const isTurned = innerHeight > innerWidth;
  const canvas = h("canvas",
    { tabindex: 0, role: "img", "aria-label": "The graph. Arrow keys pan, and + and - zoom." });
  const chart = new Chart(canvas, signal);
  const [title, counts, messages] = [h("span", "Graph"), h("span"), h("div")];
  const [tip, selected] = [h("div.tip", { hidden: true }), h("div.selected", { role: "status" })];
  const [legend, hiddenGroups] = [h("div.legend", { role: "group", "aria-label": "Legend" }), new Set()];
  const { list, showMatches } = finder(chart, select);
  addControls(chart, { open: (node) => go(hrefOf(node)), hover: (node) => showTooltip(tip, node, chart) });

  function show({ id, nodes, edges, warnings: texts }) {
    for (const node of nodes) Object.assign(node, groupOf(node, by), isTurned && { x: node.y, y: node.x });
    const centre = nodes.find((node) => node.id === id);
    if (centre) fill(title, "Around ", h("a", { href: noteLink(id) }, centre.label));
    fill(counts, `${counted(notesIn(nodes).length, "note")} and ${counted(edges.length, "link")}`);
    fill(messages, warnings(texts));
    fill(selected, selection(chart.show(nodes, edges, centre)));
    fill(legend, legendOf(chart, hiddenGroups));
    tip.hidden = true;
    showMatches();
  }

  function select(node, takesFocus) {
    chart.select(node);
    fill(selected, selection(node));
    // After the key that chose it is released, or Enter would follow the link too.
    if (takesFocus) setTimeout(() => selected.querySelector("a")?.focus());
  }

  function toggleList({ currentTarget }) {
    currentTarget.ariaExpanded = String(!(list.hidden = !list.hidden));
    if (list.hidden) select(null);
    list.querySelector("input").focus();
  }

  const choice = (label, change, isChosen) => [label, link("graph", { ...params, ...change }), isChosen];
  const depths = [1, 2, 3].map((depth) =>
    choice(counted(depth, "step"), { depth }, depth === Number(params.depth ?? 1)));
  const colourings = ["type", "folder", memory.project && "scope"].filter(Boolean);
  const iconButton = (iconName, label, onclick) =>
    h("button.button", { onclick, "aria-label": label, title: label }, icon(iconName));
  const parts = [
    heading(title, counts,
      first.id && segments("Depth", [...depths, choice("All", { id: null, depth: null })]),
      segments("Colour", colourings.map((each) => choice(`By ${each}`, { by: each }, each === by))),
      h("button.button", { onclick: toggleList, "aria-expanded": "false" }, icon("search"), "Find")),
    messages,
    h("div.stage.card",
      h("div.chart", canvas, tip, selected,
        h("div.zoom",
          iconButton("plus", "Zoom in", () => chart.zoom(1.5)),
          iconButton("minus", "Zoom out", () => chart.zoom(1 / 1.5)),
          iconButton("fit", "Fit to view", () => chart.fit()))),
      list,
      legend),
  ];
  return { parts, show };
}

function groupOf({ id, kind, type, scope }, by) {
  if (kind !== "note") return { group: kind === "scope" ? "scopes" : "cited sources", colour: NO_COLOUR };
  const name = { type, scope, folder: id.split("/").at(-2) }[by];
  return { group: name || `no ${by}`, colour: colourOf(name, by) };
}

/** A scope or a source has no page, so it links to a search for it. */
const hrefOf = ({ id, kind, label }) =>
  kind === "note" ? noteLink(id) : link("search", { q: kind === "scope" ? label : id });

function showTooltip(tip, node, chart) {
  tip.hidden = !node;
  if (!node) return;
  fill(tip, h("strong", node.label),
    h("span.facts", scopeBadge(node.scope), h("span.type", dot(node.colour), node.group),
      counted(node.degree, "link"), !node.is_current && " · no longer current"));
  const [x, y] = chart.onScreen(node);
  tip.style.left = `${Math.max(8, Math.min(x + 14, chart.width - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.min(y + 14, chart.height - tip.offsetHeight - 8)}px`;
}

/** Each group's button shows or hides its nodes. */
function legendOf(chart, hiddenGroups) {
  const { nodes, edges } = chart;
  const groups = [...Map.groupBy(nodes, (node) => node.group)].sort(([, one], [, other]) => other.length - one.length);
  function legendItem([group, members]) {
    const item = h(members[0].kind === "note" ? "button" : "button.other", { name: group, title: "Show or hide" },
      dot(members[0].colour), group, h("small", number(members.length)));
    function hide(isHidden) {
      hiddenGroups[isHidden ? "add" : "delete"](group);
      for (const node of members) node.isHidden = isHidden;
      item.ariaPressed = String(!isHidden);
      chart.redraw();
    }
    item.addEventListener("click", () => hide(!hiddenGroups.has(group)));
    hide(hiddenGroups.has(group));
    return item;
  }
  const kinds = new Set(edges.map((edge) => edge.kind));
  return [
    groups.map(legendItem),
    h("span.lines",
      Object.entries(EDGE_LABELS).map(([kind, label]) => kinds.has(kind) && h(`span.${kind}`, label))),
  ];
}

/** Lists the nodes. Choosing one selects it, and so does typing a title that it is the best match for. */
function finder(chart, select) {
  const input = h("input", { type: "search", placeholder: "Find by title", "aria-label": "Find by title" });
  const found = h("div");
  const item = (node) =>
    h("li", h("button", { onclick: () => select(node, true), onpointerenter: () => chart.highlight(node) },
      dot(node.colour), h("span", node.label), h("small", { title: "Links" }, `${node.degree}`)));
  function showMatches() {
    const words = input.value.trim().toLowerCase();
    const closeness = ({ label }) => (label.toLowerCase() === words) + label.toLowerCase().startsWith(words);
    const matching = chart.nodes.filter(({ label, id }) => `${label}\n${id}`.toLowerCase().includes(words));
    matching.sort((one, other) => closeness(other) - closeness(one));
    fill(found, matching.length ? pagedList(h("ul"), matching, item) : h("p.muted", "No title matches."));
    return words ? matching[0] : null;
  }
  input.addEventListener("input", () => select(showMatches()));
  input.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) select(showMatches(), true);
  });
  const list = h("div.nodes", { hidden: true, onpointerleave: () => chart.highlight(null) }, input, found);
  return { list, showMatches };
}

const selection = (node) => node && [
  h("strong", node.label),
  h("span.facts", scopeBadge(node.scope), counted(node.degree, "link"),
    h("a", { href: hrefOf(node) }, node.kind === "note" ? "Open" : "Search for it"),
    node.kind === "note" && h("a", { href: link("graph", { id: node.id }) }, "Neighbours")),
];
