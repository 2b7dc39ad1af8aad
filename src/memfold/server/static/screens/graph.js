// The graph, its legend, and a list that reaches the same nodes by keyboard.

import { get } from "../api.js";
import { colourOf, NO_COLOUR } from "../colours.js";
import { fill, h, icon } from "../dom.js";
import { Chart } from "../graph/chart.js";
import { addControls } from "../graph/controls.js";
import { counted, dot, empty, heading, number, pagedList, scopeBadge, segments, warnings } from "../components.js";
import { load } from "../load.js";
import { memory } from "../memory.js";
import { go, link, noteLink } from "../route.js";

const EDGE_LABELS = {
  link: "link", field: "header field", cites: "cites", scoped_to: "scope", supersedes: "supersedes",
};

export async function graph({ params, signal }) {
  const content = h("div");
  const query = { id: params.id, depth: params.depth };
  const make = async () => graphView(await get("graph", query, signal), params, signal);
  load(content, make, "Laying out the graph. A large store takes a few seconds the first time.");
  return content;
}

function graphView({ id, nodes, edges, warnings: messages }, params, signal) {
  const notes = nodes.filter((node) => node.kind === "note");
  if (!notes.length) return empty("graph", "Nothing to draw yet", "Notes and the links between them will appear here.");
  const by = params.by ?? (notes.filter((node) => node.type).length * 2 < notes.length ? "folder" : "type");
  for (const node of nodes) Object.assign(node, groupOf(node, by));
  // The layout is wider than it is tall, so it is turned for a portrait screen.
  if (innerHeight > innerWidth) for (const node of nodes) [node.x, node.y] = [node.y, node.x];
  const centre = nodes.find((node) => node.id === id);
  const canvas = h("canvas",
    { tabindex: 0, role: "img", "aria-label": "The graph. Arrow keys pan, and + and - zoom." });
  const chart = new Chart(canvas, nodes, edges, centre, signal);
  const tip = h("div.tip", { hidden: true });
  addControls(chart, { open: (node) => go(hrefOf(node)), hover: (node) => showTooltip(tip, node, chart) });

  const choice = (label, change, isChosen) => [label, link("graph", { ...params, ...change }), isChosen];
  const depths = [1, 2, 3].map((depth) =>
    choice(counted(depth, "step"), { depth }, depth === Number(params.depth ?? 1)));
  const selected = h("div.selected", { role: "status" });
  function select(node, takesFocus) {
    chart.select(node);
    fill(selected, node && selection(node));
    // After the key that chose it is released, or Enter would follow the link too.
    if (takesFocus) setTimeout(() => selected.querySelector("a")?.focus());
  }
  const list = listOf(nodes, chart, select);
  const colourings = ["type", "folder", memory.project && "scope"].filter(Boolean);
  const iconButton = (iconName, label, onclick) =>
    h("button.button", { onclick, "aria-label": label, title: label }, icon(iconName));
  function toggleList({ currentTarget }) {
    currentTarget.ariaExpanded = String(!(list.hidden = !list.hidden));
    if (list.hidden) select(null);
    list.querySelector("input").focus();
  }
  return [
    heading(centre ? ["Around ", h("a", { href: noteLink(id) }, centre.label)] : "Graph",
      `${counted(notes.length, "note")} and ${counted(edges.length, "link")}`,
      centre && segments("Depth", [...depths, choice("All", { id: null, depth: null })]),
      segments("Colour", colourings.map((each) => choice(`By ${each}`, { by: each }, each === by))),
      h("button.button", { onclick: toggleList, "aria-expanded": "false" }, icon("search"), "Find")),
    warnings(messages),
    h("div.stage.card",
      h("div.chart", canvas, tip, selected,
        h("div.zoom",
          iconButton("plus", "Zoom in", () => chart.zoom(1.5)),
          iconButton("minus", "Zoom out", () => chart.zoom(1 / 1.5)),
          iconButton("fit", "Fit to view", () => chart.fit()))),
      list,
      legendOf(nodes, edges, chart)),
  ];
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

function legendOf(nodes, edges, chart) {
  const groups = [...Map.groupBy(nodes, (node) => node.group)].sort(([, one], [, other]) => other.length - one.length);
  function legendItem([group, members]) {
    const onclick = ({ currentTarget }) => (currentTarget.ariaPressed = String(chart.toggle(members)));
    return h(members[0].kind === "note" ? "button" : "button.other",
      { onclick, "aria-pressed": "true", title: "Show or hide" },
      dot(members[0].colour), group, h("small", number(members.length)));
  }
  const kinds = new Set(edges.map((edge) => edge.kind));
  return h("div.legend", { role: "group", "aria-label": "Legend" },
    groups.map(legendItem),
    h("span.lines",
      Object.entries(EDGE_LABELS).map(([kind, label]) => kinds.has(kind) && h(`span.${kind}`, label))));
}

/** Lists the nodes. Choosing one selects it, and so does typing a title that it is the best match for. */
function listOf(nodes, chart, select) {
  const ranked = nodes.toSorted((one, other) => other.degree - one.degree);
  const found = h("div");
  const item = (node) =>
    h("li", h("button", { onclick: () => select(node, true), onpointerenter: () => chart.highlight(node) },
      dot(node.colour), h("span", node.label), h("small", { title: "Links" }, `${node.degree}`)));
  function find(typed) {
    const words = typed.trim().toLowerCase();
    const closeness = ({ label }) => (label.toLowerCase() === words) + label.toLowerCase().startsWith(words);
    const matching = ranked.filter(({ label, id }) => `${label}\n${id}`.toLowerCase().includes(words));
    matching.sort((one, other) => closeness(other) - closeness(one));
    fill(found, matching.length ? pagedList(h("ul"), matching, item) : h("p.muted", "No title matches."));
    return words ? matching[0] : null;
  }
  find("");
  const input = h("input", { type: "search", placeholder: "Find by title", "aria-label": "Find by title" });
  input.addEventListener("input", () => select(find(input.value)));
  input.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) select(find(input.value), true);
  });
  return h("div.nodes", { hidden: true, onpointerleave: () => chart.highlight(null) }, input, found);
}

const selection = (node) => [
  h("strong", node.label),
  h("span.facts", scopeBadge(node.scope), counted(node.degree, "link"),
    h("a", { href: hrefOf(node) }, node.kind === "note" ? "Open" : "Search for it"),
    node.kind === "note" && h("a", { href: link("graph", { id: node.id }) }, "Neighbours")),
];
