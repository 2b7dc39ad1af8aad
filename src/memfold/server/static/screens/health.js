// What `lint` and `review` find, grouped by code, with a button for each remedy.

import { announce, previewThenApply } from "../actions.js";
import { get, getPage } from "../api.js";
import {
  button, capitalised, empty, field, folding, heading, linkButton, number, pagedList, scopeBadge, sentence, warnings,
} from "../components.js";
import { toast } from "../dialog.js";
import { h } from "../dom.js";
import { live } from "../load.js";
import { move } from "../note-actions.js";
import { editLink, link, noteLink } from "../route.js";
import { session } from "../session.js";

const OPEN_GROUPS = 3;

export async function health({ signal }) {
  const findings = h("div");
  const make = async () => report(await get("viewer/health", {}, signal));
  live(findings, make, signal, { loadingText: "Reading every note…" });
  return [heading("Health", "What is broken, and what may be repeated, contradictory or out of date."), findings];
}

function report({ findings, repairs, warnings: messages }) {
  const groups = [...Map.groupBy(findings, (each) => each.code).values()];
  return [
    warnings(messages),
    session.hasScope("write") && h("div.actions.repairs", repairs.map((each) => remedyButton(each))),
    groups.length ? h("div.card", groups.map(group)) : empty("check", "Nothing needs attention"),
  ];
}

function group(findings, index) {
  const [{ level, code, advice }] = findings;
  const title = h("strong", { title: code }, capitalised(code.replaceAll("-", " ")));
  const summary = [h(`span.pill.${level}`, level), title, h("span.count", number(findings.length))];
  return folding(".findings", code, index < OPEN_GROUPS, summary,
    advice && h("p.muted", sentence(advice)),
    pagedList(h("ul"), findings, (each) => finding(each, advice), { size: 8, name: `${code} list` }));
}

function finding(found, groupAdvice) {
  const { file, line, id, is_editable: isEditable, scope, message, advice, command, sides, remedies } = found;
  const place = line > 0 ? `${file}:${line}` : file;
  const buttonsFor = (isDismissal) =>
    remedies.filter((each) => (each.command === "dismiss") === isDismissal).map((each) => remedyButton(each, place));
  const buttons = [buttonsFor(false), isEditable && !sides.length && editButton(id, line), buttonsFor(true)];
  return h("li",
    sides.length > 0 ? h("div.sides", sides.map(side)) : [h("p", sentence(message)), source(id, place, scope)],
    advice && advice !== groupAdvice && h("p.muted", sentence(advice)),
    command && h("code.command", command),
    session.hasScope("write") && h("div.actions", buttons));
}

const source = (id, label, scope) =>
  h("div.facts", scopeBadge(scope), id ? h("a.id", { href: noteLink(id) }, label) : h("span.id", label));

const side = ({ id, scope, line, text, is_editable: isEditable, remedies }) =>
  h("div.side",
    source(id, id, scope),
    h("blockquote", text || h("em.muted", "It has no text here.")),
    session.hasScope("write") &&
      h("div.actions", remedies.map((each) => remedyButton(each, id)), isEditable && editButton(id, line, text)));

/** An entry's editor holds only that entry, so the file's line numbers mean nothing there. */
const editButton = (id, line, quote) =>
  linkButton("Edit", editLink(id, { line: !id.includes("#^") && line, quote }), { "aria-label": `Edit: ${id}` });

function remedyButton(remedy, subject) {
  const name = { "aria-label": subject && `${remedy.label}: ${subject}` };
  if (remedy.command === "remember" && remedy.arguments.text === "-") {
    return linkButton(remedy.label, link("new", { ...remedy.arguments, text: null }), name);
  }
  if (remedy.command === "move" && !remedy.arguments.new) {
    return button(remedy.label, () => getPage(remedy.arguments.id).then(move, (error) => toast(error.message)), name);
  }
  return button(remedy.label, () => carryOut(remedy, subject), name);
}

function carryOut(remedy, subject) {
  const text = h("textarea", { rows: 3, placeholder: "By default, the text of both notes" });
  const { command, label } = remedy;
  previewThenApply({
    title: subject ? `${label}: ${subject}` : label,
    label: "Apply",
    isDanger: command === "forget",
    fields: [
      command === "merge" && field("Merged text", text),
      command === "keep_copy" && h("p.muted", "The original gets this text and keeps its name. The copy is forgotten."),
      command === "dismiss" && h("p.muted", "This hides every finding of this kind in that file."),
    ],
    action: () => ({ ...remedy, arguments: { ...remedy.arguments, ...(text.value.trim() && { text: text.value }) } }),
    done: (answer) => announce(command === "dismiss" ? "Dismissed." : "Done.", answer),
  });
}
