// Draws nodes and edges on a canvas. The server has positioned them, so only the view moves.

const DASHES = { link: [], field: [], cites: [2, 3], scoped_to: [6, 4], supersedes: [] };
const MAX_LABELS = 70;
// This many labels are drawn even if they cover other nodes.
const FORCED_LABELS = 10;
// With more edges or nodes than this in view, less detail is drawn.
const CROWDED = 1500;
// Below this radius a square looks the same as a disc, and is far quicker to draw.
const TINY_RADIUS = 1.3;

export class Chart {
  view = { x: 0, y: 0, scale: 1 };
  width = 0;
  height = 0;
  #focus = null;
  #selected = null;
  #frame = 0;
  #fitScale = 1;
  #isMoved = false;

  constructor(canvas, signal) {
    Object.assign(this, { canvas, ctx: canvas.getContext("2d") });
    const observer = new ResizeObserver(() => this.#resize());
    observer.observe(canvas);
    signal.addEventListener("abort", () => observer.disconnect());
    addEventListener("themechange", () => this.redraw(), { signal });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw(), { signal });
  }

  /** Replaces the graph. The view stays, or moves with the selected node, which is returned if it is still there. */
  show(nodes, edges, centre) {
    // The nodes with the most edges get their labels first.
    this.nodes = nodes.toSorted((one, other) => (other === centre) - (one === centre) || other.degree - one.degree);
    const byId = new Map(nodes.map((node) => [node.id, node]));
    this.edges = edges.map((edge) => ({ ...edge, from: byId.get(edge.source), to: byId.get(edge.target) }));
    const [before, now] = [this.#selected, byId.get(this.#selected?.id)];
    if (now) for (const axis of ["x", "y"]) this.view[axis] += now[axis] - before[axis];
    [this.centre, this.#selected, this.#focus] = [centre, now, null];
    this.#resize();
    return now;
  }

  onScreen({ x, y }) {
    const { view } = this;
    return [(x - view.x) * view.scale + this.width / 2, (y - view.y) * view.scale + this.height / 2];
  }

  nodeAt(x, y) {
    let [nearest, smallestGap] = [null, 8];
    for (const node of this.nodes) {
      const [left, top] = this.onScreen(node);
      const gap = Math.hypot(left - x, top - y) - this.#radius(node);
      if (gap < smallestGap && !node.isHidden) [nearest, smallestGap] = [node, gap];
    }
    return nearest;
  }

  fit() {
    const span = (axis) => this.nodes.reduce(
      ([low, high], node) => [Math.min(low, node[axis]), Math.max(high, node[axis])], [Infinity, -Infinity]);
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    const scales = [(this.width * 0.8) / (right - left + 1), (this.height - 90) / (bottom - top + 1)];
    this.#fitScale = Math.max(Math.min(...scales, 4), 0.001);
    this.view = { x: (left + right) / 2, y: (top + bottom) / 2, scale: this.#fitScale };
    this.#isMoved = false;
    this.redraw();
  }

  pan(dx, dy) {
    this.view.x -= dx / this.view.scale;
    this.view.y -= dy / this.view.scale;
    this.#isMoved = true;
    this.redraw();
  }

  /** Zooms around the screen point `x`, `y`. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const before = this.view.scale;
    this.view.scale = Math.min(Math.max(before * factor, this.#fitScale / 2), 10);
    const shift = 1 - this.view.scale / before;
    this.pan((x - this.width / 2) * shift, (y - this.height / 2) * shift);
  }

  highlight(node) {
    if (node !== this.#focus) this.redraw();
    this.#focus = node;
  }

  /** Marks a node, or none, and puts it in the middle, near enough to tell it from its neighbours. */
  select(node) {
    [this.#selected, this.#focus] = [node, null];
    if (node) {
      node.isHidden = false;
      this.view = { x: node.x, y: node.y, scale: Math.max(this.view.scale, 1) };
      this.#isMoved = true;
    }
    this.redraw();
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => ((this.#frame = 0), this.#draw()));
  }

  #resize() {
    ({ clientWidth: this.width, clientHeight: this.height } = this.canvas);
    Object.assign(this.canvas, { width: this.width * devicePixelRatio, height: this.height * devicePixelRatio });
    if (this.#isMoved) this.redraw();
    else this.fit();
  }

  #radius(node) {
    return Math.max(1.1, Math.min(3.6 + Math.sqrt(node.degree) * 1.3, 14) * Math.min(this.view.scale ** 0.7, 1.4));
  }

  #hasRing(node) {
    return node === this.centre || node === this.#selected;
  }

  #isInView(x, y) {
    return x > 0 && y > 0 && x < this.width && y < this.height;
  }

  #draw() {
    const { ctx } = this;
    const style = getComputedStyle(this.canvas);
    const { color: text, backgroundColor: background, caretColor: accent, fontFamily: font } = style;
    const theme = { text, background, accent, font };
    ctx.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    ctx.clearRect(0, 0, this.width, this.height);
    for (const node of this.nodes) {
      [node.left, node.top] = this.onScreen(node);
      node.isDrawn = !node.isHidden && this.#isInView(node.left, node.top);
    }
    const focus = this.#focus ?? this.#selected;
    const nodes = this.nodes.filter((node) => node.isDrawn);
    const edges = this.edges.filter(({ from, to }) => (from.isDrawn || to.isDrawn) && !from.isHidden && !to.isHidden);
    // In a crowded view, long edges would hide everything else. Pointing at a node still shows all of its own.
    const longest = 20 + 1e5 / nodes.length;
    const isShort = ({ from, to }) => Math.hypot(from.left - to.left, from.top - to.top) < longest;
    const shown = edges.length > CROWDED ? edges.filter(isShort) : edges;
    this.#drawEdges(shown, theme, (focus ? 0.3 : 1) * Math.max(0.1, 0.24 - shown.length / 20_000));
    this.#drawNodes(nodes, theme, focus ? 0.22 : 1);
    if (!focus) return this.#drawLabels(nodes, theme);
    const own = edges.filter(({ from, to }) => from === focus || to === focus);
    const near = [...new Set([focus, ...own.flatMap(({ from, to }) => [from, to])])].filter((node) => node.isDrawn);
    this.#drawEdges(own, theme, 0.55, true);
    this.#drawNodes(near, theme, 1);
    this.#drawLabels(near, theme);
  }

  #drawEdges(edges, theme, opacity, hasArrows = false) {
    const { ctx } = this;
    for (const { from, to, kind } of edges) {
      const supersedes = kind === "supersedes";
      ctx.strokeStyle = supersedes ? theme.accent : theme.text;
      ctx.globalAlpha = Math.min(opacity * (supersedes ? 4 : DASHES[kind].length ? 1.8 : 1), 1);
      ctx.lineWidth = supersedes || kind === "field" ? 1.8 : 1;
      ctx.setLineDash(DASHES[kind]);
      const angle = Math.atan2(from.top - to.top, from.left - to.left);
      const back = (x, y, length, turn = 0) =>
        [x + length * Math.cos(angle + turn), y + length * Math.sin(angle + turn)];
      const end = back(to.left, to.top, this.#radius(to) + 2);
      ctx.beginPath();
      ctx.moveTo(from.left, from.top);
      ctx.lineTo(...end);
      for (const turn of hasArrows || supersedes ? [0.45, -0.45] : []) {
        ctx.moveTo(...end);
        ctx.lineTo(...back(...end, 7, turn));
      }
      ctx.stroke();
    }
    ctx.setLineDash([]);
  }

  /** Draws a note as a disc, hollow if it is no longer current, and any other node as a square. */
  #drawNodes(nodes, theme, opacity) {
    const { ctx } = this;
    ctx.globalAlpha = opacity;
    ctx.lineWidth = 1.5;
    for (const node of nodes) {
      const { left, top } = node;
      const radius = this.#radius(node);
      ctx.fillStyle = node.is_current ? node.colour : theme.background;
      if (radius < TINY_RADIUS && node.is_current) {
        ctx.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
        continue;
      }
      ctx.strokeStyle = node.colour;
      ctx.beginPath();
      if (node.kind === "note") ctx.arc(left, top, radius, 0, 2 * Math.PI);
      else ctx.rect(left - radius * 0.7, top - radius * 0.7, radius * 1.4, radius * 1.4);
      ctx.fill();
      if (this.#hasRing(node)) {
        ctx.moveTo(left + radius + 4, top);
        ctx.arc(left, top, radius + 4, 0, 2 * Math.PI);
      }
      if (this.#hasRing(node) || !node.is_current) ctx.stroke();
    }
  }

  /** Draws as many labels as fit without overlapping, each below its node or else above it. */
  #drawLabels(nodes, theme) {
    const { ctx } = this;
    const placed = [];
    Object.assign(ctx, { font: `500 12px ${theme.font}`, textAlign: "center", textBaseline: "middle" });
    Object.assign(ctx, { fillStyle: theme.text, strokeStyle: theme.background, globalAlpha: 0.9 });
    Object.assign(ctx, { lineJoin: "round", lineWidth: 4 });
    for (const node of nodes.slice(0, nodes.length > CROWDED ? FORCED_LABELS : MAX_LABELS)) {
      const text = node.label.length > 28 ? `${node.label.slice(0, 27).trimEnd()}…` : node.label;
      const half = ctx.measureText(text).width / 2 + 5;
      const x = Math.min(Math.max(node.left, half), this.width - half);
      const offset = this.#radius(node) + (this.#hasRing(node) ? 15 : 11);
      const overlapsLabel = (y) =>
        placed.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 17);
      const coversNode = (y) => nodes.some((other) => Math.abs(other.left - x) < half && Math.abs(other.top - y) < 9);
      const free = [node.top + offset, node.top - offset].filter((y) => !overlapsLabel(y));
      const y = free.find((each) => !coversNode(each)) ?? (placed.length < FORCED_LABELS ? free[0] : undefined);
      if (y === undefined) continue;
      placed.push({ x, y, half });
      ctx.strokeText(text, x, y);
      ctx.fillText(text, x, y);
    }
  }
}
