// Shows a unified diff.

import { pagedList } from "./components.js";
import { h } from "./dom.js";

/** `name` tells this diff from others on the page. */
export function diff(text, name) {
  const lines = text.replace(/\n$/, "").split("\n");
  const rows = [];
  // Within a hunk, a line that looks like a file's name is a note's text.
  let leftInHunk = 0;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at].replace(/\r$/, "");
    if (leftInHunk && /^[+-]/.test(line)) {
      leftInHunk--;
      rows.push([line[0] === "+" ? "ins" : "del", line.slice(1) || " "]);
    } else if (line.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ")) {
      const [from, to] = [line, lines[++at]].map((each) => each.match(/^... [ab]\/(.*)/)?.[1]);
      const change = !from ? "new" : !to ? "deleted" : from !== to && `moved from ${from}`;
      rows.push(["div.file", [to ?? from, change && h("span", change)]]);
    } else if (line.startsWith("@@")) {
      const [, removed, first, added] = line.match(/^@@ -\d+,(\d+) \+(\d+),(\d+)/).map(Number);
      leftInHunk = removed + added;
      rows.push(["div.hunk", `line ${first || 1}`]);
    } else if (!line.startsWith("\\")) rows.push(["div.hunk", line]);
  }
  return pagedList(h("div.diff"), rows, (row) => h(...row), { size: 300, name });
}
