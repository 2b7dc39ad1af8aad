// What `lint` and `review` find, grouped by code.

import { get, post, session } from "../api.js";
import { h } from "../dom.js";
import {
  confirm, counted, diff, empty, heading, load, number, pagedList, sentence, toast, warnings,
} from "../components.js";
import { noteLink, redraw } from "../route.js";

export async function health({ signal }) {
  function check(command, title, lead, emptyText) {
    const findings = h("div");
    load(findings, async () => report(command, await get(command, {}, signal), emptyText), "Reading every note…");
    return h("section", { "aria-label": title }, h("h2", title), h("p.muted", lead), findings);
  }
  return [
    heading("Health", "Problems in the store, and notes that may need attention."),
    check("lint", "Lint", "Headers, links, the index and the log.", "Nothing is broken"),
    check("review", "Review", "Notes that may be duplicates, contradictory or out of date.", "Nothing to review"),
  ];
}

function report(command, { diagnostics, warnings: messages }, emptyText) {
  const fixable = command === "lint" && session.hasScope("write") && diagnostics.filter((each) => each.fixable).length;
  const groups = [...Map.groupBy(diagnostics, (each) => each.code).values()];
  return [
    warnings(messages),
    groups.length ? h("div.card", groups.map((each, index) => group(each, index === 0))) : empty("check", emptyText),
    fixable && h("button.button.more", { onclick: fix }, `Fix ${counted(fixable, "finding")}…`),
  ];
}

function group(findings, isOpen) {
  const [{ level, code, advice }] = findings;
  return h("details.findings", { open: isOpen },
    h("summary", h(`span.pill.${level}`, level), h("strong", code), h("span.count", number(findings.length))),
    h("p.muted", sentence(advice)),
    pagedList(h("ul"), findings, finding, 8));
}

function finding({ path, line, message, advice, command }) {
  const place = line > 0 ? `${path}:${line}` : path;
  return h("li",
    h("p", sentence(message.replace(advice, ""))),
    /\.md$/i.test(path) ? h("a.id", { href: noteLink(path.slice(0, -3)) }, place) : h("span.id", place),
    command && !command.startsWith("memfold show ") && h("code.command", command));
}

async function fix() {
  async function run() {
    const { fixed, warnings: messages } = await post("lint", { fix: true });
    toast([`Fixed ${counted(fixed, "finding")}.`, ...messages].join(" "));
    redraw();
  }
  try {
    const preview = await post("lint", { fix: true, dry_run: true });
    if (preview.diff) confirm({ title: "Make these repairs?", content: diff(preview.diff), label: "Fix", run });
    else toast("None of them can be fixed automatically.");
  } catch (error) {
    toast(error.message);
  }
}
