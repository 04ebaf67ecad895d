"""Orders that are likely enough to be legal, with every modifier, and often not."""

from pbem.rules.orders import Advance, Attack, Claim, End, Fortify, Place, Trade


def random_order(rng, state, seat):
    board, own = state.map, state.held(seat)

    def sometimes(*values):
        return rng.choice(values) if rng.random() < 0.25 else None

    def strong():
        return rng.choices(own, [state.armies[name] ** 2 for name in own])[0]

    def enemies(name):
        return [other for other in board.borders[name] if state.owner[other] != seat]

    if state.stage == "claim":
        ranked = rng.sample(board.names, rng.randint(1, len(board.names)))
        return Claim(tuple(ranked), rng.random() < 0.3)
    count, kind = rng.choice(["all", 1, 2, 3, 6]), rng.random()
    if kind < (0.8 if state.sides[seat].to_place else 0.03):
        return Place(rng.choice([name for name in own if enemies(name)] or own), count)
    if state.sides[seat].to_place and kind < 0.95:
        return Trade(sometimes(("infantry",) * 3, ("infantry", "cavalry", "joker")))
    if kind < 0.7:
        path = [strong()]
        for _ in range(rng.randint(1, 4)):
            if onward := [name for name in enemies(path[-1]) if name not in path]:
                path.append(rng.choice(onward))
        return Attack(
            path[0],
            tuple(path[1:] or [rng.choice(board.names)]),
            rolls=sometimes(1, 2, 3),
            dice=sometimes(1, 2, 3),
            until=sometimes(1, 2, 4),
            move=sometimes("min", "all", 1, 4),
            leave=sometimes(1, 2, 5),
        )
    if kind < 0.85:
        return Advance(count, sometimes(strong()))
    if kind < 0.97:
        source = rng.choice([strong(), *state.last_conquest])
        return Fortify(source, rng.choice([*board.borders[source], *state.last_conquest]), count)
    return End()
