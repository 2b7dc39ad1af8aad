// A colour for each type of note, the same on every screen. Each is legible on both themes.

import { current } from "./route.js";

const DISTINCT = ["#2a9d8f", "#e5733c", "#5583e6", "#cf5499", "#d9ae2b"];
const SPARE = ["#9668d9", "#68ab45", "#4bbde0", "#c23f3f", "#a9784f", "#eb9db0", "#56668f"];
export const NO_COLOUR = "#93918a";
const schemes = new Map();

export function colourOf(type, by = "type") {
  if (!type) return NO_COLOUR;
  const scheme = `${by} ${current().params.store}`;
  const given = schemes.get(scheme) ?? schemes.set(scheme, new Map()).get(scheme);
  const name = type.toLowerCase();
  if (!given.has(name)) {
    // The name picks its colour, or else the next one that is free.
    const first = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 0);
    const inTurn = [...DISTINCT.map((_, step) => DISTINCT[(first + step) % DISTINCT.length]), ...SPARE];
    const taken = new Set(given.values());
    given.set(name, inTurn.find((colour) => !taken.has(colour)) ?? inTurn[first % inTurn.length]);
  }
  return given.get(name);
}
