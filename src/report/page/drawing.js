// Elements, scales and axes. Text only ever enters the page as text nodes.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const element = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const linear = (low, high, from, to) => (value) =>
  from + ((value - low) / (high - low || 1)) * (to - from);

// What is below `low`, such as zero, stands at the low end.
function logarithmic(low, high, from, to) {
  const scale = linear(Math.log(low), Math.log(high), from, to);
  return (value) => scale(Math.log(Math.min(Math.max(value, low), high)));
}

// About `count` round numbers that cover the range.
function roundTicks(low, high, count) {
  const rough = (high - low || 1) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const ticks = [];
  const last = Math.max(Math.ceil(high / step - 1e-9), Math.floor(low / step) + 1);
  for (let index = Math.floor(low / step); index <= last; ++index) {
    ticks.push(Number((index * step).toPrecision(12)));
  }
  return ticks;
}

const ROUND_DURATIONS = [
  ...[0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30],
  ...[1, 3, 10, 30, 60, 180, 480].map((minutes) => minutes * 60),
  ...[1, 3, 10, 30, 100, 365, 3650, 36500].map((days) => days * 86400),
];

// Those of the values that stand at least `room` apart.
function spaced(values, scale, room) {
  const kept = [];
  for (const value of values) {
    if (!kept.length || Math.abs(scale(value) - scale(kept.at(-1))) >= room) kept.push(value);
  }
  return kept;
}

const durationTicks = (low, high) => ROUND_DURATIONS.filter((tick) => tick >= low && tick <= high);

// A drawing with margins for its axes. One unit is one pixel, so text keeps its size on a phone.
class Plot {
  constructor(width, height, description, top = 12) {
    Object.assign(this, { left: 52, right: width - 10, top, bottom: height - 24 });
    const viewBox = `0 0 ${width} ${height}`;
    this.svg = shape("svg", { viewBox, role: "img", "aria-label": description });
  }

  add(tag, attributes, ...children) {
    return this.svg.appendChild(shape(tag, attributes, ...children));
  }

  text(x, y, words, anchor = "middle", style = "") {
    return this.add("text", { x, y, "text-anchor": anchor, class: style }, words);
  }

  // Centred on x, unless that would cross an edge.
  caption(x, y, words, style = "") {
    const half = words.length * 3.5;
    const inside = Math.min(Math.max(x, half), this.right + 10 - half);
    return this.text(inside, y, words, "middle", style);
  }

  across(y, style) {
    this.add("line", { x1: this.left, x2: this.right, y1: y, y2: y, class: style });
  }

  upright(x, top, style) {
    this.add("line", { x1: x, x2: x, y1: top, y2: this.bottom, class: style });
  }

  bar(left, right, from, to, style) {
    if (from === to) return;
    const gap = Math.min(2, (right - left) * 0.2);
    const height = Math.max(1, Math.abs(to - from));
    const y = to < from ? from - height : from;
    this.add("rect", {
      x: left + gap / 2,
      width: right - left - gap,
      y,
      height,
      class: "bar " + style,
    });
  }

  tip(left, right, words) {
    const box = { x: left, width: right - left, y: this.top, height: this.bottom - this.top };
    this.add("rect", { ...box, class: "hover" }, shape("title", {}, words));
  }

  yAxis(ticks, scale, label) {
    for (const tick of spaced(ticks, scale, 20)) {
      this.across(scale(tick), "grid");
      this.text(this.left - 8, scale(tick) + 4, label(tick), "end");
    }
  }

  xAxis(ticks, scale, label, room) {
    for (const tick of spaced(ticks, scale, room)) {
      const x = scale(tick);
      this.add("line", { x1: x, x2: x, y1: this.bottom, y2: this.bottom + 5, class: "grid" });
      this.caption(x, this.bottom + 19, label(tick));
    }
  }
}

const pathThrough = (points) => "M" + points.map((point) => point.join(",")).join("L");
