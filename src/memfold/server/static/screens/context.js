// The text that an agent gets at the start of a conversation, and how much of its budget that uses.

import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, empty, folding, heading, pagedList, number, segments, warnings } from "../components.js";
import { link, noteLink } from "../route.js";

const BYTES_PER_TOKEN = 4;
const BUDGETS = [250, 1000, 4000];

export async function context({ params, signal }) {
  const budget = Number(params.budget) || 0;
  const { text, included, omitted, ...result } = await get("context", { budget: budget || null }, signal);
  const bytes = new TextEncoder().encode(text).length;
  const lines = text ? text.replace(/\n$/, "").split("\n") : [];
  const choice = (each) =>
    [each ? number(each) : "Default budget", link("context", { budget: each || null }), each === budget];
  // A start-up file that was cut short is in both lists.
  const omittedLabel = included.some((id) => omitted.includes(id)) ? "Cut or left out" : "Left out";
  const line = (each) => h(each.startsWith("#") ? "li.title" : "li", h("span", each || " "));
  return [
    heading("At start", "What an agent is given before its first message. It has to recall anything else.",
      segments("Budget in tokens", [0, ...BUDGETS].map(choice))),
    h("div.gauges",
      gauge("Tokens", Math.ceil(bytes / BYTES_PER_TOKEN), budget),
      gauge("Lines", lines.length, result.max_lines),
      gauge("Included", included.length),
      gauge(omittedLabel, omitted.length)),
    warnings(result.warnings),
    text
      ? h("ol.listing.card", { "aria-label": "The text" }, lines.map(line))
      : empty("context", "Nothing is loaded at start", "The store has no notes yet, or none fits this budget."),
    notes("Included", included),
    notes(omittedLabel, omitted),
  ];
}

function gauge(name, used, limit) {
  const share = limit ? Math.min(used / limit, 1) : 0;
  const values = { role: "meter", "aria-label": name, "aria-valuenow": used, "aria-valuemax": limit };
  return h("div.gauge.card",
    h("h2", name),
    h("p", h("strong", number(used)), limit > 0 && ` of ${number(limit)}`),
    limit > 0 && h(share > 0.9 ? "div.meter.full" : "div.meter", { ...values, "--share": share }));
}

const notes = (title, ids) => ids.length > 0 && folding(".ids", title, false,
  `${title}: ${counted(ids.length, "note")}`,
  pagedList(h("ul"), ids, (id) => h("li", h("a.pill", { href: noteLink(id) }, id)), { size: 100 }));
