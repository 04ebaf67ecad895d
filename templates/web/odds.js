"use strict";
// The dice of an attack and its exact chances, as pbem/rules/battle.py and odds.py have them.
// An order is {rolls, dice, until, move, leave}, and `options` are the game's.
const Odds = (() => {
  const MOST_ARMIES = 2000, NEGLIGIBLE = 1e-13;

  // For each number of attacking and defending dice: [attacker's losses, defender's, chance].
  const outcomes = [1, 2, 3].map((attack) => [1, 2].map((defence) => {
    const throws = 6 ** (attack + defence), atStake = Math.min(attack, defence), ways = Array(atStake + 1).fill(0);
    for (let n = 0; n < throws; n++) {
      const faces = [...n.toString(6).padStart(attack + defence, "0")];
      const [mine, theirs] = [faces.slice(0, attack), faces.slice(attack)].map((dice) => dice.sort().reverse());
      ways[theirs.filter((face, place) => mine[place] > face).length]++;
    }
    return ways.map((count, kills) => [atStake - kills, kills, count / throws]);
  }));

  // The dice of the next roll, or 0 if there is none.
  function dice(options, order, attackers, defenders) {
    if (attackers < options.attack_minimum) return 0;
    const most = Math.min(3, attackers - 1, order.dice ?? 3);
    if (!order.until) return most;
    for (let count = most; count; count--) {
      const atStake = Math.min(count, defenders, 2);
      const worst = !order.move && !order.leave && defenders <= atStake ? count : atStake;
      if (attackers - worst >= order.until) return count;
    }
    return 0;
  }

  function movingIn(options, order, attackers, rolled, isLastStep) {
    const move = isLastStep ? order.move : null;
    if (options.occupy === "survivors" || move === "min") return rolled;
    const wanted = attackers - (order.leave ?? (order.move ? 1 : order.until) ?? 1);
    return Math.max(rolled, Number.isInteger(move) ? Math.min(wanted, move) : wanted);
  }

  // From the chance of each number of attackers, the chance of each number that moves in.
  function battle(options, order, arrivals, defenders) {
    const blank = () => new Float64Array(arrivals.length), movedIn = blank();
    let rows = new Map([[defenders, arrivals]]);
    for (let rolls = order.rolls ?? 1; rolls && rows.size; rolls--) {
      // Without a limit on rolls, one sweep follows the battle to its end.
      const next = order.rolls ? new Map() : rows;
      for (let left = defenders; left; left--) {
        const row = rows.get(left) ?? [];
        for (let armies = row.length - 1; armies > 1; armies--) {
          const rolled = row[armies] > NEGLIGIBLE && dice(options, order, armies, left);
          if (!rolled) continue;
          for (const [lost, kills, chance] of outcomes[rolled - 1][Math.min(left, 2) - 1]) {
            if (kills === left) {
              movedIn[movingIn(options, order, armies, rolled, false)] += row[armies] * chance;
            } else {
              if (!next.has(left - kills)) next.set(left - kills, blank());
              next.get(left - kills)[armies - lost] += row[armies] * chance;
            }
          }
        }
        rows.delete(left);
      }
      rows = next;
    }
    return movedIn;
  }

  // The chance that each target of a chain falls, or null if the armies are too many.
  function chain(options, order, attackers, defenders) {
    const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
    if (Math.max(attackers, sum(defenders)) > MOST_ARMIES) return null;
    let arrivals = new Float64Array(attackers + 1).fill(1, attackers);
    return defenders.map((armies) => sum((arrivals = battle(options, order, arrivals, armies))));
  }

  return { dice, movingIn, chain };
})();
