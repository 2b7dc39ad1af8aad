// From two versions of a text to the one replacement that `edit` takes, so that the other lines keep their bytes.

export const withPlainEnds = (text) => text.replaceAll("\r\n", "\n");

export const standsOnce = (text, part) => text.includes(part) && text.indexOf(part) === text.lastIndexOf(part);

/** `[old, new]`: the lines that differ, with as many around them as make `old` stand only once in `before`. */
export function replacement(before, after) {
  const [old, fresh] = [before, after].map((text) => text.split(/(?<=\n)/));
  const shorter = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shorter && withPlainEnds(old[head]) === fresh[head]) head++;
  while (head + tail < shorter && withPlainEnds(old.at(-1 - tail)) === fresh.at(-1 - tail)) tail++;
  const middle = (lines) => lines.slice(head, lines.length - tail).join("");
  for (let step = 1; (head || tail) && !standsOnce(before, middle(old)); step *= 2) {
    [head, tail] = [Math.max(head - step, 0), Math.max(tail - step, 0)];
  }
  return [middle(old), middle(fresh)];
}
