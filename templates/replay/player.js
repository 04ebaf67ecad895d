"use strict";
// Keep this file ASCII: the page allows it to run by the hash of these very bytes.
const byId = (id) => document.getElementById(id);
const { size, badge, sides, territories, steps } = JSON.parse(byId("game").textContent);
const INK = "#16222e";
const SPEEDS = [1, 2, 4, 12];
const STEP_MS = 1400;
const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"];
const DIGIT_DROP = { triangle: 7, wedge: -7, star: 2 };
const CROWN = "M-14,-18l-4,-21 11,8 7,-12 7,12 11,-8 -4,21z";
const last = steps.length - 1;
const scale = badge[0] / 62;
const board = territories.map(() => [null, 0]);
let at = -1, timer = 0, speed = 0, camera = [0, 0, ...size], flight = 0;

function draw(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(byId("map").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function write(parent, tag, text = "") {
  const node = document.createElement(tag);
  node.textContent = text;
  return parent.appendChild(node);
}

function emptied(id) {
  byId(id).replaceChildren();
  return byId(id);
}

const isOn = (id) => byId(id).getAttribute("aria-pressed") === "true";

// ---- The board at any step

function moveBoardTo(target) {
  while (at < target) {
    const step = steps[++at];
    step.undo = step.changes.map(([place]) => [place, ...board[place]]);
    for (const [place, ...held] of step.changes) board[place] = held;
  }
  while (at > target) for (const [place, ...held] of steps[at--].undo) board[place] = held;
}

function totals() {
  const found = sides.map(() => ({ armies: 0, territories: 0 }));
  for (const [owner, armies] of board.filter(([owner]) => owner !== null)) {
    found[owner].armies += armies;
    found[owner].territories += 1;
  }
  return found;
}

// Each turn's last step, with the totals after it.
const turns = [];
steps.forEach((step, index) => {
  moveBoardTo(index);
  // A step lists these only if it changes them.
  for (const key of ["goals", "capitals"]) step[key] ??= steps[index - 1]?.[key] ?? [];
  if (steps[index + 1]?.turn !== step.turn) turns.push({ index, turn: step.turn, totals: totals() });
});
const turnStarts = [0, ...turns.map(({ index }) => Math.min(index + 1, last))];

// ---- The map

function touchedBy(step) {
  return step.arrow ?? (step.changes.length > 8 ? [] : step.changes.map(([place]) => place));
}

function drawBoard(step) {
  const layer = emptied("badges"), touched = touchedBy(step);
  board.forEach(([owner, armies], place) => {
    const side = sides[owner], { name, at: [x, y] } = territories[place];
    byId("lands").children[place].style.fill = side?.tint ?? "";
    if (!side) return;
    const digits = armies < 10000 ? String(armies) : `${Math.floor(armies / 1000)}k`;
    const group = draw(layer, "g", { transform: `translate(${x} ${y}) scale(${scale * 0.88})` });
    draw(group, "title", {}, `${name}: ${step.names?.[owner] ?? side.name}, ${armies}`);
    if (touched.includes(place) && !step.arrow) draw(group, "circle", { r: 33 });
    if (step.capitals.includes(place)) draw(group, "path", { d: CROWN, class: "capital" });
    const points = side.outlines[Math.min(digits.length, 3) - 1];
    draw(group, "polygon", { points, fill: side.colour });
    const letters = { y: DIGIT_DROP[side.shape] ?? 0, "font-size": [26, 23, 19][digits.length - 1] ?? 15 };
    draw(group, "text", { ...letters, fill: side.ink }, digits);
  });
}

function wraps(from, to) {
  return Math.abs(from[0] - to[0]) > size[0] * 0.7;
}

function drawArrow(step) {
  const layer = emptied("arrow");
  if (!step.arrow) return;
  const [from, to] = step.arrow.map((place) => territories[place].at);
  // An attack round the back of the world leaves by one edge and comes in by the other.
  const shift = Math.sign(to[0] - from[0]) * size[0];
  const legs = step.dice && wraps(from, to)
    ? [[from, [to[0] - shift, to[1]]], [[from[0] + shift, from[1]], to]]
    : [[from, to]];
  for (const [[x1, y1], [x2, y2]] of legs) {
    const bend = [(x1 + x2) / 2 + (y2 - y1) * 0.3, (y1 + y2) / 2 - (x2 - x1) * 0.3];
    const angle = Math.atan2(y2 - bend[1], x2 - bend[0]);
    const behind = ([x, y], length, turn = 0) =>
      [x - length * scale * Math.cos(angle + turn), y - length * scale * Math.sin(angle + turn)];
    const tip = behind([x2, y2], 21);
    const shaft = `M${x1},${y1}Q${bend} ${behind(tip, 10)}`;
    const head = `M${tip}L${behind(tip, 17, 0.55)} ${behind(tip, 17, -0.55)}Z`;
    for (const [stroke, grow] of [["#fff", 7], [INK, 3], [sides[step.seat].colour, 0]]) {
      const dashes = step.kind === "fortify" ? `1 ${13 * scale}` : "none";
      draw(layer, "path", { d: shaft, stroke, "stroke-width": (6 + grow) * scale, "stroke-dasharray": dashes });
      draw(layer, "path", { d: head, stroke, fill: stroke, "stroke-width": (1 + grow) * scale });
    }
  }
}

function viewFor(step) {
  const points = touchedBy(step).map((place) => territories[place].at);
  if (!isOn("zoom") || !points.length) return [0, 0, ...size];
  const low = [0, 1].map((axis) => Math.min(...points.map((point) => point[axis])));
  const high = [0, 1].map((axis) => Math.max(...points.map((point) => point[axis])));
  const needed = [0, 1].map((axis) => (high[axis] - low[axis] + 110) / size[axis]);
  const share = Math.min(1, Math.max(400 / size[0], ...needed));
  const corner = [0, 1].map((axis) => {
    const centred = (low[axis] + high[axis] - size[axis] * share) / 2;
    return Math.max(0, Math.min(centred, size[axis] * (1 - share)));
  });
  return [...corner, size[0] * share, size[1] * share];
}

function flyTo(view) {
  const start = camera, began = performance.now();
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  cancelAnimationFrame(flight);
  (function frame() {
    const done = still ? 1 : Math.min(1, (performance.now() - began) / 350);
    camera = start.map((value, n) => value + (view[n] - value) * done * (2 - done));
    byId("map").setAttribute("viewBox", camera.join(" "));
    if (done < 1) flight = requestAnimationFrame(frame);
  })();
}

// ---- The words, the dice and the table

function drawDie(parent, x, face, side, spent) {
  const die = draw(parent, "g", { transform: `translate(${x} 0)` });
  const fill = spent ? "#fff" : side.colour;
  const stroke = side.colour_name === "white" ? (spent ? "#c5ccd2" : INK) : side.colour;
  draw(die, "rect", { x: 0.75, y: 0.75, width: 21.5, height: 21.5, rx: 5, fill, stroke });
  for (const pip of PIPS[face]) {
    const centre = { cx: 5.5 + 6 * (pip % 3), cy: 5.5 + 6 * Math.floor(pip / 3) };
    draw(die, "circle", { ...centre, r: 2.2, fill: spent ? "#566573" : side.ink });
  }
}

// A die that lost, or that met no other, is hollow.
function drawDice(step) {
  const tray = emptied("dice");
  for (const roll of step.dice ?? []) {
    const [attack, defence] = roll.map((dice) => [...dice].sort().reverse());
    const label = `${attack.join(" ")} against ${defence.join(" ")}`;
    const row = draw(tray, "svg", { viewBox: "0 0 136 24", role: "img", "aria-label": label });
    const left = 25 * (3 - attack.length);
    attack.forEach((face, n) => drawDie(row, left + 25 * n, face, sides[step.seat], !(face > defence[n])));
    draw(row, "text", { x: 80, y: 16, "text-anchor": "middle", "font-size": 13, fill: INK }, ":");
    defence.forEach((face, n) => drawDie(row, 87 + 25 * n, face, sides[step.defender], !(face >= attack[n])));
  }
}

function listEarlier(step) {
  const list = emptied("earlier");
  for (const before of steps.slice(Math.max(0, at - 3), at).reverse()) {
    if (before.turn === step.turn) write(list, "p", before.lines.join(" "));
  }
}

function drawTable(step) {
  const body = emptied("sides");
  totals().forEach((total, seat) => {
    const side = sides[seat], row = write(body, "tr"), cell = write(row, "td");
    const mark = draw(cell, "svg", { viewBox: "-24 -24 48 48", "aria-hidden": true });
    draw(mark, "polygon", { points: side.outlines[0], fill: side.colour, stroke: INK, "stroke-width": 2 });
    write(cell, "bdi", step.names?.[seat] ?? side.name);
    for (const number of [total.territories, total.armies, step.cards[seat] ?? 0]) write(row, "td", number);
    row.classList.toggle("moving", seat === step.seat);
    row.classList.toggle("out", step.turn > 0 && !total.territories);
    const about = [side.team, step.goals[seat]].filter(Boolean).join(" \u00b7 ");
    if (!about) return;
    const below = write(body, "tr");
    below.className = `about ${row.className}`;
    write(Object.assign(write(below, "td"), { colSpan: 4 }), "small", about);
  });
}

// ---- The charts

function tickFor(most, ticks) {
  const rough = Math.max(1, most / ticks), unit = 10 ** Math.floor(Math.log10(rough));
  return unit * [1, 2, 5, 10].find((times) => unit * times >= rough);
}

function makeChart(measure) {
  const svg = byId(measure), left = 34, top = 10, bottom = 168;
  const most = turns.reduce((high, turn) => Math.max(high, ...turn.totals.map((t) => t[measure])), 1);
  const tick = tickFor(most, 5), ceiling = Math.ceil(most / tick) * tick;
  const span = Math.max(1, turns.length - 1);
  let width = 1, cursor;
  const x = (n) => left + (width * n) / span;
  const y = (value) => bottom - ((bottom - top) * value) / ceiling;

  function point() {
    const n = turns.findIndex(({ index }) => index >= at);
    cursor.replaceChildren();
    draw(cursor, "path", { d: `M${x(n)},${top}V${bottom}`, stroke: INK });
    sides.forEach((side, seat) => {
      const transform = `translate(${x(n)} ${y(turns[n].totals[seat][measure])}) scale(.3)`;
      draw(cursor, "polygon", { points: side.outlines[0], transform, fill: side.colour, stroke: INK, "stroke-width": 4 });
    });
  }

  function lay() {
    width = svg.getBoundingClientRect().width - left - 12;
    svg.replaceChildren();
    for (let value = 0; value <= ceiling; value += tick) {
      draw(svg, "path", { d: `M${left},${y(value)}h${width}`, stroke: "#e6eaee" });
      draw(svg, "text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, value);
    }
    for (let n = 0; n < turns.length; n += tickFor(span, width / 55)) {
      draw(svg, "text", { x: x(n), y: bottom + 18, "text-anchor": "middle" }, turns[n].turn);
    }
    sides.forEach((side, seat) => {
      const points = turns.map((turn, n) => [x(n), y(turn.totals[seat][measure])]).join(" ");
      if (side.ink === INK) draw(svg, "path", { d: `M${points}`, class: "rim" }); // A pale line needs one.
      draw(svg, "polyline", { points, stroke: side.colour });
    });
    cursor = draw(svg, "g");
  }

  svg.addEventListener("click", (event) => {
    const n = Math.round(((event.clientX - svg.getBoundingClientRect().left - left) / width) * span);
    go(turns[Math.max(0, Math.min(n, turns.length - 1))].index);
  });
  addEventListener("resize", () => { lay(); point(); });
  lay();
  return point;
}

const chartCursors = ["armies", "territories"].map(makeChart);

// ---- The controls

function show(index) {
  moveBoardTo(Math.max(0, Math.min(index, last)));
  const step = steps[at], lines = emptied("lines");
  byId("title").textContent = step.title;
  for (const line of step.lines) write(lines, "p", line);
  byId("story").style.setProperty("--seat", sides[step.seat]?.colour ?? "");
  byId("story").scrollTop = 0;
  byId("slider").value = at;
  byId("slider").setAttribute("aria-valuetext", `${step.title}, step ${at + 1}`);
  byId("place").textContent = `${at + 1} / ${steps.length}`;
  for (const id of ["back", "turn-back"]) byId(id).setAttribute("aria-disabled", at === 0);
  for (const id of ["next", "turn-next"]) byId(id).setAttribute("aria-disabled", at === last);
  for (const part of [drawBoard, drawArrow, drawDice, listEarlier, drawTable, ...chartCursors]) part(step);
  flyTo(viewFor(step));
}

function setPlaying(playing) {
  clearInterval(timer);
  byId("play").setAttribute("aria-pressed", playing);
  byId("story").setAttribute("aria-live", playing ? "off" : "polite");
  if (!playing) return;
  timer = setInterval(() => {
    show(at + 1);
    if (at === last) setPlaying(false);
  }, STEP_MS / SPEEDS[speed]);
}

function go(index) {
  setPlaying(false);
  show(index);
}

const actions = {
  "back": () => go(at - 1),
  "next": () => go(at + 1),
  "turn-back": () => go(turnStarts.filter((start) => start < at).pop() ?? 0),
  "turn-next": () => go(turnStarts.find((start) => start > at) ?? last),
  "play": () => {
    if (!isOn("play")) show(at === last ? 0 : at + 1);
    setPlaying(!isOn("play"));
  },
  "speed": () => {
    speed = (speed + 1) % SPEEDS.length;
    byId("speed").textContent = `${SPEEDS[speed]}\u00d7`;
    setPlaying(isOn("play"));
  },
  "zoom": () => {
    byId("zoom").setAttribute("aria-pressed", !isOn("zoom"));
    flyTo(viewFor(steps[at]));
  },
};
for (const [id, action] of Object.entries(actions)) {
  byId(id).addEventListener("click", (event) => {
    // After a click, space should play, and not press that button again.
    if (event.detail) byId(id).blur();
    action();
  });
}
byId("slider").addEventListener("input", (event) => go(Number(event.target.value)));

addEventListener("keydown", (event) => {
  const whole = event.shiftKey ? "turn-" : "";
  const action = {
    "ArrowLeft": actions[`${whole}back`],
    "ArrowRight": actions[`${whole}next`],
    "Home": () => go(0),
    "End": () => go(last),
    " ": event.target.closest?.("button") ? null : actions.play,
    "z": actions.zoom,
  }[event.key];
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});

byId("zoom").setAttribute("aria-pressed", byId("map").getBoundingClientRect().width < size[0] * 0.6);
show(0);
