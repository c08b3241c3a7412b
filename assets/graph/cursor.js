// Ties the chart of the whole sweep to the sliders: a line follows each, and dragging on the chart moves the last.

class SweepCursor {
  constructor(board) {
    Object.assign(this, { board, lines: [] });
  }

  /** The chart arrives later than the graph and is redrawn at will, so look for it now and then. */
  attach(selector) {
    this.selector = selector;
    clearInterval(this.timer);
    if (selector) this.timer = setInterval(() => this.place(), 250);
    this.place();
  }

  place() {
    const chart = this.selector && document.querySelector(`${this.selector} .js-plotly-plot`);
    const layout = chart?._fullLayout, panes = this.board.panes;
    if (!layout?.xaxis?.l2p || this.overlay?.parentElement !== chart || this.lines.length !== panes.length) {
      this.overlay?.remove();
      this.overlay = null;
    }
    if (!layout?.xaxis?.l2p) return;
    if (!this.overlay) this.cover(chart);
    panes.forEach((pane, number) => {
      const { x, threshold } = pane.step, { style } = this.lines[number], { t, h } = layout._size;
      style.display = x === null ? "none" : "";
      Object.assign(style, { left: `${layout.xaxis._offset + layout.xaxis.l2p(x) - 1}px`, top: `${t}px`, height: `${h}px` });
      const flag = this.lines[number].firstChild;
      flag.textContent = `${threshold}, ${pane.step.count}`;
      flag.style.translate = layout.xaxis.l2p(x) > layout.xaxis._length - 150 ? "calc(2px - 100%)" : "";
    });
  }

  cover(chart) {
    chart.style.position = "relative";
    this.overlay = make("div", "sweep-cursor", chart);
    this.overlay.style.cssText = "position:absolute;inset:0;pointer-events:none";
    this.lines = this.board.panes.map((_, number) => {
      const line = make("div", "", this.overlay), { ink, paper } = this.board.theme;
      line.style.cssText = `position:absolute;width:0;border-left:2px solid ${ink}`;
      make("span", "", line).style.cssText = `position:absolute;top:${-20 * (this.board.panes.length - number + 1)}px;left:-2px;padding:0 5px;
        font-size:12px;line-height:18px;white-space:nowrap;color:${paper};background:${ink};border-radius:3px`;
      return line;
    });
    chart.onpointerdown = (event) => {
      const { xaxis, _size } = chart._fullLayout, frame = chart.getBoundingClientRect();
      const [left, top] = [event.clientX - frame.left - xaxis._offset, event.clientY - frame.top - _size.t];
      if (left < 0 || top > _size.h) return;
      const { slider } = this.board.panes.at(-1), dragging = new AbortController();
      const follow = ({ clientX }) => {
        const x = xaxis.p2l(clientX - frame.left - xaxis._offset), gaps = slider.steps.map((step) => Math.abs(step.x - x));
        slider.move(gaps.indexOf(Math.min(...gaps)));
      };
      slider.stop();
      slider.held = true;
      follow(event);
      addEventListener("pointermove", follow, { signal: dragging.signal });
      addEventListener("pointerup", () => (dragging.abort(), slider.input.onpointerup()), { signal: dragging.signal });
    };
  }
}
