// Drawing nodes and edges on a canvas. The server has placed them, so only the view ever moves.

const DASHES = { link: [], field: [], cites: [2, 3], scoped_to: [6, 4], supersedes: [] };
const MOST_LABELS = 70;
// These are written even over other nodes.
const FIRST_LABELS = 10;
const CROWD = 1500;
// Below this radius a square looks the same as a disc, and is far quicker to draw.
const SPECK = 1.3;

export class Chart {
  view = { x: 0, y: 0, scale: 1 };
  width = 0;
  height = 0;
  #focus = null;
  #frame = 0;
  #fitted = 1;
  #isMoved = false;

  constructor(canvas, nodes, edges, centre, signal) {
    Object.assign(this, { canvas, centre, pen: canvas.getContext("2d") });
    // Labels go to the best connected first.
    this.nodes = nodes.toSorted((one, other) => (other === centre) - (one === centre) || other.degree - one.degree);
    const byId = new Map(nodes.map((node) => [node.id, node]));
    this.edges = edges.map((edge) => ({ ...edge, from: byId.get(edge.source), to: byId.get(edge.target) }));
    const sizes = new ResizeObserver(() => this.#resize());
    sizes.observe(canvas);
    signal.addEventListener("abort", () => sizes.disconnect());
    addEventListener("themechange", () => this.redraw(), { signal });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw(), { signal });
  }

  onScreen({ x, y }) {
    const { view } = this;
    return [(x - view.x) * view.scale + this.width / 2, (y - view.y) * view.scale + this.height / 2];
  }

  nodeAt(x, y) {
    let [nearest, least] = [null, 8];
    for (const node of this.nodes) {
      const [across, down] = this.onScreen(node);
      const gap = Math.hypot(across - x, down - y) - this.#radius(node);
      if (gap < least && !node.isHidden) [nearest, least] = [node, gap];
    }
    return nearest;
  }

  fit() {
    const span = (axis) => this.nodes.reduce(
      ([low, high], node) => [Math.min(low, node[axis]), Math.max(high, node[axis])], [Infinity, -Infinity]);
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    const room = [(this.width * 0.8) / (right - left + 1), (this.height - 90) / (bottom - top + 1)];
    this.#fitted = Math.max(Math.min(...room, 4), 0.001);
    this.view = { x: (left + right) / 2, y: (top + bottom) / 2, scale: this.#fitted };
    this.#isMoved = false;
    this.redraw();
  }

  pan(across, down) {
    this.view.x -= across / this.view.scale;
    this.view.y -= down / this.view.scale;
    this.#isMoved = true;
    this.redraw();
  }

  /** The point at `x`, `y` stays where it is. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const before = this.view.scale;
    this.view.scale = Math.min(Math.max(before * factor, this.#fitted / 2), 10);
    const shift = 1 - this.view.scale / before;
    this.pan((x - this.width / 2) * shift, (y - this.height / 2) * shift);
  }

  highlight(node) {
    if (node !== this.#focus) this.redraw();
    this.#focus = node;
  }

  reveal(node) {
    const [x, y] = this.onScreen(node);
    if (!this.#isInView(x, y)) this.pan(this.width / 2 - x, this.height / 2 - y);
    this.highlight(node);
  }

  /** Gives whether these nodes are now shown. */
  toggle(nodes) {
    for (const node of nodes) node.isHidden = !node.isHidden;
    this.redraw();
    return !nodes[0].isHidden;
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

  #isInView(x, y) {
    return x > 0 && y > 0 && x < this.width && y < this.height;
  }

  #draw() {
    const { pen } = this;
    const style = getComputedStyle(this.canvas);
    const inks = { text: style.color, paper: style.backgroundColor, accent: style.caretColor, font: style.fontFamily };
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    for (const node of this.nodes) {
      [node.left, node.top] = this.onScreen(node);
      node.isDrawn = !node.isHidden && this.#isInView(node.left, node.top);
    }
    const focus = this.#focus;
    const nodes = this.nodes.filter((node) => node.isDrawn);
    const edges = this.edges.filter(({ from, to }) => (from.isDrawn || to.isDrawn) && !from.isHidden && !to.isHidden);
    // In a crowd, long edges would hide everything else. Pointing at a node still shows all of its own.
    const longest = 20 + 1e5 / nodes.length;
    const isShort = ({ from, to }) => Math.hypot(from.left - to.left, from.top - to.top) < longest;
    const shown = edges.length > CROWD ? edges.filter(isShort) : edges;
    this.#drawEdges(shown, inks, (focus ? 0.3 : 1) * Math.max(0.1, 0.24 - shown.length / 20_000));
    this.#drawNodes(nodes, inks, focus ? 0.22 : 1);
    if (!focus) return this.#drawLabels(nodes, inks);
    const own = edges.filter(({ from, to }) => from === focus || to === focus);
    const near = [...new Set([focus, ...own.flatMap(({ from, to }) => [from, to])])].filter((node) => node.isDrawn);
    this.#drawEdges(own, inks, 0.55, true);
    this.#drawNodes(near, inks, 1);
    this.#drawLabels(near, inks);
  }

  #drawEdges(edges, inks, strength, hasArrows = false) {
    const { pen } = this;
    for (const { from, to, kind } of edges) {
      const supersedes = kind === "supersedes";
      pen.strokeStyle = supersedes ? inks.accent : inks.text;
      pen.globalAlpha = Math.min(strength * (supersedes ? 4 : DASHES[kind].length ? 1.8 : 1), 1);
      pen.lineWidth = supersedes || kind === "field" ? 1.8 : 1;
      pen.setLineDash(DASHES[kind]);
      const angle = Math.atan2(from.top - to.top, from.left - to.left);
      const back = (x, y, length, turn = 0) =>
        [x + length * Math.cos(angle + turn), y + length * Math.sin(angle + turn)];
      const end = back(to.left, to.top, this.#radius(to) + 2);
      pen.beginPath();
      pen.moveTo(from.left, from.top);
      pen.lineTo(...end);
      for (const turn of hasArrows || supersedes ? [0.45, -0.45] : []) {
        pen.moveTo(...end);
        pen.lineTo(...back(...end, 7, turn));
      }
      pen.stroke();
    }
    pen.setLineDash([]);
  }

  /** A note is a disc, and hollow once it has ended. Anything else is a square. */
  #drawNodes(nodes, inks, strength) {
    const { pen } = this;
    pen.globalAlpha = strength;
    pen.lineWidth = 1.5;
    for (const node of nodes) {
      const { left, top } = node;
      const radius = this.#radius(node);
      pen.fillStyle = node.is_current ? node.colour : inks.paper;
      if (radius < SPECK && node.is_current) {
        pen.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
        continue;
      }
      pen.strokeStyle = node.colour;
      pen.beginPath();
      if (node.kind === "note") pen.arc(left, top, radius, 0, 2 * Math.PI);
      else pen.rect(left - radius * 0.7, top - radius * 0.7, radius * 1.4, radius * 1.4);
      pen.fill();
      if (node === this.centre) {
        pen.moveTo(left + radius + 4, top);
        pen.arc(left, top, radius + 4, 0, 2 * Math.PI);
      }
      if (node === this.centre || !node.is_current) pen.stroke();
    }
  }

  /** As many as fit without touching, each below its node or else above it. */
  #drawLabels(nodes, inks) {
    const { pen } = this;
    const taken = [];
    Object.assign(pen, { font: `500 12px ${inks.font}`, textAlign: "center", textBaseline: "middle" });
    Object.assign(pen, { fillStyle: inks.text, strokeStyle: inks.paper, globalAlpha: 0.9 });
    Object.assign(pen, { lineJoin: "round", lineWidth: 4 });
    for (const node of nodes.slice(0, nodes.length > CROWD ? FIRST_LABELS : MOST_LABELS)) {
      const text = node.label.length > 28 ? `${node.label.slice(0, 27).trimEnd()}…` : node.label;
      const half = pen.measureText(text).width / 2 + 5;
      const x = Math.min(Math.max(node.left, half), this.width - half);
      const reach = this.#radius(node) + (node === this.centre ? 15 : 11);
      const touches = (y) => taken.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 17);
      const covers = (y) => nodes.some((other) => Math.abs(other.left - x) < half && Math.abs(other.top - y) < 9);
      const free = [node.top + reach, node.top - reach].filter((y) => !touches(y));
      const y = free.find((each) => !covers(each)) ?? (taken.length < FIRST_LABELS ? free[0] : undefined);
      if (y === undefined) continue;
      taken.push({ x, y, half });
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    }
  }
}
