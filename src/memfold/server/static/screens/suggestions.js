// What the user has told their agents that no note holds yet.

import { get, post } from "../api.js";
import { button, day, empty, heading, warnings } from "../components.js";
import { toast } from "../dialog.js";
import { h } from "../dom.js";
import { live, load } from "../load.js";
import { note, noted } from "../places.js";
import { rememberSaid } from "../remember.js";
import { link, turnLink } from "../route.js";

const PAGE = 20;

export async function suggestions({ signal }) {
  const list = h("div");

  async function make() {
    const k = noted("suggestions") ?? PAGE;
    const found = await get("viewer/suggestions", { k }, signal);
    const showMore = () => (note("suggestions", k + PAGE), load(list, make));
    return [
      warnings(found.warnings),
      found.suggestions.length
        ? h("ol.cards", found.suggestions.map((each) => suggestion(each, dismiss)))
        : empty("suggestions", "Nothing to suggest", "Lasting things that you tell an agent will appear here."),
      found.more && h("button.button.more", { onclick: showMore }, "Show more"),
    ];
  }

  async function dismiss(id) {
    try {
      await post("viewer/suggestions", { dismiss: [id] });
      toast("It will not be suggested again.");
      await load(list, make);
    } catch (error) {
      toast(error.message);
    }
  }

  live(list, make, signal, "Reading this project's conversations…");
  const lead = "Preferences, corrections and decisions from your conversations that no note holds.";
  return [heading("Suggested", lead), list];
}

function suggestion({ id, text, conversation, date, times }, dismiss) {
  const named = (label) => ({ "aria-label": `${label}: ${text}` });
  return h("li.card.suggestion",
    h("p", text),
    h("footer",
      h("span.facts",
        h("a", { href: turnLink(conversation) }, times > 1 ? `Said ${times} times, last on ` : "Said on ", day(date))),
      h("div.actions",
        button("Dismiss", () => dismiss(id), named("Dismiss")),
        h("a.button", { href: link("new", { text, source: conversation }), ...named("Reword") }, "Reword"),
        h("button.button.primary", { onclick: () => rememberSaid(text, conversation), ...named("Save") }, "Save"))));
}
