// Draws a scene on a canvas. engine/equidag/output/pen.py is its twin for exported figures.

const ARROW = 1, CIRCLE = 2;
const FONT = 'Arial, "Liberation Sans", Helvetica, sans-serif';

class Pen {
  /** `sizes` holds the constants that the figure uses too; `theme` has the page's ink and paper. */
  constructor(context, sizes, theme) {
    Object.assign(this, { context, sizes, theme });
  }

  backdrop({ bands, baseline }) {
    const { slate, note } = this.sizes;
    for (const band of bands) {
      this.box(band, slate, this.theme.dark ? 0.12 : 0.07);
      this.text(band.x, band.y - band.height / 2 + 14, band.lines[0], note, this.theme.lift(slate));
    }
    if (baseline) {
      this.box(baseline, slate, 0.07, slate);
      this.label(baseline, note, this.theme.ink);
    }
  }

  cell(box, stroke) {
    this.box(box, stroke?.colour, stroke ? 0.22 : 0, `${this.sizes.slate}40`, 3, 0.7);
  }

  node(box, style, inRow) {
    this.box(box, style.colour, style.tint, style.colour, this.sizes.corner, 1.3, style.dashed);
    this.label(box, this.sizes.font, style.tint === 1 ? "white" : this.theme.ink);
    if (!style.badge) return;
    const width = 9 + 6.5 * style.badge.length, right = box.x + box.width / 2;
    const [x, y] = inRow ? [right + width / 2 - 5, box.y] : [right - width / 2 - 3, box.y - box.height / 2];
    this.box({ x, y, width, height: 13 }, null, 0, style.colour, 6.5, 1);
    this.text(x, y, style.badge, this.sizes.badge, this.theme.ink, "bold");
  }

  swatch(box, style) {
    this.box(box, style.colour, style.tint, style.colour, 4, 1.3, style.dashed);
    this.text(box.x, box.y, style.badge, this.sizes.badge, this.theme.ink, "bold");
  }

  /** A ring round a node, or a glow under an edge, for what is selected. */
  ring(box) {
    const { context } = this;
    context.beginPath();
    context.roundRect(box.x - box.width / 2 - 4, box.y - box.height / 2 - 4, box.width + 8, box.height + 8, 10);
    Object.assign(context, { strokeStyle: this.theme.accent, lineWidth: 2.5 }).stroke();
  }

  glow(curve) {
    this.line(curve, { marks: [0, 0], colour: `${this.sizes.glow}90`, width: 10, dash: [] });
  }

  line(curve, stroke) {
    const { context, sizes } = this, points = [...curve], size = 0.8 + stroke.width / 6;
    const colour = this.theme.lift(stroke.colour);
    Object.assign(context, { strokeStyle: colour, lineWidth: stroke.width });
    for (const [end, inner, mark] of [[0, 1, stroke.marks[0]], [3, 2, stroke.marks[1]]]) {
      if (!mark) continue;
      const [x, y] = curve[end], length = Math.hypot(curve[inner][0] - x, curve[inner][1] - y) || 1;
      const dx = (curve[inner][0] - x) / length, dy = (curve[inner][1] - y) / length;
      const at = (back, side = 0) => [x + dx * back - dy * side, y + dy * back + dx * side];
      context.beginPath();
      if (mark === ARROW) {
        const base = sizes.headLength * size, wing = (sizes.headWidth * size) / 2;
        for (const corner of [at(0), at(base, wing), at(base, -wing)]) context.lineTo(...corner);
        Object.assign(context, { fillStyle: colour }).fill();
        points[end] = at(base - 1);
      } else if (mark === CIRCLE) {
        context.arc(...at(sizes.circle), sizes.circle, 0, 2 * Math.PI);
        Object.assign(context, { fillStyle: this.theme.paper }).fill();
        context.stroke();
        points[end] = at(2 * sizes.circle);
      }
    }
    context.beginPath();
    context.moveTo(...points[0]);
    context.bezierCurveTo(...points[1], ...points[2], ...points[3]);
    context.setLineDash(stroke.dash);
    context.stroke();
    context.setLineDash([]);
  }

  box({ x, y, width, height }, colour, tint, border, corner = this.sizes.corner, line = 1.3, dashed = false) {
    const { context } = this, alpha = context.globalAlpha;
    context.beginPath();
    context.roundRect(x - width / 2, y - height / 2, width, height, corner);
    if (border) Object.assign(context, { fillStyle: this.theme.paper }).fill();
    if (tint) Object.assign(context, { fillStyle: colour, globalAlpha: alpha * tint }).fill();
    context.globalAlpha = alpha;
    if (!border) return;
    context.setLineDash(dashed ? [4, 3] : []);
    Object.assign(context, { strokeStyle: this.theme.lift(border), lineWidth: line }).stroke();
    context.setLineDash([]);
  }

  label({ x, y, lines }, size, colour) {
    const pitch = (this.sizes.lineHeight * size) / this.sizes.font;
    lines.forEach((line, number) => this.text(x, y + (number - (lines.length - 1) / 2) * pitch, line, size, colour));
  }

  text(x, y, text, size, colour, weight = "") {
    const font = `${weight} ${size}px ${FONT}`;
    if (font !== this.font) this.context.font = this.font = font;
    Object.assign(this.context, { fillStyle: colour, textAlign: "center", textBaseline: "alphabetic" });
    this.context.fillText(text, x, y + 0.35 * size);
  }
}

/** The page's colours. On a dark page, the darker lines are lifted so that they can be seen. */
function themeOf(element, lighter) {
  const style = getComputedStyle(element), read = (name) => style.getPropertyValue(`--st-${name}-color`).trim();
  const dark = style.color.match(/[\d.]+/g)[1] > 128;
  const lift = (colour) => (dark && lighter[colour]) || colour;
  return { ink: style.color, paper: read("background"), accent: read("primary"), dark, lift };
}

function pointOn([a, b, c, d], t) {
  const s = 1 - t, mix = (i) => s ** 3 * a[i] + 3 * s * t * (s * b[i] + t * c[i]) + t ** 3 * d[i];
  return [mix(0), mix(1)];
}

function make(tag, className, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }, properties));
}
