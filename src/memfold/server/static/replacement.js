// Reduces two versions of a text to one replacement for `edit`, so that all other lines keep their exact bytes.

export const toLf = (text) => text.replaceAll("\r\n", "\n");

export const occursOnce = (text, part) => text.includes(part) && text.indexOf(part) === text.lastIndexOf(part);

/** Returns `[old, new]`: the lines that differ, with enough context that `old` occurs only once in `before`. */
export function replacement(before, after) {
  const [oldLines, newLines] = [before, after].map((text) => text.split(/(?<=\n)/));
  const shorter = Math.min(oldLines.length, newLines.length);
  let [head, tail] = [0, 0];
  while (head < shorter && toLf(oldLines[head]) === newLines[head]) head++;
  while (head + tail < shorter && toLf(oldLines.at(-1 - tail)) === newLines.at(-1 - tail)) tail++;
  const middle = (lines) => lines.slice(head, lines.length - tail).join("");
  for (let step = 1; (head || tail) && !occursOnce(before, middle(oldLines)); step *= 2) {
    [head, tail] = [Math.max(head - step, 0), Math.max(tail - step, 0)];
  }
  return [middle(oldLines), middle(newLines)];
}
