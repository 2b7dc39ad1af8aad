// What an agent reads at the start of a conversation, against its budget.

import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, empty, heading, inParts, number, segments, warnings } from "../parts.js";
import { link, noteLink } from "../route.js";

const BYTES_PER_TOKEN = 4;
const BUDGETS = [250, 1000, 4000];

export async function context({ params, signal }) {
  const budget = Number(params.budget) || 0;
  const { text, included, omitted, ...given } = await get("context", { budget: budget || null }, signal);
  const bytes = new TextEncoder().encode(text).length;
  const most = given.max_bytes ?? budget * BYTES_PER_TOKEN;
  const lines = text ? text.replace(/\n$/, "").split("\n") : [];
  const choice = (each) =>
    [each ? number(each) : "Usual budget", link("context", { budget: each || null }), each === budget];
  const line = (each) => h(each.startsWith("#") ? "li.title" : "li", h("span", each || " "));
  return [
    heading("At start", "What an agent is given before its first message. The rest it has to recall.",
      segments("Budget in tokens", [0, ...BUDGETS].map(choice))),
    h("div.gauges",
      gauge("Tokens", Math.ceil(bytes / BYTES_PER_TOKEN), Math.ceil(most / BYTES_PER_TOKEN), true),
      gauge("Lines", lines.length, given.max_lines, true),
      gauge("Notes in view", included.length, new Set([...included, ...omitted]).size)),
    warnings(given.warnings),
    text
      ? h("ol.listing.card", { "aria-label": "The text" }, lines.map(line))
      : empty("context", "Nothing is loaded at start", "The store has no notes yet, or none fits this budget."),
    notes("In view", included),
    notes("Left out", omitted),
  ];
}

function gauge(name, used, most, isLimit) {
  const share = most ? Math.min(used / most, 1) : 0;
  const values = { role: "meter", "aria-label": name, "aria-valuenow": used, "aria-valuemax": most };
  return h("div.gauge.card",
    h("h2", name),
    h("p", h("strong", number(used)), most > 0 && ` of ${number(most)}`),
    most > 0 && h(isLimit && share > 0.9 ? "div.meter.full" : "div.meter", { ...values, "--share": share }));
}

const notes = (title, ids) => ids.length > 0 && h("details.ids",
  h("summary", `${title}: ${counted(ids.length, "note")}`),
  inParts(h("ul"), ids, (id) => h("li", h("a.pill", { href: noteLink(id) }, id)), 100));
