// Moving a chart by mouse, touch and keyboard.

const STEP = 60;
const CLICK_SLACK = 5;

export function steer(chart, { open, hover }) {
  const { canvas } = chart;
  const pressed = new Map();
  let travelled = 0;

  function point(node) {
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
    if (!pressed.has(pointerId)) return point(chart.nodeAt(x, y));
    const [fromX, fromY] = pressed.get(pointerId);
    const other = [...pressed].find(([id]) => id !== pointerId)?.[1];
    pressed.set(pointerId, [x, y]);
    travelled += Math.hypot(x - fromX, y - fromY);
    if (travelled > CLICK_SLACK) point(null);
    if (!other) return chart.pan(x - fromX, y - fromY);
    const apart = (across, down) => Math.hypot(across - other[0], down - other[1]) || 1;
    chart.zoom(apart(x, y) / apart(fromX, fromY), ...other);
  });

  canvas.addEventListener("pointerup", ({ pointerId, offsetX, offsetY }) => {
    const node = pressed.delete(pointerId) && travelled <= CLICK_SLACK && chart.nodeAt(offsetX, offsetY);
    if (node) open(node);
  });
  canvas.addEventListener("pointercancel", ({ pointerId }) => pressed.delete(pointerId));
  canvas.addEventListener("pointerleave", () => point(null));

  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    point(null);
    // A pinch on a trackpad comes as a wheel with Ctrl, in small steps. Some mice count in lines.
    const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
    chart.zoom(Math.exp(-pixels / 400), event.offsetX, event.offsetY);
  }, { passive: false });

  const keys = {
    ArrowLeft: () => chart.pan(STEP, 0),
    ArrowRight: () => chart.pan(-STEP, 0),
    ArrowUp: () => chart.pan(0, STEP),
    ArrowDown: () => chart.pan(0, -STEP),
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
