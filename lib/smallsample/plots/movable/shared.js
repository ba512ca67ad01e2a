// Drawing tools for the movable figures. Every result arrives computed, in `data`.

const SVG = "http://www.w3.org/2000/svg";

function mount(kind, figure) {
  const waiting = `.smallsample-movable[data-figure="${kind}"]:not(.mv-moving)`;
  for (const root of document.querySelectorAll(waiting)) {
    const source = root.querySelector('script[type="application/json"]');
    if (!source) continue; // A notebook has stripped this one's scripts.
    const live = box(root, "mv-live");
    const data = JSON.parse(source.textContent);
    data.classColors.forEach((color, y) => live.style.setProperty(`--class-${y}`, color));
    root.classList.add("mv-moving");
    try {
      figure(live, data);
      // JupyterLab takes the arrow keys, unless the focused element itself objects.
      for (const control of live.querySelectorAll("input, button, [tabindex]")) {
        control.setAttribute("data-lm-suppress-shortcuts", "true");
      }
    } catch (error) {
      live.remove();
      source.remove();
      root.classList.remove("mv-moving");
      throw error;
    }
  }
}

// Append an element. Its text is only ever text.
function add(parent, tag, attributes = {}, text = "") {
  const element =
    tag === "svg" || parent.namespaceURI === SVG
      ? document.createElementNS(SVG, tag)
      : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

const box = (parent, name, text) => add(parent, "div", { class: name }, text);
const minus = (text) => String(text).replace("-", "−");
const fixed = (value, digits = 3) => minus(Number(value.toFixed(digits)).toFixed(digits)); // No −0.
const percent = (value, digits) => `${(100 * value).toFixed(digits)}%`;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const classColor = (label) => `var(--class-${label})`;
// Dark themes set --lift, so that a dark color stays visible.
const lifted = (color) => `color-mix(in srgb, ${color}, white var(--lift))`;

function nearest(values, target) {
  const gaps = values.map((value) => Math.abs(value - target));
  return gaps.indexOf(Math.min(...gaps));
}

function roundTicks([low, high], most = 6) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = [1, 2, 5, 10].find((k) => (high - low) / (k * unit) <= most) * unit;
  const ticks = [];
  for (let k = Math.ceil(low / step); k * step <= high; k++) {
    ticks.push(Number((k * step).toPrecision(6)));
  }
  return ticks.map((tick) => [tick, minus(tick)]);
}

// A plot, laid out in screen pixels so that its text keeps its size on a phone.
// `still` draws what changes only with the width, and `moving` what follows the controls.
function plot(parent, { label, x, y, aspect, axes, still, moving, pick }) {
  const frame = box(parent, "mv-plot");
  const svg = add(frame, "svg", { role: "img", "aria-label": label });
  const [left, right, top, bottom] = axes ? [42, 6, 6, 38] : [1, 1, 1, 1];
  const view = { frame, limits: [x, y], width: 0, draw };
  let layer;

  function layOut() {
    const outer = frame.clientWidth;
    const width = outer - left - right;
    if (width <= 0 || width === view.width) return;
    const height = width * (aspect ?? (y[1] - y[0]) / (x[1] - x[0]));
    Object.assign(view, {
      width,
      height,
      left,
      top,
      unit: width / (x[1] - x[0]),
      x: (value) => left + (width * (value - x[0])) / (x[1] - x[0]),
      y: (value) => top + (height * (y[1] - value)) / (y[1] - y[0]),
    });
    svg.replaceChildren();
    svg.setAttribute("viewBox", `0 0 ${outer} ${top + height + bottom}`);
    const id = `mv-${Math.random().toString(36).slice(2)}`;
    const area = { x: left, y: top, width, height };
    add(add(svg, "clipPath", { id }), "rect", area);
    const inside = add(svg, "g", { "clip-path": `url(#${id})` });
    still?.(add(inside, "g"), view);
    layer = add(inside, "g");
    add(svg, "rect", { ...area, class: "mv-frame" });
    if (axes) drawAxes(svg, view, axes, x, y);
    draw();
  }

  function draw() {
    layer?.replaceChildren();
    if (layer) moving(layer, view);
  }

  if (pick) {
    followPointer(frame, (event) => {
      const corner = svg.getBoundingClientRect();
      pick(
        x[0] + ((event.clientX - corner.left - left) / view.width) * (x[1] - x[0]),
        y[1] - ((event.clientY - corner.top - top) / view.height) * (y[1] - y[0]),
      );
    });
  }
  queueMicrotask(layOut); // Once the rest of the figure has taken its share of the width.
  new ResizeObserver(() => requestAnimationFrame(layOut)).observe(frame);
  return view;
}

// A finger that lands on a plot may mean to scroll the page. So it counts only when it
// lifts, moves sideways, or holds a handle.
function followPointer(frame, follow) {
  let press = null;
  frame.classList.add("mv-pickable");
  frame.onpointerdown = (event) => {
    if (event.button !== 0) return;
    const drags = event.pointerType !== "touch" || event.target.matches(".mv-handle");
    press = { x: event.clientX, drags };
    frame.setPointerCapture(event.pointerId);
    if (drags) follow(event);
  };
  frame.onpointermove = (event) => {
    if (press && (press.drags ||= Math.abs(event.clientX - press.x) > 12)) follow(event);
  };
  frame.onpointerup = (event) => {
    if (press) follow(event);
    press = null;
  };
  frame.onpointercancel = () => (press = null);
}

function drawAxes(svg, view, { xName, yName, xTicks, yTicks }, x, y) {
  const { left, top, width, height } = view;
  const write = (at, text) => add(svg, "text", { class: "mv-tick", ...at }, text);
  for (const [value, text] of xTicks ?? roundTicks(x)) {
    write({ x: view.x(value), y: top + height + 11 }, text);
  }
  for (const [value, text] of yTicks ?? roundTicks(y)) {
    write({ x: left - 5, y: view.y(value), style: "text-anchor:end" }, text);
  }
  write({ x: left + width / 2, y: top + height + 29 }, xName);
  write({ transform: `translate(7 ${top + height / 2}) rotate(-90)` }, yName);
}

// Class 0 is a circle and class 1 a triangle, as in the book's other figures.
function marker(layer, x, y, label, size) {
  const look = { class: "mv-marker", style: `fill:${classColor(label)}` };
  if (label === 0) return add(layer, "circle", { cx: x, cy: y, r: size, ...look });
  const [side, rise] = [1.2 * size, 2.1 * size];
  const d = `M${x} ${y - (2 * rise) / 3}l${side} ${rise}h${-2 * side}z`;
  return add(layer, "path", { d, ...look });
}

function crosses([w1, w2, b], [across, up]) {
  const corners = across.flatMap((x) => up.map((y) => w1 * x + w2 * y + b));
  return Math.min(...corners) < 0 && Math.max(...corners) > 0;
}

// The line w1 x1 + w2 x2 + b = 0, for a unit normal. A constant classifier has none.
function planeLine(layer, view, [w1, w2, b], attributes) {
  if (!crosses([w1, w2, b], view.limits)) return;
  const [x, y] = [view.x(-b * w1), view.y(-b * w2)];
  const reach = Math.hypot(x, y) + 2 * (view.width + view.height);
  const [dx, dy] = [reach * w2, reach * w1];
  add(layer, "line", { x1: x - dx, y1: y - dy, x2: x + dx, y2: y + dy, ...attributes });
}

// Each entry is a name, the kind of its swatch, and the swatch's color.
function legend(parent, entries) {
  const keys = box(parent, "mv-legend");
  for (const [name, kind, color] of entries) {
    const key = add(keys, "span");
    add(key, "span", { class: `mv-key mv-key-${kind}`, style: `--key:${color}` });
    key.append(name);
  }
}

const classKeys = [
  ["class 0", "circle", classColor(0)],
  ["class 1", "triangle", classColor(1)],
];

// A slider over a list of texts. It returns a function that sets its position.
function slider(parent, name, texts, onMove) {
  const row = add(parent, "label", { class: "mv-slider" });
  add(row, "span", {}, name);
  const input = add(row, "input", {
    type: "range",
    min: 0,
    max: texts.length - 1,
    "aria-label": name,
  });
  const shown = add(row, "b", { "aria-hidden": true });
  input.oninput = () => onMove(input.valueAsNumber);
  return (index) => {
    input.value = index;
    input.setAttribute("aria-valuetext", texts[index]);
    shown.textContent = texts[index];
  };
}

// A name with a number beside it. It returns the number's element.
function readout(parent, name) {
  const row = box(parent, "mv-readout");
  add(row, "span", {}, name);
  return add(row, "b", { "data-value": name });
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

function onArrows(element, step) {
  element.onkeydown = (event) => {
    if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation(); // The site's theme turns the page on an arrow key.
    step(...ARROWS[event.key]);
  };
}
