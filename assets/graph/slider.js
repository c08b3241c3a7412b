// A slider over graphs that are already in the browser. The server hears of it only when it comes to rest.

const PLAY_STEP_MS = 420, KEY_REST_MS = 350;

class Slider {
  constructor(parent, onMove, onRest) {
    Object.assign(this, { onMove, onRest, at: 0, steps: [], awaitedUntil: 0 });
    this.element = make("div", "slider", parent);
    this.play = make("button", "play", this.element, { onclick: () => this.togglePlay() });
    const track = make("div", "track", this.element);
    this.profile = make("canvas", "profile", track, { width: 600, height: 48 });
    this.input = make("input", "", track, { type: "range", min: 0, step: 1 });
    this.ends = make("div", "ends", track);
    this.input.oninput = () => {
      this.stop();
      this.move(Number(this.input.value));
    };
    this.input.onpointerdown = () => (this.held = true);
    this.input.onpointerup = this.input.onpointercancel = () => {
      this.held = false;
      this.rest(0);
    };
    this.input.onchange = () => this.rest(KEY_REST_MS);
    this.stop();
  }

  /** An answer to an older position must not pull the handle back while the user is moving it. */
  load({ steps, at, name, ends, pending, keys }) {
    const same = keys === this.keys, busy = this.held || this.playing || this.resting;
    if (!same) this.stop();
    const answered = at === this.sent || Date.now() > this.awaitedUntil;
    if (!same || answered) this.awaitedUntil = 0;
    if (!same || (answered && !busy)) this.at = this.sent = at;
    Object.assign(this, { steps, keys });
    this.element.hidden = !ends;
    this.input.disabled = this.play.disabled = steps.length < 2;
    Object.assign(this.input, { max: steps.length - 1, ariaLabel: name });
    this.ends.replaceChildren();
    for (const text of pending ? [pending] : (ends ?? [])) make("span", "", this.ends, { textContent: text });
    this.drawProfile();
    this.show();
  }

  move(at) {
    if (at === this.at) return;
    const from = this.at;
    this.at = at;
    this.show();
    this.onMove(from);
  }

  rest(delay) {
    clearTimeout(this.resting);
    this.resting = setTimeout(() => {
      this.resting = null;
      if (this.held || this.at === this.sent) return;
      Object.assign(this, { sent: this.at, awaitedUntil: Date.now() + 4000 });
      this.onRest();
    }, delay);
  }

  show() {
    this.input.value = this.at;
    this.input.ariaValueText = `${this.steps[this.at].threshold}, ${this.steps[this.at].count}`;
  }

  /** Plays from change to change, since most steps leave the graph as it was. */
  togglePlay() {
    if (this.playing) return this.stop(), this.rest(0);
    const last = this.steps.length - 1;
    if (this.at === last) this.move(0);
    this.playing = setInterval(() => {
      const now = String(this.steps[this.at].lines);
      const next = this.steps.findIndex((step, at) => at > this.at && String(step.lines) !== now);
      this.move(next < 0 ? last : next);
      if (this.at === last) this.togglePlay();
    }, PLAY_STEP_MS);
    this.labelButton();
  }

  stop() {
    clearInterval(this.playing);
    this.playing = null;
    this.labelButton();
  }

  labelButton() {
    this.play.classList.toggle("playing", Boolean(this.playing));
    this.play.title = this.play.ariaLabel = this.playing ? "Pause" : "Play the sweep";
  }

  /** The number of edges at each step, standing on the track. */
  drawProfile() {
    const context = this.profile.getContext("2d"), { width, height } = this.profile;
    // The first steps can have nearly every pair, and would flatten the rest.
    const most = Math.max(1, ...this.steps.slice(this.steps.length / 20).map((step) => step.edges));
    const pitch = width / (this.steps.length - 1);
    context.clearRect(0, 0, width, height);
    if (this.steps.length < 2) return;
    context.beginPath();
    this.steps.forEach((step, at) => context.rect((at - 0.5) * pitch, height, pitch, (-height * step.edges) / most));
    Object.assign(context, { fillStyle: "#7f8a9940" }).fill();
  }
}
