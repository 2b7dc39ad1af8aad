// A colour for each type of note, the same on every screen. Each is legible on both themes.

import { current } from "./route.js";

const PRIMARY = ["#2a9d8f", "#e5733c", "#5583e6", "#cf5499", "#d9ae2b"];
const SECONDARY = ["#9668d9", "#68ab45", "#4bbde0", "#c23f3f", "#a9784f", "#eb9db0", "#56668f"];
export const NO_COLOUR = "#93918a";
const schemes = new Map();

export function colourOf(type, by = "type") {
  if (!type) return NO_COLOUR;
  const scheme = `${by} ${current().params.store}`;
  const assigned = schemes.get(scheme) ?? schemes.set(scheme, new Map()).get(scheme);
  const name = type.toLowerCase();
  if (!assigned.has(name)) {
    // A hash of the name picks the colour. If that is taken, the next free one is used.
    const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 0);
    const candidates = [...PRIMARY.map((_, step) => PRIMARY[(hash + step) % PRIMARY.length]), ...SECONDARY];
    const taken = new Set(assigned.values());
    assigned.set(name, candidates.find((colour) => !taken.has(colour)) ?? candidates[hash % candidates.length]);
  }
  return assigned.get(name);
}
