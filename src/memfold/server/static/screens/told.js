// What the hooks gave the agent in recent conversations, and a box that shows what they would give for a prompt.

import { get, post } from "../api.js";
import {
  counted, empty, field, folding, harnessName, heading, moment, pagedList, scopeBadge, submitOnShortcut, warnings,
} from "../components.js";
import { h } from "../dom.js";
import { live, load } from "../load.js";
import { noteLink, turnLink } from "../route.js";

const REASONS = {
  start: "in the start-up text",
  words: "shares words with the prompt",
  meaning: "is close in meaning to the prompt",
  said: "matches the prompt, and no note did",
};

export async function told({ signal }) {
  const recent = h("div");
  live(recent, async () => conversations(await get("viewer/offers", {}, signal)), signal);
  return [
    heading("What the agent was told", "The notes that the hooks offered, and why. Prompts are never recorded."),
    h("section", { "aria-label": "Try a prompt" }, trial(signal)),
    h("section", { "aria-label": "Recent conversations" }, h("h2", "Recent conversations"), recent),
  ];
}

function trial(signal) {
  const prompt = h("textarea", { rows: 2, required: true, placeholder: "What you would type to an agent" });
  const outcome = h("div.outcome", { role: "status" });
  async function make() {
    const { offered, text, warnings: messages } = await post("viewer/try-prompt", { prompt: prompt.value }, {}, signal);
    return [
      warnings(messages),
      offered.length ? h("ul.offers", offered.map(offer)) : h("p.muted", "No note would be offered for this prompt."),
      text && folding(".exact", "text", false, "The exact text", h("pre", text)),
    ];
  }
  const onsubmit = (event) => (event.preventDefault(), load(outcome, make));
  return h("form.card.trial", { onsubmit, onkeydown: submitOnShortcut },
    field("Try a prompt", prompt), h("button.button", { title: "Ctrl+Enter" }, "Try it"), outcome);
}

function conversations({ conversations: all, warnings: messages }) {
  const none = empty("told", "Nothing was offered lately", "What the installed hooks offer appears here.");
  return [warnings(messages), all.length ? h("ol.cards", all.map(conversation)) : none];
}

function conversation({ harness, turn, title, replies }) {
  const name = harnessName(harness);
  return h("li.card",
    h("h3", turn ? h("a", { href: turnLink(turn) }, title) : `A conversation with ${name}`),
    h("div.facts", turn && h("span", name), moment(replies[0].time)),
    replies.map((each) => reply(each, `${replies[0].time} ${each.time}`)));
}

function reply({ time, offered }, name) {
  const atStart = offered.filter(({ reason }) => reason === "start");
  const withPrompt = offered.filter(({ reason }) => reason !== "start");
  const clock = new Date(time).toLocaleTimeString("en", { timeStyle: "short" });
  const row = (label, ...content) => h("div.reply", h("small", `${label}, ${clock}`), h("div", content));
  return [
    atStart.length > 0 && row("At start",
      folding("", name, false, `${counted(atStart.length, "note")} ${REASONS.start}`,
        pagedList(h("ul.offers"), atStart, offer, { name: `${name} list` }))),
    withPrompt.length > 0 && row("With a prompt", h("ul.offers", withPrompt.map(offer))),
  ];
}

function offer({ id, title, scope, reason }) {
  const subject = reason === "said" ? h("a", { href: turnLink(id) }, "Something that you said earlier")
    : title ? h("a", { href: noteLink(id) }, title)
    : h("span.muted", `${id} (no longer there)`);
  return h("li", subject, scopeBadge(scope), reason !== "start" && h("small", REASONS[reason]));
}
