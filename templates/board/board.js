"use strict";
/* Brings the markup of board.jinja to life. Keep this file ASCII: the replay inlines it.

const board = Board.mount();  The page's board, or null. Any script may call it, any number of times.

Territories go by name, and sides by seat number.
  board.element               The root, on which the events below are fired. They bubble.
  board.names, board.sides    Every territory; each side's {name, colour, ink, tint, team}.
  board.seat                  The reader's, or null.
  board.borders(name)         Those that it can attack.
  board.get(name)             {owner, armies, hidden}. Hidden land has what was last seen, or owner null.
  board.set(name, {owner, armies})   Show other values. Either may be left out.
  board.reset()               Back to what the server sent, with no marks or arrows.
  board.mark(kind, names)     Exactly these are now "selected", "target" or "changed".
  board.arrows([{from, to, kind, seat}])   Exactly these. kind is "attack" or "fortify"; seat defaults to the reader's.
  board.capitals(names)       Exactly these have a crown.
  board.flyTo(names, {close}) Bring them into view. It moves no more than it must, unless `close`.
  board.whole()               Show the whole map.
  board.focus(name)           Move the keyboard's focus there.
  board.showPast({held, marks, arrows})   Cover the present, until showPast(null). The calls above
                              go on changing the present underneath. `held` is [owner, armies, hidden] in map order.
  board.past                  Whether the present is covered.
  board.drawDice(parent, rolls, attacker, defender)

Events:
  "board:choose"  detail {name, keyboard}: a tap, Enter or Space on a territory. Never after a drag or
                  a pinch, or in the past. Call preventDefault() if you act on it: two quick taps then
                  count as two, and do not zoom.
  "board:clear"   A tap on the sea, or Escape.
  "board:time"    detail {present}: the reader left the present, or came back to it.
*/
const Board = (() => {
  const MARKS = ["selected", "target", "changed"];
  const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"];
  const WAYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
  const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, key) => values[key]);

  function assign(node, attributes) {
    for (const [name, value] of Object.entries(attributes)) {
      if (value === undefined) node.removeAttribute(name);
      else node.setAttribute(name, value);
    }
    return node;
  }

  function draw(parent, tag, attributes = {}, text = "") {
    const node = assign(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
    node.textContent = text;
    return parent.appendChild(node);
  }

  // ---- The camera: which part of the map the frame shows

  class Camera {
    // `readable` is the zoom, in screen pixels to a map unit, at which the map has room for every name.
    constructor(svg, size, readable, onZoom) {
      Object.assign(this, { svg, size, readable, onZoom, x: size[0] / 2, y: size[1] / 2, zoom: 0 });
    }

    measure() {
      const { width, height } = this.svg.getBoundingClientRect(), wasWhole = this.isWhole;
      if (!width || !height) return;
      Object.assign(this, { width, height, drawn: 0, least: Math.min(width / this.size[0], height / this.size[1]) });
      this.most = Math.max(this.readable * 3.5, this.least * 2);
      this.move(this.x, this.y, wasWhole ? 0 : this.zoom);
    }

    get isWhole() { return !(this.zoom > this.least * 1.001); }

    within(x, y, zoom) {
      zoom = clamp(zoom, this.least, this.most);
      // A margin lets land at the edge come out from under the buttons.
      const margin = Math.min(50, 200 * (zoom / this.least - 1));
      const along = (value, screen, size) => {
        const half = Math.min(size / 2, (screen / 2 - margin) / zoom);
        return clamp(value, half, size - half);
      };
      return [along(x, this.width, this.size[0]), along(y, this.height, this.size[1]), zoom];
    }

    move(...wanted) {
      cancelAnimationFrame(this.flight);
      this.goal = null;
      if (this.width) this.show(...this.within(...wanted));
    }

    show(x, y, zoom) {
      Object.assign(this, { x, y, zoom });
      const across = this.width / zoom, down = this.height / zoom;
      this.svg.setAttribute("viewBox", `${x - across / 2} ${y - down / 2} ${across} ${down}`);
      // While the map has nowhere to go up or down, a swipe that way scrolls the page.
      this.svg.classList.toggle("board-tall", down < this.size[1] - 1);
      if (this.drawn !== zoom) this.onZoom((this.drawn = zoom));
    }

    fly(...wanted) {
      if (!this.width || matchMedia("(prefers-reduced-motion: reduce)").matches) return this.move(...wanted);
      cancelAnimationFrame(this.flight);
      const start = [this.x, this.y, this.zoom], began = performance.now();
      const goal = (this.goal = this.within(...wanted));
      const frame = () => {
        const done = Math.min(1, (performance.now() - began) / 320);
        if (done === 1) return this.move(...goal);
        this.show(...start.map((value, n) => value + (goal[n] - value) * (1 - (1 - done) ** 3)));
        this.flight = requestAnimationFrame(frame);
      };
      frame();
    }

    get heading() { return this.goal ?? [this.x, this.y, this.zoom]; }

    // The view in which the map has grown by `factor` round this point of the screen.
    zoomed(factor, clientX, clientY) {
      const box = this.svg.getBoundingClientRect(), [x, y, from] = this.heading;
      const zoom = clamp(from * factor, this.least, this.most), shift = 1 / from - 1 / zoom;
      if (clientX === undefined) return [x, y, zoom];
      return [x + (clientX - box.left - box.width / 2) * shift, y + (clientY - box.top - box.height / 2) * shift, zoom];
    }

    // The view of these points at the wanted zoom, or further out if they need it.
    around(points, wanted) {
      const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
      const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
      const room = Math.min((this.width - 90) / (right - left), (this.height - 110) / (bottom - top));
      return [(left + right) / 2, (top + bottom) / 2, Math.min(wanted, room)];
    }

    shows([px, py]) {
      const [x, y, zoom] = this.heading;
      return Math.abs(px - x) * zoom < this.width / 2 - 36 && Math.abs(py - y) * zoom < this.height / 2 - 48;
    }
  }

  // ---- Dragging, pinching, the wheel and taps. `tap` says whether the page used the tap.

  function listen(root, camera, tap) {
    const { svg } = camera, pointers = new Map();
    let dragged = false, lastTap = null, scrolledAt = -Infinity;
    const grip = () => {
      const [a, b = a] = pointers.values();
      return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) };
    };
    svg.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      if (event.isPrimary) pointers.clear();
      pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
      dragged = pointers.size > 1;
    });
    addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId), now = { x: event.clientX, y: event.clientY };
      if (!last || (!dragged && Math.hypot(now.x - last.x, now.y - last.y) < 8)) return;
      dragged = true;
      root.classList.add("board-dragged");
      const from = grip();
      pointers.set(event.pointerId, now);
      const to = grip(), [x, y, zoom] = camera.zoomed(from.span ? to.span / from.span : 1, from.x, from.y);
      const wanted = y - (to.y - from.y) / zoom;
      camera.move(x - (to.x - from.x) / zoom, wanted, zoom);
      // At the map's top or bottom, a finger goes on to scroll the page.
      const scrolls = event.pointerType === "touch" && pointers.size === 1 && svg.matches(".board-tall");
      if (scrolls) scrollBy({ top: (wanted - camera.y) * zoom, behavior: "instant" });
    });
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, (event) => {
        pointers.delete(event.pointerId);
        if (pointers.size) return;
        root.classList.remove("board-dragged");
        setTimeout(() => { dragged &&= pointers.size > 0; }); // After the click that ends a drag.
      });
    }
    // Or Chromium flings unseen after a quick drag, and swallows the next tap to stop that.
    svg.addEventListener("touchmove", (event) => dragged && event.cancelable && event.preventDefault(), { passive: false });
    // A click leaves the arrow keys to the page.
    svg.addEventListener("mousedown", (event) => event.preventDefault());
    svg.addEventListener("click", (event) => {
      if (dragged) return;
      const { clientX: x, clientY: y, timeStamp: time } = event;
      const twice = lastTap && time - lastTap.time < 350 && Math.hypot(x - lastTap.x, y - lastTap.y) < 30;
      lastTap = tap(event) || twice ? null : { x, y, time };
      if (twice) camera.fly(...camera.zoomed(camera.zoom < camera.most ? 2 : 0, x, y));
    });
    addEventListener("scroll", (event) => { scrolledAt = event.timeStamp; }, { passive: true });
    svg.addEventListener("wheel", (event) => {
      // The page keeps a scroll that it has begun, and gets one that the map has no use for.
      if (!event.ctrlKey && (event.timeStamp - scrolledAt < 400 || (event.deltaY >= 0 && camera.isWhole))) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
      camera.move(...camera.zoomed(2 ** (-clamp(pixels, -150, 150) / 350), event.clientX, event.clientY));
    }, { passive: false });
  }

  // ---- Room on the screen, so that a label is hidden rather than drawn over another

  class Room {
    cells = new Map();

    // Takes the box round this centre, if it is free or if `force`.
    take(x, y, width, height, force = false) {
      const box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2], near = [];
      for (let column = box[0] >> 6; column <= box[2] >> 6; column++) {
        for (let row = box[1] >> 6; row <= box[3] >> 6; row++) {
          const key = column * 4096 + row;
          if (!this.cells.has(key)) this.cells.set(key, []);
          near.push(this.cells.get(key));
        }
      }
      const hits = (other) => box[0] < other[2] && other[0] < box[2] && box[1] < other[3] && other[1] < box[3];
      if (!force && near.some((cell) => cell.some(hits))) return false;
      for (const cell of near) cell.push(box);
      return true;
    }
  }

  // ---- The board

  // How far apart neighbours stand where the map is crowded.
  function spacing(spots) {
    const apart = ({ at: [x, y], borders }) => Math.min(1e3, ...borders.map((n) => Math.hypot(spots[n].at[0] - x, spots[n].at[1] - y)));
    return spots.map(apart).sort((a, b) => a - b)[spots.length >> 2];
  }

  function create(root) {
    const one = (selector, within = root) => within.querySelector(selector);
    const all = (selector) => [...root.querySelectorAll(selector)];
    const data = JSON.parse(one("script").textContent), { sides, words, size } = data;
    const svg = one(".board-map"), caption = one(".board-caption"), lands = all(".board-lands use");
    const rows = new Map(all("tr[data-place]").map((row) => [Number(row.dataset.place), row]));
    const spots = all(".board-territory").map((node, n) => ({
      ...data.territories[n], n, node, pin: one(".board-pin", node), text: one(".board-name", node),
    }));
    const byName = new Map(spots.map((spot) => [spot.name, spot]));
    const notes = all(".board-titles > g").map((node) => {
      const { e, f } = node.transform.baseVal[0].matrix;
      return { node, at: [e, f], plate: one("rect", node), text: one("text", node) };
    });
    const sent = () => ({ held: [...data.held], marks: {}, arrows: [] });
    const camera = new Camera(svg, size, Math.min(12.5 / data.nameSize, 64 / spacing(spots)), arrange);
    const fire = (type, detail) => root.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, cancelable: true }));
    let present = sent(), past = null, capitals = new Set(data.capitals);
    let current = byName.get(data.home[0]) ?? spots[0], pointed = null, nameSize = 0, pinScale = 1, waiting = false;

    function spotOf(name) {
      if (!byName.has(name)) throw new RangeError(`The map has no territory called ${name}.`);
      return byName.get(name);
    }

    function paint(spot, [owner, armies, hidden], mark) {
      const capital = capitals.has(spot.name), key = String([owner, armies, hidden, mark, capital, sides[owner]?.name]);
      if (spot.key === key) return;
      const side = sides[owner], state = side ? (hidden ? "remembered" : "held") : hidden ? "unknown" : "free";
      const count = armies < 1e5 ? armies : armies < 1e7 ? `${Math.floor(armies / 1e3)}k` : `${Math.floor(armies / 1e6)}M`;
      const figure = side ? String(count) : hidden ? "?" : "";
      const facts = { name: spot.name, owner: side?.name, armies: fill(armies === 1 ? words.army : words.armies, { n: armies }) };
      const rank = (mark ? 8 : 0) + (state === "held" ? 2 + 2 * (owner === data.seat) : 0) + capital + armies / (armies + 1);
      Object.assign(spot, { key, mark, capital, rank, digits: figure.length });
      assign(lands[spot.n], { "data-state": state, color: side?.tint });
      assign(spot.node, { "data-state": state, "data-mark": mark });
      one("title", spot.node).textContent = fill(words[state], facts) + (capital ? words.capital : "") + (words[mark] ?? "");
      assign(one("polygon", spot.pin), { points: side?.outlines[Math.min(figure.length, 3) - 1], color: side?.colour });
      const digits = { y: 9 + (side?.drop ?? 0), fill: side?.ink, stroke: side?.colour, "data-digits": figure.length };
      assign(one("text", spot.pin), digits).textContent = figure;
      one(".board-crown", spot.pin)?.remove();
      if (capital) one("circle", spot.pin).after(draw(spot.pin, "path", { class: "board-crown", d: data.crown }));
      const cells = [spot.name + (capital ? words.capital : ""), fill(words.owner[state], facts), side ? armies : ""];
      [...rows.get(spot.n).cells].slice(-4, -1).forEach((cell, n) => { cell.textContent = cells[n]; });
    }

    function render() {
      waiting = false;
      const { held, marks } = past ?? present, outlines = one(".board-outlines");
      outlines.replaceChildren();
      for (const spot of spots) {
        paint(spot, held[spot.n], MARKS.find((kind) => marks[kind]?.includes(spot.name)));
        if (spot.mark || spot === pointed) draw(outlines, "use", { href: `#board-land-${spot.n}`, "data-mark": spot.mark });
      }
      caption.textContent = pointed ? one("title", pointed.node).textContent : "";
      if (camera.zoom) arrange(camera.zoom);
    }

    // Many changes in a row are drawn once.
    function changed() {
      if (!waiting) queueMicrotask(render);
      waiting = true;
    }

    function measure() {
      nameSize = svg.getBoundingClientRect().width > 1000 ? 13 : 12;
      root.style.setProperty("--name-size", `${nameSize}px`);
      for (const item of [...spots, ...notes]) item.box = item.text.getBBox();
      for (const { plate, box } of notes) {
        if (plate) assign(plate, { x: -box.width / 2 - 9, y: -11, width: box.width + 18, height: 22, rx: 11 });
      }
      camera.measure();
    }

    // Markers, then continents, then names take the room that there is, the most telling first.
    function arrange(zoom) {
      const room = new Room(), placed = ([x, y]) => `translate(${x} ${y}) scale(${1 / zoom})`;
      const order = spots.toSorted((a, b) => (b === pointed) - (a === pointed) || b.rank - a.rank);
      const spare = [Math.max(0, camera.width - size[0] * zoom) / 2, Math.max(0, camera.height - size[1] * zoom) / 2];
      const onMap = (value, half, axis) => clamp(value, half + 2 - spare[axis], size[axis] * zoom + spare[axis] - half - 2);
      pinScale = clamp(0.36 + (0.26 * zoom) / camera.readable, 0.46, 0.72);
      svg.style.setProperty("--px", `${Math.min(1.4, 0.5 + (0.5 * zoom) / camera.readable) / zoom}px`);
      for (const spot of order) {
        const [x, y] = spot.at.map((value) => value * zoom);
        spot.width = pinScale * (spot.mark ? 58 : [24, 38, 42, 56, 60, 70][spot.digits]);
        spot.height = pinScale * (spot.mark ? 58 : spot.digits ? 38 : 24);
        spot.shown = room.take(x, y, spot.width - 3, spot.height - 3, Boolean(spot.mark));
        if (spot.shown && spot.capital) room.take(x, y - 29 * pinScale, 30 * pinScale, 20 * pinScale, true);
        spot.node.setAttribute("transform", placed(spot.at));
        spot.pin.setAttribute("transform", `scale(${pinScale})`);
        spot.pin.classList.toggle("board-hidden", !spot.shown);
      }
      const placeNote = ({ node, at, box, plate }) => {
        const width = box.width + (plate ? 20 : 0), middle = box.x + box.width / 2;
        const x = plate ? onMap(at[0] * zoom, width / 2, 0) : at[0] * zoom;
        const free = (plate ? [0, -10, 10, -20, 20] : [0, 22]).map((down) => onMap(at[1] * zoom + down, 11, 1))
          .find((y) => room.take(x + middle, y + box.y + box.height / 2, width, plate ? 23 : box.height));
        node.classList.toggle("board-hidden", free === undefined);
        node.setAttribute("transform", placed([x / zoom, (free ?? 0) / zoom]));
      };
      const crowded = zoom < camera.readable * 0.6, heads = drawArrows(zoom);
      if (crowded) notes.filter((note) => note.plate).forEach(placeNote);
      for (const spot of order) {
        const { width, height } = spot.box, [x, y] = spot.at.map((value) => value * zoom);
        const across = (spot.width + width) / 2 + 2, down = (spot.height + height) / 2;
        // First on the side where the map has it, as near to the marker as it goes.
        const [dx, dy] = spot.label, reach = Math.min(across / Math.abs(dx), down / Math.abs(dy));
        const tries = [[dx * reach, dy * reach], [0, down], [0, -down]];
        if (!crowded) tries.push([across, 0], [-across, 0], ...[down, -down].flatMap((v) => [[width / 3, v], [-width / 3, v]]));
        const inside = tries.map(([u, v]) => [onMap(x + (u || 0), width / 2, 0) - x, onMap(y + (v || 0), height / 2, 1) - y]);
        const hidesHead = ([u, v]) => heads.some(([hx, hy]) => Math.abs(x + u - hx) < width / 2 + 5 && Math.abs(y + v - hy) < height / 2 + 5);
        inside.sort((a, b) => hidesHead(a) - hidesHead(b));
        // A name that stands nearer to a neighbour's marker would be taken for that one's.
        const clear = (u, v) => spot.borders.every((n) =>
          Math.hypot(spots[n].at[0] * zoom - x - u, spots[n].at[1] * zoom - y - v) > Math.hypot(u, v) * (crowded ? 1.3 : 0.8));
        const free = spot.shown && inside.find(([u, v]) => (spot === pointed || clear(u, v)) && room.take(x + u, y + v, width + 2, height - 1));
        spot.text.classList.toggle("board-hidden", !free);
        if (free) spot.text.setAttribute("transform", `translate(${free})`);
      }
      notes.filter((note) => !(crowded && note.plate)).forEach(placeNote);
      for (const button of all("[data-zoom]")) {
        button.setAttribute("aria-disabled", button.dataset.zoom === "in" ? zoom >= camera.most : camera.isWhole);
      }
    }

    // Returns where their heads are.
    function drawArrows(zoom) {
      const layer = one(".board-arrows"), heads = [];
      layer.replaceChildren();
      for (const { from, to, kind, seat = data.seat } of (past ?? present).arrows) {
        const a = spotOf(from), b = spotOf(to), out = data.exits[`${a.n} ${b.n}`];
        // A way round the back of the world leaves by one edge and comes in by the other.
        const legs = out ? [[a.at, out], [data.exits[`${b.n} ${a.n}`], b.at]] : [[a.at, b.at]];
        for (const leg of legs) {
          const [[x1, y1], [x2, y2]] = leg.map((point) => point.map((value) => value * zoom));
          const bow = out ? 0 : clamp(26 / Math.hypot(x2 - x1, y2 - y1), 0.16, 0.6);
          const bend = [(x1 + x2) / 2 + (y2 - y1) * bow, (y1 + y2) / 2 - (x2 - x1) * bow];
          const angle = Math.atan2(y2 - bend[1], x2 - bend[0]);
          const behind = ([x, y], length, turn = 0) => [x - length * Math.cos(angle + turn), y - length * Math.sin(angle + turn)];
          const tip = behind([x2, y2], leg[1] === b.at ? b.height / 2 + 2 : 3);
          heads.push(behind(tip, 7));
          const shaft = `M${x1},${y1}Q${bend} ${behind(tip, 8)}`;
          const head = `M${tip}L${behind(tip, 13, 0.55)} ${behind(tip, 13, -0.55)}Z`;
          const arrow = draw(layer, "g", { transform: `scale(${1 / zoom})`, "data-kind": kind, color: sides[seat]?.colour });
          for (const [name, grow] of [["board-glow", 5.5], ["board-rim", 2.5], [undefined, 0]]) {
            const coat = draw(arrow, "g", { class: name });
            draw(coat, "path", { d: shaft, "stroke-width": 4.5 + grow, "stroke-dasharray": kind === "fortify" ? "0.1 9" : undefined });
            draw(coat, "path", { d: head, class: "board-head", "stroke-width": 1 + grow });
          }
        }
      }
      return heads;
    }

    function point(spot) {
      pointed = spot;
      if (spot) {
        current.node.setAttribute("tabindex", -1);
        (current = spot).node.setAttribute("tabindex", 0);
      }
      changed();
    }

    function choose(spot, keyboard) {
      point(spot);
      if (past) return false;
      return !(spot ? fire("board:choose", { name: spot.name, keyboard }) : fire("board:clear"));
    }

    // A finger that just misses an island still means it.
    function tapped({ target, clientX, clientY }) {
      const box = svg.getBoundingClientRect(), { x, y, zoom } = camera;
      const off = ({ at }) => Math.hypot(
        (at[0] - x) * zoom + box.left + box.width / 2 - clientX, (at[1] - y) * zoom + box.top + box.height / 2 - clientY);
      const nearest = spots.reduce((best, spot) => (off(spot) < off(best) ? spot : best));
      return choose(spots[target.closest("[data-place]")?.dataset.place] ?? (off(nearest) < 24 ? nearest : null), false);
    }

    // The nearest territory that way, and sooner one that it borders.
    function toward([dx, dy]) {
      const cost = ({ at, n }) => {
        const x = at[0] - current.at[0], y = at[1] - current.at[1], ahead = x * dx + y * dy;
        return ahead > 0 ? (ahead + 2 * Math.abs(x * dy - y * dx)) * (current.borders.includes(n) ? 0.7 : 1) : Infinity;
      };
      return spots.reduce((best, spot) => (cost(spot) < cost(best) ? spot : best), current);
    }

    const zooms = {
      in: () => camera.fly(...camera.zoomed(1.6)),
      out: () => camera.fly(...camera.zoomed(1 / 1.6)),
      whole: () => camera.fly(...camera.zoomed(0)),
    };

    function pressed({ key, shiftKey }) {
      const way = WAYS[key], [x, y, zoom] = camera.heading;
      const after = [...spots.slice(current.n + 1), ...spots.slice(0, current.n + 1)];
      const go = (spot) => spot && (() => spot.node.focus({ preventScroll: true }));
      if (way) return shiftKey ? () => camera.fly(x + (90 * way[0]) / zoom, y + (90 * way[1]) / zoom, zoom) : go(toward(way));
      return {
        "Enter": () => choose(current, true), " ": () => choose(current, true), "Escape": () => choose(null, true),
        "+": zooms.in, "=": zooms.in, "-": zooms.out, "0": zooms.whole,
        "Home": go(spots[0]), "End": go(spots.at(-1)), "PageDown": go(after[0]), "PageUp": go(after.at(-2)),
      }[key] ?? (key.length === 1 && go(after.find(({ name }) => name.toLowerCase().startsWith(key.toLowerCase()))));
    }

    const board = {
      element: root, sides, seat: data.seat, names: spots.map(({ name }) => name),
      get past() { return past !== null; },
      borders: (name) => spotOf(name).borders.map((n) => spots[n].name),
      get(name) {
        const [owner, armies, hidden] = present.held[spotOf(name).n];
        return { owner, armies, hidden };
      },
      set(name, values) {
        const was = board.get(name), { owner = was.owner, armies = was.armies } = values;
        present.held[spotOf(name).n] = [owner, armies, values.hidden ?? (was.hidden && !("owner" in values))];
        changed();
      },
      reset() { present = sent(); changed(); },
      mark(kind, names) { present.marks[kind] = [...names]; changed(); },
      arrows(arrows) { present.arrows = [...arrows]; changed(); },
      capitals(names) { capitals = new Set(names); changed(); },
      focus: (name) => spotOf(name).node.focus(),
      whole: zooms.whole,
      flyTo(names, { close = false } = {}) {
        const points = names.map((name) => spotOf(name).at), zoom = camera.heading[2];
        if (!points.length || (!close && (zoom <= camera.least || points.every((at) => camera.shows(at))))) return;
        const wanted = close ? Math.max(camera.readable, camera.least * 1.6) : Math.max(zoom, camera.readable);
        const view = camera.around(points, wanted);
        // What is too far apart to be read in one view is shown by its last territory.
        camera.fly(...(view[2] < camera.readable * 0.55 ? camera.around(points.slice(-1), wanted) : view));
      },
      showPast(frame) {
        const crossed = !frame !== !past;
        past = frame && { marks: {}, arrows: [], ...frame };
        root.classList.toggle("board-past", Boolean(past));
        point(null);
        if (crossed) fire("board:time", { present: !past });
      },
      // A die that lost, or that met no other, is hollow.
      drawDice(parent, rolls, attacker, defender) {
        for (const roll of rolls) {
          const [attack, defence] = roll.map((dice) => dice.toSorted().reverse());
          const label = fill(words.roll, { attack: attack.join(" "), defence: defence.join(" ") });
          const row = draw(parent, "svg", { class: "board-roll", viewBox: "0 0 136 24", role: "img", "aria-label": label });
          const die = (x, face, side, won) => {
            const group = draw(row, "g", { transform: `translate(${x} 0)`, class: won ? undefined : "board-spent" });
            draw(group, "rect", { x: 0.75, y: 0.75, width: 21.5, height: 21.5, rx: 5, fill: side.colour });
            for (const pip of PIPS[face]) {
              draw(group, "circle", { cx: 5.5 + 6 * (pip % 3), cy: 5.5 + 6 * Math.floor(pip / 3), r: 2.2, fill: side.ink });
            }
          };
          attack.forEach((face, n) => die(25 * (3 - attack.length + n), face, sides[attacker], face > defence[n]));
          draw(row, "text", { x: 80, y: 16, "text-anchor": "middle", "font-size": 13 }, ":");
          defence.forEach((face, n) => die(87 + 25 * n, face, sides[defender], face >= attack[n]));
        }
      },
    };

    for (const spot of spots) {
      assign(spot.node, { role: "button", tabindex: spot === current ? 0 : -1, "aria-describedby": `board-near-${spot.n}` });
    }
    svg.setAttribute("aria-describedby", "board-keys");
    // Not on the SVG, which a listener for focus would make a tab stop in Chromium.
    root.addEventListener("focusin", ({ target }) => {
      if (!target.matches(".board-territory")) return;
      point(spots[target.dataset.place]);
      board.flyTo([current.name]);
    });
    root.addEventListener("focusout", () => point(null));
    svg.addEventListener("keydown", (event) => {
      const action = !(event.altKey || event.ctrlKey || event.metaKey) && pressed(event);
      if (!action) return;
      event.preventDefault();
      action();
    });
    for (const button of all("[data-zoom]")) button.addEventListener("click", zooms[button.dataset.zoom]);
    listen(root, camera, tapped);
    root.style.setProperty("--shape", size[0] / size[1]);
    root.classList.add("board-live");
    render();
    measure();
    new ResizeObserver(measure).observe(svg);
    // It opens on the whole map, unless that hides too many names.
    if (all(".board-name.board-hidden").length > spots.length * (camera.width < 600 ? 0.1 : 0.35) && data.home.length) {
      const [x, y] = camera.around(data.home.map((name) => spotOf(name).at), camera.readable);
      camera.move(x, y, camera.readable);
      if (!camera.shows(current.at)) camera.move(...current.at, camera.readable);
    }
    return board;
  }

  let mounted = null;
  function mount() {
    const root = document.querySelector(".board-view");
    if (root && mounted?.element !== root) mounted = create(root);
    return root && mounted;
  }
  addEventListener("DOMContentLoaded", mount);
  return { mount, draw };
})();
