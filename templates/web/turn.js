"use strict";
// Joins the board, the orders box and the controls of turn.jinja, which has all the words.
(() => {
  const root = document.getElementById("turn"), board = root && Board.mount();
  if (!board) return;
  const one = (selector) => root.querySelector(selector), all = (selector) => [...root.querySelectorAll(selector)];
  const { turn, words } = JSON.parse(one("script").textContent), { options, mode } = turn;
  const say = (key, values) => words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
  const taps = new Taps(turn, board, Draft.set), prompt = one(".prompt"), slider = one("[type=range]");
  const continentOf = (name) => Object.keys(turn.continents).find((key) => turn.continents[key].members.includes(name));
  const armies = (n) => say(n === 1 ? "army" : "armies", { n });

  // ---- Words

  // The chance of the attack's last target, or null in fog and with too many armies.
  function chanceOf(order) {
    const { attackers, defenders } = order.battle;
    return defenders.includes(null) ? null : Odds.chain(options, order, attackers, defenders)?.at(-1) ?? null;
  }

  function percent(chance, { isBest }) {
    const figure = chance > 0.9995 ? words.nearlySure : chance > 0 && chance < 0.0005 ? words.nearlyNone : `${(100 * chance).toFixed(1)}%`;
    return isBest ? say("atBest", { percent: figure }) : figure;
  }

  function aboutAttack(order) {
    const { battle } = order, chance = chanceOf(order), [source, ...targets] = battle.path;
    const route = [`${source} (${battle.attackers})`, ...targets.map((name, n) => `${name} (${battle.defenders[n] ?? "?"})`)];
    const facts = { route: (route.length > 3 ? [route[0], "…", route.at(-1)] : route).join(" → ") };
    if (chance === null) return say(battle.defenders.includes(null) ? "inFog" : "tooMany", facts);
    return say(100 * chance < order.chance ? "underGuard" : targets.length > 1 ? "chainOdds" : "odds", { ...facts, percent: percent(chance, battle) });
  }

  // What has just been done, and what to do next.
  function guidance() {
    const { step, view, source, current, targets } = taps, name = source, send = words[`send-${mode}`];
    if (board.past) return ["", words.past];
    if (step === "standing") return ["", words[`standing-${mode}`]];
    if (step === "claim") {
      const news = view.claims.includes(name) ? say("claimed", { name, n: view.claims.indexOf(name) + 1 }) : "";
      return [news, view.claims.length ? words.claimMore : words.claim];
    }
    if (step === "place") {
      const news = name ? say("placed", { name, armies: armies(view.armies(name)) }) : "";
      if (view.left) return [news, say(name ? "placeMore" : "place", { armies: armies(view.left) })];
      if (mode !== "deploy") return [news, words.takeBack];
      return [news, turn.namesCapital && !(view.capital && taps.text) ? words.nameCapital : send];
    }
    if (step === "end") return ["", words[`ended-${mode}`]];
    const moved = current?.moved;
    const news = moved ? say(moved.isBest ? "movedAtBest" : "moved", { ...moved, armies: armies(moved.armies) }) : current ? aboutAttack(current) : "";
    if (step === "fortify") {
      if (view.last("fortify") && !name) return [news, words[view.mayFortify ? "fortifyAgain" : `ended-${mode}`]];
      return [news, name ? say(targets.length ? "fortifyTo" : "cannotFortify", { name }) : words.fortify];
    }
    if (current) return [news, targets.length ? `${words.attackOn} ${send}` : send];
    if (name) return ["", say(targets.length ? "attackFrom" : "cannotAttack", { name, armies: armies(view.armies(name)) })];
    return ["", view.hasMoved ? `${words.attackAgain} ${send}` : words[`attack-${mode}`]];
  }

  // ---- The controls

  function offer(name, isShown, label) {
    for (const control of all(`[data-do=${name}]`)) {
      control.hidden = !isShown || board.past;
      if (isShown && label) control.textContent = label();
    }
  }

  // `choices` are [words, the fields of the order that they set].
  function fill(select, order, choices) {
    const isSet = ([, fields]) => Object.entries(fields).every(([key, value]) => (order[key] ?? null) === value);
    if (!choices.some(isSet)) choices.push([words.asTyped, {}]);
    select.replaceChildren(...choices.map(([label, fields]) => new Option(label, JSON.stringify(fields))));
    select.selectedIndex = choices.findIndex(isSet);
  }

  function showAttackChoices(order) {
    const kept = [...Array(Math.min(order.battle.attackers, 101)).keys()].slice(2);
    fill(one("[data-do=rolls]"), order, [
      [words.toTheEnd, { rolls: null, until: null }], [words.once, { rolls: 1, until: null }],
      ...[2, 3].map((n) => [say("times", { n }), { rolls: n, until: null }]),
      ...kept.map((n) => [say("until", { n }), { rolls: null, until: n }]),
    ]);
    fill(one("[data-do=move]"), order, [
      [order.until ? say("leave", { n: order.until }) : words.moveAll, { move: null, leave: null }], [words.moveFewest, { move: "min", leave: null }],
      ...kept.filter((n) => n !== order.until).map((n) => [say("leave", { n }), { move: null, leave: n }]),
    ]);
    fill(one("[data-do=guard]"), order, [[words.noGuard, { chance: null }], ...[25, 50, 60, 75, 90].map((n) => [say("guard", { n }), { chance: n }])]);
  }

  function targetButton(name) {
    const [order] = taps.attackOn(name), chance = chanceOf(order), button = document.createElement("button");
    button.textContent = chance === null ? `→ ${name}` : `→ ${name} ${percent(chance, order.battle)}`;
    button.ariaLabel = say("attackLabel", { target: button.textContent.slice(2) });
    return Object.assign(button, { type: "button", className: "quiet", value: name, onclick: act(() => taps.tap(name), true) });
  }

  function showControls() {
    const { step, view, source, previous, current } = taps, isPlacing = step === "place" && source && view.isFriendly(source);
    const attack = step === "attack" && current?.battle && current, moved = step !== "end" && current?.moved;
    offer("standing", step === "standing");
    offer("trade", taps.mayTrade);
    offer("continent", step === "claim" && source, () => say("continent", { name: continentOf(source) }));
    offer("any", step === "claim");
    one("[data-do=any] input").checked = Boolean(view.last("claim")?.any);
    offer("place", isPlacing && (view.left || taps.placing));
    for (const button of all("[data-do=place]")) button.disabled = button.value < 0 ? !taps.placing : !view.left;
    offer("capital", turn.namesCapital && source && (view.isMine(source) || view.claims.includes(source)) && view.capital !== source);
    offer("rolls", attack);
    offer("move", attack && options.occupy !== "survivors");
    offer("guard", attack && mode !== "turn");
    if (attack) showAttackChoices(attack);
    offer("amount", moved);
    if (moved) Object.assign(slider, { max: moved.most, value: moved.armies });
    offer("advance", taps.advancing, () => say("advance", { from: taps.advancing, to: view.conquest[1] }));
    offer("fortify", step === "attack" && previous && view.routes(previous).includes(source), () => say("fortifyFrom", { name: previous }));
    one(".targets").replaceChildren(...(step === "attack" && !board.past ? taps.targets.map(targetButton) : []));
    one("[data-do=now]").hidden = !board.past;
    const open = { place: taps.mayPlace, attack: !view.left && !view.fortified, fortify: !view.left, end: !view.left };
    for (const button of all("[data-do=step]")) {
      button.disabled = step === "standing" || !open[button.value];
      button.ariaPressed = String(button.value === step);
    }
    one("[data-do=undo]").disabled = !Draft.mayUndo;
    // A plan is taken only whole.
    const isPartOfAPlan = mode === "plan" && view.left > 0 && !view.unread.length && view.done.length > 0;
    one(".send").disabled = !taps.text.trim() || taps.text.trim() === "queue" || isPartOfAPlan;
    root.classList.toggle("turn-past", board.past);
  }

  function showOnBoard() {
    const { step, view, source, targets } = taps;
    board.reset();
    for (const [name, { hidden, ...held }] of view.held) if (!hidden) board.set(name, held);
    view.claims.forEach((name, n) => board.set(name, { owner: board.seat, armies: n + 1 }));
    board.arrows(view.arrows);
    board.mark("selected", source ? [source] : []);
    board.mark("target", targets);
    const ready = source ? [] : board.names.filter((name) => step === "attack" && view.targets(name).length);
    board.mark("changed", step === "place" ? view.done.filter(({ placed }) => placed).map(({ name }) => name) : ready);
    document.getElementById("preview").hidden = board.past || !view.last("attack");
    if (turn.namesCapital) board.capitals(view.capital ? [view.capital] : []);
  }

  function show() {
    const hadFocus = root.contains(document.activeElement) && document.activeElement;
    const [news, next] = guidance(), { remark, view } = taps, note = document.getElementById("unread");
    const texts = [remark ? say(remark[0], { name: remark[1] }) : news, next];
    all(".prompt :is(b, span)").forEach((part, n) => { if (part.textContent !== texts[n]) part.textContent = texts[n]; });
    const unread = taps.showsStanding ? [] : view.unread;
    note.textContent = unread.length ? say(unread.length > 1 ? "unreadLines" : "unreadLine", { lines: unread.join(", ") }) : "";
    Draft.box.rows = Math.max(3, Math.min(taps.lines.length + 1, 12));
    showControls();
    showOnBoard();
    if (hadFocus && (hadFocus.disabled || !hadFocus.offsetParent)) prompt.focus({ preventScroll: true });
  }

  // ---- Events

  let isActing = false;
  const act = (action, follows = false) => (event) => {
    isActing = true;
    taps.remark = null;
    action(event);
    isActing = false;
    show();
    one(".choices").scrollLeft = 0;
    if (follows && taps.source) board.flyTo([taps.source]);
  };
  const moving = (n) => taps.change({ armies: n >= taps.current.moved.most ? "all" : Math.max(1, n) });
  const clicks = {
    trade: () => taps.trade(),
    continent: () => taps.claim(turn.continents[continentOf(taps.source)].members),
    place: ({ value }) => taps.place(Number(value)),
    capital: () => taps.capital(),
    advance: () => taps.advance(),
    fortify: () => taps.fortify(taps.previous, taps.source),
    amount: ({ value }) => moving(taps.current.moved.armies + Number(value)),
    step: ({ value }) => { board.showPast(null); taps.goTo(value); },
    now: () => board.showPast(null),
    undo() {
      const { source, step } = taps;
      Draft.undo();
      taps.startsAgain = false;
      taps.read(Draft.box.value);
      taps.forget();
      if (step === "place" || taps.step === "place") taps.source = source;
    },
    standing({ value }) {
      taps.startsAgain = true;
      Draft.set(value === "change" ? turn.standing : "");
      taps.read(Draft.box.value);
    },
  };
  for (const button of all("button[type=button]")) button.addEventListener("click", act(() => clicks[button.dataset.do](button)));
  for (const select of all("select")) select.addEventListener("change", act(() => taps.change(JSON.parse(select.value))));
  slider.addEventListener("input", act(() => moving(Number(slider.value))));
  one("[data-do=any] input").addEventListener("change", act(({ target }) => taps.claimAny(target.checked)));
  board.element.addEventListener("board:choose", act((event) => { event.preventDefault(); taps.tap(event.detail.name); }));
  board.element.addEventListener("board:clear", act(() => taps.forget()));
  board.element.addEventListener("board:time", () => isActing || show());
  Draft.box.addEventListener("draft:change", () => {
    if (isActing) return;
    taps.forget();
    taps.read(Draft.box.value);
    show();
  });

  const side = board.sides[board.seat];
  Board.draw(one(".prompt svg"), "polygon", { points: side.outlines[0], fill: side.colour });
  root.hidden = false;
  // Beside the board there is room for the story.
  if (getComputedStyle(root).position === "static") document.getElementById("story")?.setAttribute("open", "");
  Draft.box.form.querySelector(".send").hidden = true;
  taps.read(Draft.box.value);
  show();
})();
