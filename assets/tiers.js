// The tier board. Variables move by dragging, by clicking them and then a place, or by the arrow keys.
// A move shows at once; the server's answer, which may refuse it, has the last word.

const FILTER_FROM = 20; // unplaced variables

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children); // strings become text, never markup
  return node;
}

class Board {
  constructor(parent) {
    this.parent = parent;
    this.selected = new Set();
    this.sent = 0;
    this.filter = element("input", { type: "search", placeholder: "Find a variable", oninput: () => this.applyFilter() });
    this.filter.onclick = (event) => event.stopPropagation();
    this.filter.ariaLabel = "Find a variable";
    this.root = element("div", { className: "board" });
    this.said = element("div", { className: "said", role: "status" });
    parent.append(this.root, this.said);
  }

  receive(data, send) {
    this.send = send;
    if (data.answered < this.sent) return; // a later move is on its way
    const text = JSON.stringify(data);
    if (text === this.received) return;
    this.received = text;
    this.sent = data.answered;
    this.labels = new Map(data.labels);
    this.roles = new Map(data.roles);
    this.places = [data.baseline, ...data.tiers];
    this.tidy();
    this.draw();
  }

  // Place 0 is the baseline, and may be empty. Variables that are switched off keep their place, unseen.
  tidy() {
    this.places = this.places.filter((names, at) => at === 0 || names.some((name) => this.labels.has(name)));
  }

  placeOf(name) {
    return this.places.findIndex((names) => names.includes(name));
  }

  // To place `at` (−1 is none), or with `fresh`, to a new tier just before it.
  move(names, at, fresh = false) {
    if (!names.length) return;
    const moving = new Set(names);
    this.places = this.places.map((place) => place.filter((name) => !moving.has(name)));
    if (fresh) this.places.splice(at, 0, names);
    else this.places[at]?.push(...names);
    this.tidy();
    this.selected.clear();
    this.draw();
    this.said.textContent = `${names.map((name) => this.labels.get(name)).join(", ")}: ${this.title(this.placeOf(names[0]))}`;
    this.send({ number: ++this.sent, baseline: this.places[0], tiers: this.places.slice(1) });
  }

  title(at) {
    return at < 0 ? "Not placed" : at === 0 ? "Baseline" : `Tier ${at}`;
  }

  draw() {
    const focused = this.parent.activeElement?.dataset.name;
    const placed = new Set(this.places.flat());
    const unplaced = [...this.labels.keys()].filter((name) => !placed.has(name));
    const row = element("div", { className: "row" });
    const scrolled = this.root.querySelector(".row")?.scrollLeft ?? 0;
    this.chips = new Map();
    this.filter.hidden = unplaced.length < FILTER_FROM;
    const tray = this.zone(unplaced, -1);
    this.places.forEach((names, at) => row.append(this.zone(names.filter((name) => this.labels.has(name)), at), this.gap(at + 1)));
    this.root.replaceChildren(tray, row);
    row.scrollLeft = scrolled;
    this.applyFilter();
    this.showSelection();
    this.chips.get(focused)?.focus();
  }

  zone(names, at) {
    const chips = element("div", { className: "chips" }, ...names.map((name) => this.chip(name)));
    const header = element("header", {}, element("b", {}, this.title(at)));
    if (at < 0) header.append(element("small", {}, names.length ? "These may come at any time." : "Every variable is placed. Drop one here if its time is unknown."), this.filter);
    if (names.length > 1) {
      const all = element("button", { className: "all", ariaLabel: `Select all in ${this.title(at)}` }, "Select all");
      all.onclick = (event) => {
        event.stopPropagation();
        names.filter((name) => !this.chips.get(name).hidden).forEach((name) => this.selected.add(name));
        this.showSelection();
      };
      header.append(all);
    }
    header.append(element("button", { className: "here", ariaLabel: `Move to ${this.title(at)}` }, "Move here"));
    const zone = element("section", { className: `zone ${["tray", "baseline"][at + 1] ?? "tier"}`, ariaLabel: this.title(at) }, header);
    if (names.length) zone.append(chips);
    if (at === 0) zone.append(element("small", {}, "Always adjusted for, and not searched."));
    return this.target(zone, at, false);
  }

  gap(at) {
    const last = at === this.places.length;
    const invitation = at === 1 ? "Drop the earliest variables here, to start the first tier" : "+ New tier";
    const faces = (last ? [invitation, invitation] : ["→", "+"]).map((text) => element("span", {}, text));
    const gap = element("button", { className: "gap", title: "Drop a variable here to start a new tier" }, ...faces);
    gap.ariaLabel = last ? "New last tier" : `New tier before tier ${at}`;
    return this.target(gap, at, true);
  }

  target(node, at, fresh) {
    node.onclick = () => this.move([...this.selected], at, fresh);
    node.ondragover = (event) => {
      if (!this.dragged) return;
      event.preventDefault();
      node.classList.add("over");
    };
    node.ondragleave = () => node.classList.remove("over");
    node.ondrop = (event) => {
      event.preventDefault();
      const names = this.dragged;
      this.dragged = null;
      this.move(names, at, fresh);
    };
    return node;
  }

  chip(name) {
    const chip = element("div", { className: "chip", role: "button", tabIndex: 0, draggable: true, title: name }, this.labels.get(name));
    const group = () => [...new Set([...(this.selected.has(name) ? this.selected : []), name])];
    chip.dataset.name = name;
    if (this.roles.has(name)) chip.dataset.role = this.roles.get(name);
    chip.onclick = (event) => {
      event.stopPropagation();
      if (!this.selected.delete(name)) this.selected.add(name);
      this.showSelection();
    };
    chip.ondragstart = (event) => {
      event.dataTransfer.setData("text/plain", "");
      this.dragged = group();
      setTimeout(() => this.showSelection()); // Chromium ends a drag whose page changes as it starts
    };
    chip.ondragend = () => {
      this.dragged = null;
      this.showSelection();
    };
    chip.onkeydown = (event) => {
      const at = this.placeOf(name), end = this.places.length;
      const right = () => (at < 0 ? this.move(group(), 1, end === 1) : this.move(group(), at + 1, event.shiftKey || at + 1 === end));
      const left = () => (event.shiftKey && at > 0 ? this.move(group(), at, true) : this.move(group(), at < 0 ? 0 : at - 1));
      const action = {
        ArrowRight: right,
        ArrowLeft: left,
        ArrowUp: () => chip.previousElementSibling?.focus(),
        ArrowDown: () => chip.nextElementSibling?.focus(),
        Delete: () => this.move(group(), -1),
        Backspace: () => this.move(group(), -1),
        Enter: () => chip.click(),
        " ": () => chip.click(),
        Escape: () => (this.selected.clear(), this.showSelection()),
      }[event.key];
      if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      action();
    };
    this.chips.set(name, chip);
    return chip;
  }

  showSelection() {
    this.chips.forEach((chip, name) => (chip.ariaPressed = this.selected.has(name)));
    this.root.classList.toggle("moving", this.selected.size > 0 || Boolean(this.dragged));
  }

  applyFilter() {
    const wanted = this.filter.hidden ? "" : this.filter.value.toLowerCase();
    for (const chip of this.root.querySelectorAll(".tray .chip")) {
      chip.hidden = !`${chip.textContent} ${chip.dataset.name}`.toLowerCase().includes(wanted);
    }
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  parentElement.board ??= new Board(parentElement);
  parentElement.board.receive(data, (move) => setTriggerValue("move", move));
}
