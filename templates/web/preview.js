"use strict";
// The board after some orders, if every attack wins without a loss. The server's review allows all
// that is possible on this board (pbem/rules/best_case.py). `turn` is from pbem/web/turn.py.
class Preview {
  constructor(turn, board, start, lines) {
    Object.assign(this, { turn, board, options: turn.options, left: turn.toPlace, capital: turn.capital });
    Object.assign(this, { conquest: turn.conquest, fortified: turn.fortified, ended: false, traded: false });
    this.held = new Map(start.map(([name, held]) => [name, held.hidden ? { owner: null, armies: 1, hidden: true } : { ...held }]));
    this.claims = [];
    this.arrows = [];
    this.fought = new Set();
    this.done = []; // The orders that were followed, each with what came of it.
    this.unread = []; // The numbers of the other lines.
    lines.forEach(({ orders, inMessage }, n) => {
      const followed = orders?.map((order) => this.follow(order));
      if (!inMessage && !followed?.every(Boolean)) this.unread.push(n + 1);
    });
  }

  armies(name) { return this.held.get(name).armies; }
  isMine(name) { return this.held.get(name).owner === this.board.seat; }
  isFriendly(name) { return this.turn.team.includes(this.held.get(name).owner); }
  last(kind) { return this.done.findLast((order) => order.kind === kind); }
  get hasMoved() { return this.arrows.length > 0; }
  get mayFight() { return !(this.left || this.fortified || this.ended); }
  get mayFortify() { return !(this.left || this.ended || (this.last("fortify") && this.options.fortify_moves === "one")); }

  targets(source) {
    const isAble = this.isMine(source) && this.armies(source) >= this.options.attack_minimum;
    return isAble ? this.board.borders(source).filter((name) => !this.isFriendly(name)) : [];
  }

  routes(source) {
    if (!this.isMine(source) || this.armies(source) < 2) return [];
    const rule = this.options.fortify, found = new Set([source]);
    for (const from of found) {
      for (const name of rule === "anywhere" ? this.board.names : this.board.borders(from)) if (this.isFriendly(name)) found.add(name);
      if (rule !== "connected") break;
    }
    return [...found].slice(1);
  }

  mayAdvance(source) {
    const [from, into] = this.conquest, { occupy } = this.options;
    const isAllowed = occupy === "anywhere" ? source !== into : occupy === "source" && source === from;
    return Boolean(into) && isAllowed && this.mayFight && this.isMine(source) && this.armies(source) > 1;
  }

  follow(order) {
    const stage = { claim: ["claim", "capital"], deploy: ["place", "capital"] }[this.turn.mode];
    const fits = stage ? stage.includes(order.kind) : !["claim", "capital"].includes(order.kind);
    const followed = order.kind === "queue" || (fits && this[`${order.kind}Order`](order));
    if (followed) this.done.push(order);
    return followed;
  }

  claimOrder({ names }) {
    this.claims = [...new Set([...this.claims, ...names.filter((name) => this.held.get(name).owner === null)])];
    return true;
  }

  capitalOrder({ name }) { return this.turn.namesCapital && (this.turn.mode === "claim" || this.isMine(name)) && (this.capital = name); }

  endOrder() { return !this.left && (this.ended = true); }

  tradeOrder({ figures }) {
    const set = this.turn.sets.find((each) => !figures.length || String(each.figures) === String(figures.toSorted()));
    if (!set || this.traded || this.hasMoved || this.ended) return false;
    this.left += set.armies;
    if (set.pictured) this.held.get(set.pictured).armies += this.options.territory_bonus;
    return (this.traded = true);
  }

  placeOrder(order) {
    order.placed = order.armies === "all" ? this.left : order.armies;
    if (!this.isFriendly(order.name) || !order.placed || order.placed > this.left) return false;
    this.left -= order.placed;
    this.held.get(order.name).armies += order.placed;
    return true;
  }

  attackOrder(order) {
    const able = this.board.names.filter((name) => this.targets(name).includes(order.targets[0]));
    const path = [order.source ?? (able.length === 1 ? able[0] : null), ...order.targets];
    const isJoined = () => order.targets.every((name, n) => this.board.borders(path[n]).includes(name) && !this.isFriendly(name));
    if (!this.mayFight || !able.includes(path[0]) || !isJoined() || this.armies(path[0]) <= order.until) return false;
    order.battle = this.battle(path);
    order.reached = path[0];
    this.conquest = [];
    order.targets.forEach((to, n) => this.arrows.push({ from: path[n], to, kind: "attack" }));
    for (const name of path) this.fought.add(name);
    for (const target of order.targets) {
      const there = this.armies(order.reached), isLast = target === path.at(-1);
      const dice = Odds.dice(this.options, order, there, this.armies(target));
      if (!dice || (order.rolls ?? Infinity) * Math.min(dice, 2) < this.armies(target)) break;
      // With `until`, the roll that conquers may have fewer dice than the first.
      const rolled = Odds.dice(this.options, order, there, 1) || dice;
      this.held.set(target, { owner: this.board.seat, armies: 0 });
      this.shift(order.reached, target, Odds.movingIn(this.options, order, there, rolled, isLast));
      if (isLast) this.conquest = [order.reached, target];
      order.reached = target;
    }
    return true;
  }

  // What the odds along this path rest on. `isBest` if earlier dice decide its armies.
  battle(path) {
    const defenders = path.slice(1).map((name) => (this.held.get(name).hidden ? null : this.armies(name)));
    return { path, attackers: this.armies(path[0]), defenders, isBest: path.some((name) => this.fought.has(name)) };
  }

  advanceOrder(order) {
    const source = order.source ?? this.conquest[0];
    return Boolean(source) && this.mayAdvance(source) && this.move(order, source, this.conquest[1]);
  }

  fortifyOrder(order) {
    const isLegal = this.mayFortify && this.routes(order.source).includes(order.target);
    return isLegal && this.move(order, order.source, order.target) && (this.fortified = true);
  }

  move(order, from, to) {
    const most = this.armies(from) - 1, armies = order.armies === "all" ? most : order.armies;
    if (armies > most) return false;
    order.moved = { from, to, armies, most, isBest: this.fought.has(from) };
    if (order.moved.isBest) this.fought.add(to);
    this.shift(from, to, armies);
    this.arrows.push({ from, to, kind: "fortify" });
    return true;
  }

  shift(from, to, armies) {
    this.held.get(from).armies -= armies;
    this.held.get(to).armies += armies;
  }
}
