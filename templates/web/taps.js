"use strict";
// What a tap or a button does to the orders. The text is the only record of them: each change
// rewrites it, and the preview is read from it afresh. turn.js shows all this.
class Taps {
  source = null; // The selected territory.
  previous = null; // The one selected before it.
  editing = null; // The kind of the order that was just written, and whose choices are shown.
  chosenStep = null;
  remark = null; // Why the last tap did nothing: a key of the page's words, and a territory.
  startsAgain = false;

  constructor(turn, board, onText) {
    Object.assign(this, { turn, board, onText, language: new OrderText(turn) });
    this.start = board.names.map((name) => [name, board.get(name)]);
  }

  read(text) {
    this.text = text;
    this.showsStanding = this.turn.standing !== null && !text.trim() && !this.startsAgain;
    this.lines = this.language.read(this.showsStanding ? this.turn.standing : text);
    this.view = new Preview(this.turn, this.board, this.start, this.lines);
  }

  forget() { this.source = this.previous = this.editing = this.remark = null; }

  get step() {
    const { view, turn: { mode } } = this;
    if (this.showsStanding) return "standing";
    if (mode === "claim") return "claim";
    if (mode === "deploy" || view.left || (this.chosenStep === "place" && this.mayPlace)) return "place";
    if (view.ended) return "end";
    return view.fortified || this.chosenStep === "fortify" ? "fortify" : "attack";
  }

  get mayPlace() { return Boolean(this.view.left || (this.view.last("place") && !this.view.hasMoved && !this.view.ended)); }
  get mayTrade() { return this.turn.sets.length > 0 && !(this.showsStanding || this.view.traded || this.view.hasMoved || this.view.ended); }
  get current() { return this.view.last(this.editing); }
  get placing() { return this.view.done.findLast(({ kind, name }) => kind === "place" && name === this.source); }

  // Where the selected territory can attack or fortify.
  get targets() {
    const { step, source, view } = this;
    if (source && step === "attack") return view.targets(source);
    return source && step === "fortify" && view.mayFortify ? view.routes(source) : [];
  }

  // The territory from which more armies could follow the last conquest.
  get advancing() {
    const { view, source } = this, [from] = view.conquest;
    if (this.step !== "attack") return null;
    if (source && source !== from && view.mayAdvance(source)) return source;
    return from && !view.last("attack") && !view.last("advance") && view.mayAdvance(from) ? from : null;
  }

  // The attack that a tap on this target would give, and the order that it would lengthen.
  attackOn(target) {
    const { view, source } = this, last = view.done.findLast((order) => order.battle || order.moved);
    const goesOn = last?.battle && last.targets.at(-1) === source && !last.move && view.armies(source) > (last.until ?? 0);
    const battle = view.battle([source, target]);
    if (!goesOn) return [{ kind: "attack", source, targets: [target], battle }];
    const path = [...last.battle.path, target], defenders = [...last.battle.defenders, ...battle.defenders];
    return [{ ...last, source: path[0], targets: path.slice(1), battle: { ...last.battle, path, defenders } }, last];
  }

  // Adds the order, or puts it in the place of an old one.
  put(order, old) {
    const { language } = this;
    let text = old ? language.replacing(this.lines, old, order) : language.adding(this.lines, order);
    const lines = language.read(text), orders = lines.flatMap((line) => line.orders ?? []);
    if (this.turn.mode === "queue" && order && !orders.some(({ kind }) => kind === "queue")) text = language.adding(lines, { kind: "queue" });
    this.startsAgain = true;
    this.read(text);
    this.onText(text);
  }

  tap(name) {
    const { step, view } = this;
    this.remark = null;
    if (step === "claim") return this.claim([name]);
    if (step === "standing" || step === "end" || (step === "fortify" && !view.mayFortify)) return;
    if (this.targets.includes(name)) return step === "attack" ? this.attack(name) : this.fortify(this.source, name);
    if (!(step === "place" ? view.isFriendly(name) : view.isMine(name))) {
      this.remark = [step === "attack" && !view.isFriendly(name) ? "outOfReach" : "notYours", name];
      return;
    }
    const again = name === this.source && step === "fortify";
    Object.assign(this, { previous: this.editing ? null : this.source, source: again ? null : name, editing: null });
    if (step === "place" && view.left) this.place(1);
  }

  claim(names) {
    const { view } = this, old = view.last("claim"), free = names.filter((name) => view.held.get(name).owner === null);
    if (!free.length) return void (this.remark = ["taken", names[0]]);
    const listed = names.length === 1 && view.done.find((order) => order.names?.includes(names[0]));
    this.source = listed ? null : names.length === 1 ? names[0] : this.source;
    if (listed) return this.putClaim({ ...listed, names: listed.names.filter((name) => name !== names[0]) }, listed);
    const added = free.filter((name) => !view.claims.includes(name));
    this.putClaim({ kind: "claim", names: [...(old?.names ?? []), ...added], any: old?.any ?? true }, old);
  }

  claimAny(any) {
    const old = this.view.last("claim");
    this.putClaim({ kind: "claim", names: old?.names ?? [], any }, old);
  }

  putClaim(order, old) { this.put(order.names.length || order.any ? order : null, old); }
  capital() { this.put({ kind: "capital", name: this.source }, this.view.last("capital")); }

  trade() {
    const all = this.view.done.find((order) => order.armies === "all");
    // The new armies are the player's to place, and must not go where `all` went.
    if (all) this.put({ ...all, armies: all.placed }, all);
    this.put({ kind: "trade", figures: [] });
  }

  // Fewer than none takes armies back.
  place(more) {
    const old = this.placing, armies = (old?.placed ?? 0) + Math.min(more, this.view.left);
    this.put(armies > 0 ? { kind: "place", name: this.source, armies } : null, old);
    this.chosenStep = this.previous = null;
  }

  attack(target) {
    this.put(...this.attackOn(target));
    this.edit("attack");
  }

  fortify(source, target) {
    this.put({ kind: "fortify", source, target, armies: "all" });
    this.edit("fortify");
  }

  advance() {
    const source = this.advancing;
    this.put({ kind: "advance", source: source === this.view.conquest[0] ? null : source, armies: "all" });
    this.edit("advance");
  }

  change(choices) {
    this.put({ ...this.current, ...choices }, this.current);
    this.edit(this.editing);
  }

  edit(kind) {
    this.forget();
    this.editing = kind;
    this.source = kind === "fortify" ? null : this.current?.reached ?? this.current?.moved.to;
  }

  goTo(step) {
    const end = this.view.last("end"), { source } = this;
    if (end || step === "end") this.put(end ? null : { kind: "end" }, end);
    this.forget();
    this.chosenStep = step;
    if (step === "place") this.source = this.view.last("place")?.name ?? source;
    if (step === "fortify" && this.view.last("fortify")) this.edit("fortify");
  }
}
