// The reader's place on each page of the tab's history: the scroll position, the focus, and what is unfolded.

const KEY = "places";
const MAX_PLACES = 50;
const FOCUSABLE = "a[href], button, input, select, textarea, summary";

let places = new Map(JSON.parse(sessionStorage.getItem(KEY)) ?? []);
let place = { values: {} };
// Until a page is drawn, the window's position is not its own.
let isDrawn = false;
history.scrollRestoration = "manual";

/** What a component has noted for this page, such as how many items of a list are shown. */
export const noted = (name) => place.values[name];

export const note = (name, value) => (place.values[name] = value);

/** Records the place on the page that is being left, and turns to the one for the current history entry. */
export function enterPlace() {
  record();
  const key = history.state?.place ?? `${Date.now()} ${Math.random()}`;
  history.replaceState({ place: key }, "");
  place = places.get(key) ?? { values: {} };
  places = new Map([...places.set(key, place)].slice(-MAX_PLACES));
  isDrawn = false;
}

/** Call this once the page is drawn. Returns whether the reader has been here before. */
export function restorePlace() {
  isDrawn = true;
  if (place.scroll === undefined) return false;
  elementAt(place.focus)?.focus({ preventScroll: true });
  scrollTo(0, place.scroll);
  return true;
}

export function forgetPlaces() {
  [places, place, isDrawn] = [new Map(), { values: {} }, false];
  sessionStorage.removeItem(KEY);
}

/** Runs `redraw`. If that removes the focused element, the focus goes to the one that has taken its place. */
export function keepingFocus(redraw) {
  const [focused, address] = [document.activeElement, addressOfFocus()];
  redraw();
  if (!focused.isConnected) (elementAt(address) ?? document.getElementById("main")).focus({ preventScroll: true });
}

function record() {
  if (isDrawn) Object.assign(place, { scroll: scrollY, focus: addressOfFocus() });
}

const nameOf = (element) =>
  element.id || element.getAttribute("href") || element.name || element.ariaLabel || element.textContent;

const namesakes = (name) =>
  [...document.querySelectorAll(`main :is(${FOCUSABLE})`)].filter((each) => nameOf(each) === name);

function addressOfFocus() {
  const element = document.activeElement;
  return element.matches(FOCUSABLE) ? [nameOf(element), namesakes(nameOf(element)).indexOf(element)] : null;
}

const elementAt = (address) => address && namesakes(address[0])[address[1]];

addEventListener("pagehide", () => {
  record();
  sessionStorage.setItem(KEY, JSON.stringify([...places]));
});
