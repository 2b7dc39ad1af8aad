// Shows a passage of Markdown as plain text. Code, and marks that have no partner, stay as they were written.

const CODE = /^```.*\n([^]*?)(?:^```|(?![^]))|(?<!`)(`+)(?!`)(.+?)(?<!`)\2(?!`)/gm;
const LINK = /!?\[\[(?:[^\]|]*\|)?([^\]]*)\]\]|!?\[([^\]]*)\]\([^)]*\)/g;
// Not after a letter or a slash, as in `x**2` or a glob.
const EMPHASIS = /(?<![A-Za-z0-9/*=~])(\*\*|==|~~)(?=[^\s/*=])(.+?)(?<=\S)\1/g;
const LINE_MARKS = /(?<=^|\s)#{1,6} |^[-*>] |\[![\w-]+\][+-]? ?| \^[\w-]+$/gm;
// Holds the place of a code span. A note cannot contain it.
const HOLE = "\0";

export function plainText(passage) {
  const spans = [];
  return passage
    .replace(CODE, (_, block, ticks, span) => HOLE + (spans.push(block ?? span) - 1) + HOLE)
    .replace(LINK, "$1$2")
    .replace(EMPHASIS, "$2")
    .replace(LINE_MARKS, "")
    .replace(/\0(\d+)\0/g, (_, index) => spans[index]);
}

/** Shows lines of a header as labels and values. A snippet has them on one line. */
export function plainFields(passage) {
  const lines = passage
    .replace(/(?<=["\]]) (?=[\w-]+: )| (?=- ["[])/g, "\n")
    .replace(/:\n\s*- |: [>|][+-]?\n\s*/g, ": ")
    .replace(/\n\s*- /g, ", ")
    .split("\n");
  function plainField(line) {
    const [, key, value] = line.trim().match(/^(?:- )?(?:([^:"]+)::?(?: |$))?(.*)/s);
    const text = plainText(value.replace(/^---$|^\[(?!\[)(.*)\]$/, "$1").replace(/(?<=^|, )"(.*?)"(?=,|$)/g, "$1"));
    return text && key && key.toLowerCase() !== "description" ? `${key}: ${text}` : text;
  }
  return lines.map(plainField).filter(Boolean).join(" · ");
}
