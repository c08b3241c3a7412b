// One graph. vis-network pans, zooms and drags; its nodes are unpainted handles under the pen's drawing.

const LARGEST_SCALE = 1.15, DIMMED = 0.16, CHANGE_MS = 2200, TOGETHER_MS = 350;

class Pane {
  constructor(board) {
    Object.assign(this, { board, changes: new Map() });
    this.element = make("section", "pane", board.row);
    const head = make("header", "", this.element);
    this.title = make("strong", "", head);
    this.note = make("span", "note", head);
    this.slider = new Slider(this.element, (from) => this.stepped(from), () => board.rested());
    const stage = make("div", "stage", this.element);
    this.surface = make("div", "surface", stage, { role: "img" });
    this.news = make("div", "news", stage);
    const tools = make("div", "tools", stage);
    const tool = (textContent, title, onclick) => make("button", "", tools, { textContent, title, onclick });
    this.tidy = tool("Reset nodes", "Put moved nodes back", () => board.send({ reset: true }));
    tool("−", "Zoom out", () => this.zoom(1 / 1.3)).ariaLabel = "Zoom out";
    tool("+", "Zoom in (or Ctrl and the wheel)", () => this.zoom(1.3)).ariaLabel = "Zoom in";
    tool("Fit", "Show the whole graph", () => board.fit());
    this.enlarge = tool("", "Use the whole screen, or leave it", () => board.toggleScreen());
    this.enlarge.hidden = !document.fullscreenEnabled;
    // The wheel scrolls the page, unless Ctrl is held or the touchpad is pinched.
    stage.addEventListener("wheel", (event) => event.ctrlKey || event.metaKey || event.stopPropagation(), true);
    this.surface.onpointermove = (event) => event.buttons || board.hover(this.hit(event.offsetX, event.offsetY));
    this.surface.onpointerleave = () => board.hover({});
  }

  get step() {
    return this.slider.steps[this.slider.at];
  }

  connect(options) {
    const { board } = this;
    this.network = new vis.Network(this.surface, {}, options);
    this.surface.firstChild.tabIndex = -1; // vis-network makes it a stop for Tab, where no key does anything
    this.network.on("afterDrawing", (context) => this.paint(context));
    this.network.on("click", ({ pointer }) => board.click(this.hit(pointer.DOM.x, pointer.DOM.y)));
    this.network.on("zoom", () => board.follow(this));
    this.network.on("dragging", async ({ nodes }) => {
      await null; // vis-network announces a movement before it makes it
      if (nodes.length) board.drag(nodes[0], this.network.getPosition(nodes[0]));
      else board.follow(this);
    });
    this.network.on("dragEnd", ({ nodes }) => {
      this.network.unselectAll();
      if (nodes.length) board.drop(nodes[0]);
    });
  }

  loadNodes({ nodes, matrix }) {
    this.network.setOptions({ interaction: { dragNodes: !matrix } });
    const handles = this.network.body.data.nodes;
    handles.remove(handles.getIds().filter((id) => id >= nodes.length));
    handles.update(nodes.map(({ box, name, text, ...handle }) => handle));
  }

  load(pane) {
    const before = this.slider.keys;
    this.name = pane.title;
    this.slider.load(pane);
    if (before !== pane.keys) this.forgetChanges();
    this.describe();
  }

  describe() {
    const { threshold, count, note } = this.step;
    this.title.textContent = [this.name, threshold].filter(Boolean).join(", ");
    this.title.parentElement.hidden = !this.name;
    this.note.textContent = [count, note].filter(Boolean).join(" · ");
    this.surface.ariaLabel = `${this.title.textContent || "Graph"}: ${count}`;
  }

  /** Remember which edges came and went, so that they stand out until the slider has been let go. */
  stepped(from) {
    const before = this.slider.steps[from].lines, { scene, data } = this.board, now = Date.now();
    const shown = (line) => data.strokes[line]?.width > 0;
    const changed = [...before.keys()].filter((edge) => shown(before[edge]) !== shown(this.step.lines[edge]));
    if (changed.length) {
      for (const [edge, { when }] of this.changes) if (now - when > TOGETHER_MS) this.changes.delete(edge);
      for (const edge of changed) {
        this.changes.set(edge, { kind: shown(before[edge]) ? "went" : "came", was: before[edge], when: now });
      }
      const told = ["came", "went"].flatMap((kind) => {
        const edges = [...this.changes].filter(([, change]) => change.kind === kind);
        const named = edges.slice(0, 2).map(([edge]) => this.board.pairText(scene.edges[edge]));
        return edges.length ? `Just ${kind}: ${named.join(", ")}${edges.length > 2 ? ` and ${edges.length - 2} more` : ""}.` : [];
      });
      this.news.textContent = told.join(" ");
      clearInterval(this.fading);
      this.fading = setInterval(() => this.slider.held || (this.forgetChanges(), this.board.repaint()), CHANGE_MS);
    }
    this.describe();
    this.board.repaint();
  }

  forgetChanges() {
    clearInterval(this.fading);
    this.changes.clear();
    this.news.textContent = "";
  }

  strokeOf(edge) {
    const { strokes, emphases } = this.board.data, change = this.changes.get(edge);
    const stroke = strokes[this.step.lines[edge]];
    if (change?.kind === "went") return { ...emphases.went, marks: strokes[change.was].marks };
    if (!stroke?.width) return null;
    let emphasis = change?.kind;
    const other = this.board.panes.find((pane) => pane !== this);
    if (other && !emphasis) {
      const theirs = strokes[other.step.lines[edge]];
      emphasis = !theirs ? "only" : String(theirs.marks) !== String(stroke.marks) ? "turned" : null;
    }
    return emphasis ? { ...stroke, colour: emphases[emphasis].colour, width: emphases[emphasis].width } : stroke;
  }

  paint(context) {
    const { scene, data, theme, hovered, selected } = this.board;
    if (!scene || !this.step) return;
    const pen = new Pen(context, data.sizes, theme), lines = [];
    const chosen = (edge) => selected.length === 2 && selected.includes(edge.from) && selected.includes(edge.to);
    pen.backdrop(scene);
    scene.edges.forEach((edge, number) => {
      const stroke = this.strokeOf(number);
      if (edge.cell) pen.cell(edge.cell, stroke);
      if (edge.cell && (chosen(edge) || hovered.edge === edge)) pen.ring(edge.cell);
      else if (stroke && (chosen(edge) || hovered.edge === edge)) pen.glow(edge.curve);
      if (stroke) lines.push([edge, stroke]);
    });
    for (const [edge, stroke] of lines.sort((a, b) => a[1].width - b[1].width)) {
      context.globalAlpha = [undefined, edge.from, edge.to].includes(hovered.node) ? 1 : DIMMED;
      pen.line(edge.curve, stroke);
    }
    context.globalAlpha = 1;
    for (const { id, box } of scene.nodes) {
      if (!this.step.nodes[id]) continue;
      if (selected.includes(id) || id === hovered.edge?.from || id === hovered.edge?.to) pen.ring(box);
      pen.node(box, data.nodeStyles[this.step.nodes[id]], scene.matrix);
    }
    this.element.dataset.lines = this.step.lines.filter((line) => data.strokes[line]?.width).length;
    this.element.dataset.changes = this.changes.size;
  }

  /** The node, or else the nearest edge or the cell, under a point of the canvas. */
  hit(left, top) {
    const { x, y } = this.network.DOMtoCanvas({ x: left, y: top }), { scene, data } = this.board;
    const holds = (box) => 2 * Math.abs(box.x - x) <= box.width + 2 && 2 * Math.abs(box.y - y) <= box.height + 2;
    const node = scene.nodes.find(({ id, box }) => this.step.nodes[id] && holds(box));
    if (node) return { node: node.id };
    if (scene.matrix) return { edge: scene.edges.find((edge) => holds(edge.cell)) };
    let nearest = 8 / this.network.getScale(), found;
    scene.edges.forEach((edge, number) => {
      if (!data.strokes[this.step.lines[number]]?.width) return;
      const [start, , , end] = edge.curve, samples = 8 + Math.hypot(end[0] - start[0], end[1] - start[1]) / 5;
      for (let i = 0; i <= samples; i++) {
        const [px, py] = pointOn(edge.curve, i / samples), distance = Math.hypot(px - x, py - y);
        if (distance < nearest) [nearest, found] = [distance, edge];
      }
    });
    return { edge: found };
  }

  zoom(factor) {
    this.network.moveTo({ scale: this.network.getScale() * factor });
    this.board.follow(this);
  }

  fit([left, top, right, bottom], tallest) {
    const width = this.surface.clientWidth, spare = 22; // room for the buttons
    if (!width) return;
    this.enlarge.textContent = this.board.fillsScreen ? "Leave full screen" : "Full screen";
    const scale = Math.min(LARGEST_SCALE * (this.board.fillsScreen ? 1.5 : 1), width / (right - left), (tallest - spare) / (bottom - top));
    const height = Math.max(this.board.data.shortest, Math.ceil(scale * (bottom - top)) + spare);
    this.surface.style.height = `${height}px`;
    this.network.setSize("100%", "100%");
    this.network.moveTo({ position: { x: (left + right) / 2, y: (top + bottom + spare / scale) / 2 }, scale });
  }

  close() {
    this.slider.stop();
    this.forgetChanges();
    this.network.destroy();
    this.element.remove();
  }
}
