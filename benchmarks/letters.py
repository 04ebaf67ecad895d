"""Times the six letters of one turn or round: python -m benchmarks.letters [TURNS]

The time is processor time, from the letters' content to their encoded MIME parts. Each game has
its own names, and the games take their turns in rotation, as on a busy server.
"""

import gc
import sys
import time
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import mean

from pbem.letters.sample_game import NAMES, SampleGame
from pbem.letters.writer import Writer
from pbem.mail.compose import encode_body, encode_headers, encode_part
from pbem.maps import load_map
from pbem.maps.art import Art
from pbem.pictures import prepare
from pbem.presets import load_rules

TURNS_A_GAME = 10
MAPS_IN_ROTATION = 20


def game_turns(board, rules, seed, prepared):
    """The letters of each of a game's early turns."""
    names = [f"{name}{chr(97 + seed % 26)}{chr(97 + seed // 26 % 26)}" for name in NAMES]
    game = SampleGame(board, rules, names, seed)
    game.play_until(1)
    while game.state.turn <= TURNS_A_GAME and len(game.state.alive()) == len(names):
        since = len(game.events)
        game.play_until(game.state.turn + 1)
        facts = game.facts(name=f"game{seed}", prepared=prepared)
        kinds = dict.fromkeys(range(len(names)), "status")
        kinds |= dict.fromkeys(game.state.to_move, "your-turn")
        yield [game.letter(kind, seat, since, game=facts) for seat, kind in kinds.items()]


def moments_of(wanted, maps=1, **changes):
    world, (name, options) = load_map("world"), load_rules("classic")
    # The world at slightly different heights is so many different maps of the same cost.
    width, height = Art.from_bytes(world.art).size
    arts = (replace(Art.from_bytes(world.art), size=(width, height + 2 * n)) for n in range(maps))
    boards = [replace(world, art=art.to_bytes()) for art in arts]
    prepared = [prepare(board.map, board.art) for board in boards]
    rules = name, replace(options, **changes)
    games = [
        game_turns(boards[seed % maps], rules, seed, prepared[seed % maps])
        for seed in range(max(maps, wanted // TURNS_A_GAME))
    ]
    return list(filter(None, chain.from_iterable(zip_longest(*games))))


def encoded(writer, letters):
    """The bytes that each letter takes to send."""
    sizes, parts = [], {}
    for content in letters:
        letter = writer.write(content)
        head = encode_headers(
            [("To", f"{content.reader}@example.org"), ("Subject", letter.subject)]
        )
        for picture in letter.pictures:
            if picture.cid not in parts:
                parts[picture.cid] = encode_part(
                    picture.png, "image/png", picture.filename, picture.cid
                )
        pictures = sum(len(parts[picture.cid]) for picture in letter.pictures)
        sizes.append(len(head) + len(encode_body(letter.text, letter.html)) + pictures)
    return sizes


def measure(what, moments):
    writer, times, sizes = Writer(), [], []
    list(writer.warm_up())
    gc.freeze()  # A server does not hold all these games for the collector to go over.
    for letters in moments:
        start = time.process_time()
        sizes += encoded(writer, letters)
        times.append(1000 * (time.process_time() - start))
    # The first quarter meets most badges and arrows for the first time.
    print(f"| {what} | {mean(times[len(times) // 4 :]):.1f} ms | {mean(sizes) / 1000:.1f} KB |")


def main(wanted):
    print("| Six letters on the world map | Mean time | Mean letter |\n|---|---|---|")
    measure("A turn", moments_of(wanted))
    measure(
        f"A turn, with {MAPS_IN_ROTATION} maps in rotation",
        moments_of(4 * wanted, MAPS_IN_ROTATION),
    )
    measure("A round, together and in fog", moments_of(wanted // 2, turns="together", fog=True))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
