"use strict";
// Keep this file ASCII: the page allows it to run by the hash of these very bytes.
const byId = (id) => document.getElementById(id);
const { board: markup, sides, steps } = JSON.parse(byId("game").textContent);
byId("map").outerHTML = markup;
const map = Board.mount(), { draw } = Board;
const SPEEDS = [1, 2, 4, 12];
const STEP_MS = 1400;
const last = steps.length - 1;
const board = map.names.map(() => [null, 0]);
let at = -1, timer = 0, speed = 0;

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

const named = (places) => places.map((place) => map.names[place]);

function touchedBy(step) {
  return named(step.arrow ?? (step.changes.length > 8 ? [] : step.changes.map(([place]) => place)));
}

function drawBoard(step) {
  const touched = touchedBy(step), [from, to] = touched, kind = step.dice ? "attack" : "fortify";
  map.sides.forEach((side, seat) => { side.name = step.names?.[seat] ?? sides[seat].name; });
  board.forEach(([owner, armies], place) => map.set(map.names[place], { owner, armies }));
  map.capitals(named(step.capitals));
  map.mark("changed", step.arrow ? [] : touched);
  map.arrows(step.arrow ? [{ from, to, kind, seat: step.seat }] : []);
  if (isOn("zoom")) map.flyTo(touched, { close: true });
}

// ---- The words, the dice and the table

function drawDice(step) {
  map.drawDice(emptied("dice"), step.dice ?? [], step.seat, step.defender);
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
    draw(mark, "polygon", { points: side.outlines[0], fill: side.colour, stroke: "currentColor", "stroke-width": 2 });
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
    draw(cursor, "path", { d: `M${x(n)},${top}V${bottom}`, stroke: "currentColor" });
    sides.forEach((side, seat) => {
      const transform = `translate(${x(n)} ${y(turns[n].totals[seat][measure])}) scale(.3)`;
      draw(cursor, "polygon", { points: side.outlines[0], transform, fill: side.colour, stroke: "currentColor", "stroke-width": 4 });
    });
  }

  function lay() {
    width = svg.getBoundingClientRect().width - left - 12;
    svg.replaceChildren();
    for (let value = 0; value <= ceiling; value += tick) {
      draw(svg, "path", { d: `M${left},${y(value)}h${width}`, stroke: "currentColor", opacity: 0.12 });
      draw(svg, "text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, value);
    }
    for (let n = 0; n < turns.length; n += tickFor(span, width / 55)) {
      draw(svg, "text", { x: x(n), y: bottom + 18, "text-anchor": "middle" }, turns[n].turn);
    }
    sides.forEach((side, seat) => {
      const points = turns.map((turn, n) => [x(n), y(turn.totals[seat][measure])]).join(" ");
      // A pale line needs a rim on a light page, and a dark line on a dark one.
      draw(svg, "path", { d: `M${points}`, fill: "none", class: side.ink === "#ffffff" ? "dark-rim" : "rim" });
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
  for (const part of [drawBoard, drawDice, listEarlier, drawTable, ...chartCursors]) part(step);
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
    if (isOn("zoom")) map.flyTo(touchedBy(steps[at]), { close: true });
    else map.whole();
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
    " ": event.target.closest?.("button, summary") ? null : actions.play,
    "z": actions.zoom,
  }[event.key];
  if (!action || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});

byId("zoom").setAttribute("aria-pressed", map.element.clientWidth < 540);
show(0);
