// Marks a query's words in a passage. The server matches by stem, so a word's other forms are marked too.

import { h } from "./dom.js";

const STOP_WORDS = new Set(
  "a an and are as at be by did do does for how i in is it of on or the to was we what when where which who why with"
    .split(" "),
);
// These scripts put no spaces between words.
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}";
const LETTER = `[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]`;

export function highlighter(query) {
  const words = query.toLowerCase().match(new RegExp(`${LETTER}+`, "gv")) ?? [];
  const keywords = words.filter((word) => !STOP_WORDS.has(word));
  const patterns = (keywords.length ? keywords : words).map((word) => {
    const stem = word.replace(/(?<=.{3})(?:ing|ed|ies|es|s|e|y)$/, "");
    return `(?<!${LETTER})${stem}${stem.length > 2 ? `${LETTER}*` : `(?!${LETTER})`}`;
  });
  for (const run of query.match(new RegExp(`[${UNSPACED}]+`, "gv")) ?? []) {
    const letters = [...run];
    patterns.push(run, ...letters.slice(1).map((letter, index) => letters[index] + letter));
  }
  const pattern = new RegExp(`(${patterns.join("|") || "(?!)"})`, "iv");
  return (text) => text.split(pattern).map((piece, index) => (index % 2 ? h("mark", piece) : piece));
}
