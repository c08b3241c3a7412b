// The component: one or two panes that share nodes, pan and zoom, and their legend.
// The files of this folder are joined into one module by pages/common/graph_view.py.

const LEGIBLE_SCALE = 0.75;

class Board {
  constructor(parent) {
    Object.assign(this, { panes: [], selected: [], hovered: {} });
    this.element = Object.assign(make("div", "board", parent), { board: this });
    this.row = make("div", "panes", this.element);
    this.legend = make("div", "legend", this.element);
    this.cursor = new SweepCursor(this);
    this.resizes = new ResizeObserver(() => this.width !== this.row.clientWidth && this.fit());
    this.resizes.observe(this.row);
    this.element.onfullscreenchange = () => this.fit();
  }

  get fillsScreen() {
    return this.element.matches(":fullscreen");
  }

  toggleScreen() {
    return this.fillsScreen ? document.exitFullscreen() : this.element.requestFullscreen();
  }

  load(data, send) {
    if (data.made < this.data?.made) return;
    const fresh = data.scene.version !== this.data?.scene.version || data.panes.length !== this.panes.length;
    const reshaped = data.scene.version !== this.data?.scene.version && !this.dropped;
    if (String(data.selected) !== String(this.data?.selected) && data.selected) this.selected = data.selected;
    Object.assign(this, { data, send, theme: themeOf(this.element, data.lighter) });
    const recount = data.panes.length !== this.panes.length;
    if (recount) {
      // Every pane must have its final width before any network measures it.
      for (const pane of this.panes) pane.close();
      this.panes = data.panes.map(() => new Pane(this));
      for (const pane of this.panes) pane.connect(data.scene.options);
    }
    if (fresh) Object.assign(this, { scene: structuredClone(data.scene), hovered: {}, dropped: false });
    this.panes.forEach((pane, number) => {
      if (fresh) pane.loadNodes(this.scene), pane.forgetChanges();
      pane.load(data.panes[number]);
      pane.tidy.hidden = !data.moved || this.scene.matrix;
    });
    this.drawLegend();
    if (recount || (reshaped && (!this.roamed || data.scene.shape !== this.shape))) this.fit();
    this.shape = data.scene.shape;
    this.draw();
    this.cursor.attach(data.linked);
  }

  fit() {
    if (!this.scene) return;
    Object.assign(this, { width: this.row.clientWidth, roamed: false });
    const [, top, , bottom] = this.scene.bounds, [pane] = this.panes;
    const screenful = innerHeight - (pane.element.offsetHeight - pane.surface.offsetHeight) - this.legend.offsetHeight - 24;
    // A large graph may take more than its usual height, to keep its labels legible.
    const usual = Math.max(this.data.height ?? Math.max(500, innerHeight - 400), Math.min(LEGIBLE_SCALE * (bottom - top), screenful));
    const tallest = this.fillsScreen ? screenful : usual;
    for (const pane of this.panes) pane.fit(this.scene.bounds, tallest);
    this.draw();
  }

  follow(leader) {
    this.roamed = true;
    const view = { position: leader.network.getViewPosition(), scale: leader.network.getScale() };
    for (const pane of this.panes) if (pane !== leader) pane.network.moveTo(view);
  }

  repaint() {
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.frame = null;
    for (const pane of this.panes) pane.network.body.emitter.emit("_redraw"); // `redraw` would also resize
    this.cursor.place();
  }

  drawLegend() {
    const signature = JSON.stringify([this.data.legend, this.theme]);
    if (signature === this.legendSignature) return;
    this.legendSignature = signature;
    this.legend.replaceChildren();
    for (const [text, sample] of this.data.legend) {
      const entry = make("span", "", this.legend);
      const context = make("canvas", "", entry, { width: 108, height: 60 }).getContext("2d");
      const pen = new Pen(context, this.data.sizes, this.theme);
      context.scale(3, 3);
      if (sample.marks) pen.line([1, 12, 24, 35].map((x) => [x, 10]), sample);
      else pen.swatch({ x: 18, y: 10, width: 34, height: 17 }, sample);
      entry.append(text);
    }
  }

  pairText({ from, to }) {
    return [from, to].map((id) => this.scene.nodes[id].text).join(" – ");
  }

  hover(found) {
    if (found.node === this.hovered.node && found.edge === this.hovered.edge) return;
    this.hovered = found;
    for (const { surface } of this.panes) {
      surface.style.cursor = found.edge || found.node !== undefined ? "pointer" : "";
      surface.title = found.edge ? this.pairText(found.edge) : (this.scene.nodes[found.node]?.text ?? "");
    }
    this.repaint();
  }

  /** Two nodes in turn make a pair. Pairing here means that quick clicks cannot be lost on the way. */
  click({ node, edge }) {
    const name = (id) => this.scene.nodes[id].name, [first, second] = this.selected;
    if (edge) {
      this.selected = [edge.from, edge.to];
      this.send({ edge: this.selected.map(name) });
    } else if (node === undefined || (node === first && second === undefined)) {
      this.selected = [];
      this.send({ blank: true });
    } else if (this.data.pairs && first !== undefined && second === undefined) {
      this.selected = [first, node];
      this.send({ node: name(node), pair: this.selected.map(name) });
    } else {
      this.selected = [node];
      this.send({ node: name(node) });
    }
    this.repaint();
  }

  /** Edges stretch with the node; the server routes them afresh when it is dropped. */
  drag(id, { x, y }) {
    const { box } = this.scene.nodes[id], dx = x - box.x, dy = y - box.y;
    Object.assign(box, { x, y });
    for (const edge of this.scene.edges) {
      if (edge.from !== id && edge.to !== id) continue;
      edge.curve = edge.curve.map(([px, py], i) => {
        const share = edge.to === id ? i / 3 : 1 - i / 3;
        return [px + dx * share, py + dy * share];
      });
    }
    this.repaint();
  }

  drop(id) {
    const { name, box } = this.scene.nodes[id];
    this.dropped = true;
    this.send({ move: [name, Math.round(box.x), Math.round(box.y)] });
  }

  rested() {
    this.send({ steps: this.panes.map(({ slider }) => [slider.keys, slider.at]) });
  }

  close() {
    this.resizes.disconnect();
    this.cursor.attach(null);
    cancelAnimationFrame(this.frame);
    for (const pane of this.panes.splice(0)) pane.close();
    this.element.remove();
  }
}

export default async function ({ data, parentElement, setTriggerValue }) {
  if (!globalThis.vis?.Network) await new Promise((ready) => addEventListener("equidag-vis", ready, { once: true }));
  const board = parentElement.querySelector(".board")?.board ?? new Board(parentElement);
  board.load(data, (event) => setTriggerValue("event", event));
  return () => board.element.isConnected || board.close();
}
