// Pans and zooms a chart by mouse, touch and keyboard.

const PAN_STEP = 60;
const MAX_CLICK_TRAVEL = 5;

export function addControls(chart, { open, hover }) {
  const { canvas } = chart;
  const pressed = new Map();
  let travelled = 0;

  function pointAt(node) {
    chart.highlight(node);
    canvas.classList.toggle("pointing", Boolean(node));
    hover(node);
  }

  canvas.addEventListener("pointerdown", ({ pointerId, offsetX, offsetY, button }) => {
    if (button) return;
    canvas.setPointerCapture(pointerId);
    pressed.set(pointerId, [offsetX, offsetY]);
    travelled = pressed.size > 1 ? Infinity : 0;
  });

  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!pressed.has(pointerId)) return pointAt(chart.nodeAt(x, y));
    const [fromX, fromY] = pressed.get(pointerId);
    const other = [...pressed].find(([id]) => id !== pointerId)?.[1];
    pressed.set(pointerId, [x, y]);
    travelled += Math.hypot(x - fromX, y - fromY);
    if (travelled > MAX_CLICK_TRAVEL) pointAt(null);
    if (!other) return chart.pan(x - fromX, y - fromY);
    const distanceToOther = (left, top) => Math.hypot(left - other[0], top - other[1]) || 1;
    chart.zoom(distanceToOther(x, y) / distanceToOther(fromX, fromY), ...other);
  });

  canvas.addEventListener("pointerup", ({ pointerId, offsetX, offsetY }) => {
    const node = pressed.delete(pointerId) && travelled <= MAX_CLICK_TRAVEL && chart.nodeAt(offsetX, offsetY);
    if (node) open(node);
  });
  canvas.addEventListener("pointercancel", ({ pointerId }) => pressed.delete(pointerId));
  canvas.addEventListener("pointerleave", () => pointAt(null));

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    pointAt(null);
    // A trackpad pinch arrives as a wheel event with Ctrl, in small steps. Some mice scroll by lines, not pixels.
    const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
    chart.zoom(Math.exp(-pixels / 400), event.offsetX, event.offsetY);
  }, { passive: false });

  const keys = {
    ArrowLeft: () => chart.pan(PAN_STEP, 0),
    ArrowRight: () => chart.pan(-PAN_STEP, 0),
    ArrowUp: () => chart.pan(0, PAN_STEP),
    ArrowDown: () => chart.pan(0, -PAN_STEP),
    "+": () => chart.zoom(1.5),
    "=": () => chart.zoom(1.5),
    "-": () => chart.zoom(1 / 1.5),
    0: () => chart.fit(),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}
