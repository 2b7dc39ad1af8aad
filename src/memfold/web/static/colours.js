// A colour for each type of note, the same on every screen. Each is legible on both themes.

const PALETTE = [
  ...["#2a9d8f", "#e07a3f", "#5b7fe0", "#c8569b", "#d4a72c", "#8b6ad9"],
  ...["#5fa84a", "#dc5a5a", "#3aa6cf", "#a9784f", "#97a832", "#e58fa6"],
];
export const NO_COLOUR = "#93918a";
const given = new Map();

export function colourOf(type) {
  if (!type) return NO_COLOUR;
  const name = type.toLowerCase();
  if (!given.has(name)) {
    // The name picks its colour, or else the next one that is free.
    const first = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 0);
    const inTurn = PALETTE.map((_, step) => PALETTE[(first + step) % PALETTE.length]);
    const taken = new Set(given.values());
    given.set(name, inTurn.find((colour) => !taken.has(colour)) ?? inTurn[0]);
  }
  return given.get(name);
}
