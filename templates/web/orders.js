"use strict";
// The text of the orders box as lines of strict orders. A line that is not understood here has
// `orders` null, and is always kept as it was typed: the server reads much more than this does.
class OrderText {
  static ENDINGS = {
    rolls: / (once|\d+ times?)/, dice: / with ([1-3]) di(?:c?e)/, until: / until (\d+)(?: left)?/,
    move: / move (\d+|min|all)/, leave: / leave (\d+)/, chance: / if (\d+) ?%/,
  };

  // `spellings` has the ways to write each territory, the usual one first.
  constructor({ spellings, continents }) {
    const groups = [...Object.values(continents).map(({ spelling, members }) => [spelling, members]),
      ...Object.entries(spellings).flatMap(([name, ways]) => ways.map((way) => [way, [name]]))];
    const meanings = new Map(groups.map(([way, names]) => [way.toLowerCase(), names]));
    const ways = [...meanings.keys()].sort((a, b) => b.length - a.length);
    const escaped = ways.map((way) => way.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
    Object.assign(this, { spellings, ways, meanings });
    this.anyName = new RegExp(`(?<=^|[ ,>])(?:${escaped.join("|")})(?=$|[ ,.]|->)`, "g");
  }

  read(text) {
    let inMessage = false;
    return (text ? text.split("\n") : []).map((typed) => {
      // Such a line takes the rest of the text as its message.
      inMessage ||= /^\s*(say|tell\b[^:]*|dispute)\s*:\s*$/i.test(typed);
      const parts = typed.split(";").filter((part) => part.trim()).map((part) => this.readOne(part));
      return { typed, inMessage, orders: inMessage || parts.includes(null) ? null : parts.flat() };
    });
  }

  readOne(typed) {
    const text = typed.toLowerCase().replace(/\s+/g, " ").trim().replace(/→/g, "->");
    if (text.includes("#")) return null;
    let line = text.replace(this.anyName, (way) => `#${this.ways.indexOf(way)}`).replace(/\.$/, "");
    const groups = (line.match(/#\d+/g) ?? []).map((mark) => this.meanings.get(this.ways[mark.slice(1)]));
    const names = groups.flat(), count = (word) => (word === "once" ? 1 : /^\d/.test(word) ? parseInt(word) : word);
    line = line.replace(/#\d+/g, "#").replace(/ ?-> ?/g, " to ").replace(/ ?, ?/g, ", ");
    if (/^claim ((#, )*(#|any))$/.test(line)) return [{ kind: "claim", names, any: line.endsWith("any") }];
    if (names.length > groups.length || /\b0+\b/.test(line)) return null;
    const counts = (line.match(/\d+|\ball\b/g) ?? []).map(count);
    if (/^place (\d+|all) ((on|in) )?#(, (\d+|all) ((on|in) )?#)*$/.test(line)) {
      return names.map((name, n) => ({ kind: "place", name, armies: counts[n] }));
    }
    if (/^(fortify|move) (\d+|all) (from )?# to #$/.test(line)) return [{ kind: "fortify", source: names[0], target: names[1], armies: counts[0] }];
    if (/^advance (\d+|all)( from #)?$/.test(line)) return [{ kind: "advance", source: names[0], armies: counts[0] }];
    if (/^trade(( (infantry|cavalry|artillery|joker)){3})?$/.test(line)) return [{ kind: "trade", figures: line.split(" ").slice(1) }];
    if (line === "capital #") return [{ kind: "capital", name: names[0] }];
    if (/^(end|done|pass)$/.test(line)) return [{ kind: "end" }];
    if (line === "queue") return [{ kind: "queue" }];
    const attack = { kind: "attack" };
    for (const [key, pattern] of Object.entries(OrderText.ENDINGS)) {
      line = line.replace(pattern, (_, value) => ((attack[key] = count(value)), ""));
    }
    if (line === "attack #") return [{ ...attack, targets: names }];
    if (line === "attack # from #") names.reverse();
    else if (!/^attack (from )?#( to #)+$/.test(line)) return null;
    return [{ ...attack, source: names[0], targets: names.slice(1) }];
  }

  // As pbem/orders/writer.py spells it.
  write(order) {
    const spell = (name) => this.spellings[name][0], { kind, armies, source, rolls, dice, until, move, leave, chance } = order;
    const rest = {
      claim: () => [[...order.names.map(spell), ...(order.any ? ["any"] : [])].join(", ")],
      trade: () => order.figures,
      place: () => [armies, spell(order.name)],
      capital: () => [spell(order.name)],
      advance: () => [armies, source && `from ${spell(source)}`],
      fortify: () => [armies, "from", spell(source), "to", spell(order.target)],
      attack: () => [
        [source, ...order.targets].filter(Boolean).map(spell).join(" -> "),
        rolls && (rolls === 1 ? "once" : `${rolls} times`), dice && `with ${dice} ${dice === 1 ? "die" : "dice"}`,
        until && `until ${until} left`, move && `move ${move}`, leave && `leave ${leave}`, chance && `if ${chance}%`,
      ],
    }[kind]?.() ?? [];
    return [kind, ...rest].filter(Boolean).join(" ");
  }

  // The text with one more order, at its place in a turn.
  adding(lines, order) {
    const stages = { queue: 0, capital: 1, claim: 2, trade: 2, place: 3, attack: 4, advance: 4, fortify: 5, end: 6 };
    // No order counts after `auto`, or below a signature line.
    const isLater = ({ typed, inMessage, orders }) =>
      inMessage || /^\s*(auto|--)\s*$/i.test(typed) || orders?.some(({ kind }) => stages[kind] > stages[order.kind]);
    const texts = lines.map(({ typed }) => typed), later = order.kind === "queue" ? 0 : lines.findIndex(isLater);
    texts.splice(later < 0 ? texts.findLastIndex((text) => text.trim()) + 1 : later, 0, this.write(order));
    return texts.join("\n");
  }

  // The text with another order in the place of this one, or with none.
  replacing(lines, old, order) {
    return lines.flatMap(({ typed, orders }) => {
      if (!orders?.includes(old)) return [typed];
      return orders.map((each) => (each === old ? order : each)).filter(Boolean).map((each) => this.write(each));
    }).join("\n");
  }
}
