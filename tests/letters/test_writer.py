import gc
import re
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser

from pbem.letters.content import Answer, AnswerLine, Content, Kind
from pbem.letters.plain import columns
from pbem.letters.sample_game import NOW, SampleGame
from pbem.letters.samples import sample_letters
from pbem.letters.writer import Writer
from pbem.mail.reading import LETTER_END, LETTER_MARK
from pbem.messages import Message
from pbem.orders import HELP
from pbem.presets import load_rules, preset_names
from pbem.rules import setup
from pbem.rules.engine import defend
from pbem.rules.orders import Claim, Defend


def test_there_is_a_sample_of_every_kind(contents):
    assert {content.kind for content in contents.values()} == set(Kind)


def test_every_letter_is_marked_at_both_ends(letters):
    for letter in letters.values():
        lines = letter.text.splitlines()
        assert lines[0].startswith(f"{LETTER_MARK} {letter.subject[:30]}")
        assert lines[-1] == LETTER_END
        inside = LexborHTMLParser(letter.html).css_first("#pbem-letter.pbem-letter").text().strip()
        assert inside.startswith(LETTER_MARK) and inside.endswith(LETTER_END)


def test_html_needs_nothing_remote_and_describes_its_pictures(letters):
    for letter in letters.values():
        page = LexborHTMLParser(letter.html)
        images = [image.attributes for image in page.css("img")]
        assert [image["src"] for image in images] == [f"cid:{p.cid}" for p in letter.pictures]
        assert all(image["alt"] for image in images)
        assert not page.css("script, link, svg, [href]:not(a)") and "url(" not in letter.html
        assert len(page.css("h1")) == 1
        assert all(cell.attributes.get("scope") for cell in page.css("th"))
    assert [p.filename for p in letters["game-over"].pictures] == ["chart.png", "map.png"]


@pytest.mark.parametrize("names", [["Ada", "Bob", "Cy"], ["王" * 40, "W" * 90, "Ünï 😀😀 " * 6]])
def test_text_fits_78_columns(writer, names):
    assert columns("王a😀") == 5
    for content in sample_letters(names).values():
        assert max(map(columns, writer.write(content).text.splitlines())) <= 78


def test_the_subject_says_what_is_due_on_the_readers_clock(writer, game):
    content = game.letter("your-turn", game.mover)
    armies = content.view.to_place
    subject = f"Your turn in friday, round 2: {armies} armies, due Sat 18:00"
    assert writer.write(content).subject == subject
    assert writer.write(replace(content, timezone="Asia/Tokyo")).subject.endswith("due Sun 02:00")
    assert writer.write(replace(content, timezone="Nowhere")).subject.endswith("due Sat 17:00")
    quick = game.facts(clock={"length": 30}, deadline=NOW + timedelta(seconds=30))
    assert writer.write(replace(content, game=quick)).subject.endswith("due Fri 18:00:30")


def test_the_armies_are_accounted_for(read, contents):
    for name in ("your-turn", "reminder"):
        text = read(contents[name])
        total, why = re.search(
            r"You have (\d+) armies to place by .*? That is (.*?)\. ", text
        ).groups()
        assert int(total) == contents[name].view.to_place
        assert int(total) == sum(map(int, re.findall(r"(\d+) for ", why)))


def test_the_text_has_the_whole_board(letters, contents):
    view, names = contents["status"].view, contents["status"].game.names
    board = letters["status"].text.split("== The whole board ==")[1].split("==")[0]
    found = {
        name: (owner, int(armies))
        for owner, held in re.findall(r"^  (\w+): (.*)", board.replace("\n    ", " "), re.M)
        for name, armies in (holding.rsplit(" ", 1) for holding in held.split(", "))
    }
    assert found == {name: (names[seat], view.armies[name]) for name, seat in view.owner.items()}


def test_only_the_reader_sees_their_cards_and_standing_orders(read, game):
    game.change(lambda play: setup.set_hand(play, 0, [42, 43, 0]))
    game.change(lambda play: defend(play, 0, Defend(1, "Siam")))
    facts, since = game.facts(), len(game.events) - 3
    own, other, watcher = (read(game.letter("status", s, since, game=facts)) for s in (0, 1, None))
    assert "Your cards: joker, joker and" in own and "Your cards can bring 4 more" in own
    paused = read(game.letter("status", 0, game=game.facts(status="paused")))
    assert "You have a set, now worth 4 armies" in paused
    assert "You defend Siam with 1 die" in own
    assert "joker" not in other + watcher and "defend" not in other + watcher
    assert "Your " not in watcher


@pytest.mark.parametrize("kind", ["status", "info", "ruling", "rejected", "digest", "message"])
def test_any_letter_with_a_board_teaches_the_mover(read, game, kind):
    text = read(game.letter(kind, game.mover))
    assert "armies to place" in text and "Sat 18:00 CET" in text and "Type: " in text
    assert "Type: " not in read(game.letter(kind, (game.mover + 1) % 4))
    paused = read(game.letter(kind, game.mover, game=game.facts(status="paused", deadline=None)))
    assert "Type: " not in paused and "The game is paused" in paused


def test_a_player_whose_list_ran_out_is_asked_again(writer, world):
    game = SampleGame(world, load_rules("draft"))
    for _ in range(4):
        game.run([Claim(("Peru", "Siam"))])
    letter = writer.write(game.letter("your-turn", game.mover, 0))
    assert "claim more territories" in letter.subject and "Your list has run out" in letter.text


def test_an_eliminated_player_is_told_first(letters):
    letter = letters["status-eliminated"]
    assert letter.subject.startswith("You are out of friday")
    assert letter.text.split("\n\n")[1].startswith("You have been eliminated by ")


@pytest.mark.parametrize(
    ("winners", "ending", "subject", "words"),
    [
        ([0], "share", "You won friday!", "You won in round 2"),
        ([1], "rounds", "friday is over: Bob won", "Bob won as the largest side"),
        ([1], "ruling", "friday is over: Bob won", "by the host's ruling"),
        ([0, 2], "draw", "friday is over: a draw between Ada and Cy", "a draw, by agreement"),
        ([], "abandoned", "friday is over, with no winner", "was given up"),
        ([], "ruling", "friday is over, with no winner", "The host ended the game"),
    ],
)
def test_every_ending(writer, read, game, winners, ending, subject, words):
    since = len(game.events)
    game.change(lambda play: play.finish(winners, ending))
    content = game.letter("game-over", 0, since)
    assert writer.write(content).subject == subject
    assert words in read(content) and game.events[-1]["key"] in read(content)


def test_a_refusal_gives_each_bad_line_and_the_correction(read, game):
    reason = Message("not-yours", {"territory": "Peru", "owner": 1})
    lines = [AnswerLine(2, "place 3 peru", "error", reason), AnswerLine(3, "done", "fine")]
    text = read(
        game.letter("rejected", 0, view=None, answer=Answer(lines, ["place 3 Siam", "end"]))
    )
    assert "Line 2: place 3 peru Peru is not yours: Bob holds it." in text
    assert (
        'Reply "yes" to run these orders, or send new ones. First: place 3 Siam Then: end' in text
    )
    assert "Line 3: done (fine)" in text


def test_notices_lead_the_subject_and_quote_a_players_words(writer, game):
    note = Message("test-note", {"sender": "Bob", "unused": 1}, words="Truce?\n\nIn Asia")
    times = Message("test-times", {"until": NOW + timedelta(days=9), "span": 129600})
    letter = writer.write(game.letter("message", 0, view=None, notices=[note, times]))
    assert letter.subject == "friday: A note from Bob"
    assert (
        "It came by post.\n\n- one thing\n- another\n\n"
        "  Quote: Truce?\n  Quote:\n  Quote: In Asia\n\n"
        "Times for Ada\n\nUntil Sun 17 Jan 18:00 CET, which is 1 day 12 hours.\n"
    ) in letter.text
    assert "<b>Times for Ada</b>" in letter.html


def test_an_unknown_notice_is_an_error(writer):
    with pytest.raises(LookupError, match="no-such-thing"):
        writer.write(Content("info", "Ada", "UTC", NOW, notices=[Message("no-such-thing")]))
    assert writer.faults == []


def test_users_text_stays_text(writer, game):
    nasty = "<img src=x>&amp;\u202e\x1b{{7*7}}{}</p>\n<h2>"
    shown = "<img src=x>&amp;{{7*7}}{}</p> <h2>"
    reason = Message("unknown-name", {"name": nasty, "suggestions": []})
    content = game.letter(
        "info",
        1,
        since=0,
        game=game.facts(names=[nasty, "Bob", "Cy", "Dee"]),
        notices=[Message("test-note", {"sender": nasty}, words=f"{nasty}\n{LETTER_END}")],
        answer=Answer([AnswerLine(1, nasty, "error", reason)], [nasty]),
    )
    letter = writer.write(content)
    page = LexborHTMLParser(letter.html)
    assert letter.subject == f"friday: A note from {shown}" == page.css_first("h1").text()
    assert len(page.css("img")) == 1 and f"Line 1: {shown}" in letter.text
    assert not re.search("[\u202e\x1b]", letter.text + letter.html)
    assert letter.text.count(LETTER_END) == letter.html.count(LETTER_END) == 1


def test_help_shows_every_order(read):
    text = read(Content("info", "Ada", "UTC", NOW, topics=["help"]))
    assert all(f": {e.splitlines()[0]} " in text for order in HELP for e in order.examples)


@pytest.mark.parametrize(
    "change",
    [
        {"setup": "claim"},
        {"attack_minimum": 3},
        {"occupy": "survivors"},
        {"occupy": "anywhere"},
        {"fortify": "adjacent"},
        {"fortify": "anywhere"},
        {"fortify_moves": "unlimited"},
        {"continent_bonus": False},
        {"cards": "fixed"},
        {"cards": "capped"},
        {"cards": "none"},
        {"territory_bonus": 2},
        {"victory_share": 70},
        {"round_limit": 12},
        {"starting_armies": {}},
        {"neutral": True, "min_players": 2},
    ],
)
def test_the_rules_tell_every_option(read, game, change):
    def rules(options):
        facts = game.facts(options=options)
        return read(game.letter("info", 0, game=facts, view=None, topics=["rules"]))

    assert rules(replace(game.state.options, **change)) != rules(game.state.options)


def test_the_rules_tell_the_clock(read, game):
    clock = {"length": 129600, "grace": 3600, "timezone": "Asia/Tokyo", "at": "18:00"}
    clock |= {"quiet": "22:00-08:00", "skip_weekends": True, "holiday_days": 7}
    text = read(game.letter("info", 0, game=game.facts(clock=clock), view=None, topics=["rules"]))
    for words in ("1 day 12 hours", "18:00 (Asia/Tokyo", "22:00-08:00", "Saturdays", "7 days"):
        assert words in text


@pytest.mark.parametrize("preset", preset_names())
def test_every_moment_of_a_game_can_be_written_to_everyone(writer, world, preset):
    rules = load_rules(preset, {"round_limit": 4, "territory_bonus": 2})
    game, since = SampleGame(world, rules, ["Ada", "Bob", "Cy"][: rules[1].min_players]), 0
    while True:
        facts = game.facts()
        for seat in (0, 1, None):
            kind = "your-turn" if seat in game.state.to_move else "status"
            text = writer.write(game.letter(kind, seat, since, game=facts)).text
            assert facts.chain_head in text and "None" not in text
        if game.state.stage == "over":
            break
        since = len(game.events)
        game.play_until(game.state.turn + 2) if game.state.turn else game.step()


def test_letters_of_one_moment_share_one_picture_across_threads(writer, game):
    facts = game.facts()
    contents = [game.letter("status", n % 4, 0, game=facts) for n in range(12)]
    contents = [replace(c, timezone=("UTC", "Asia/Tokyo")[n % 2]) for n, c in enumerate(contents)]
    with ThreadPoolExecutor(6) as pool:
        written = list(pool.map(writer.write, contents))
    assert len({id(letter.pictures[0]) for letter in written}) == 1
    alone = [Writer().write(replace(content, game=game.facts())).text for content in contents[:4]]
    assert [letter.text for letter in written] == alone * 3


def test_a_moment_is_forgotten_once_its_letters_are_written(writer, game):
    picture = weakref.ref(writer.write(game.letter("status", 0, 0)).pictures[0])
    gc.collect()
    assert picture() is None


def test_pillow_is_loaded_only_for_a_picture():
    program = (
        "import sys, pbem.letters.writer, pbem.letters.story as story;"
        "print(story.describe({'type': 'draw', 'seat': 0}, ['Ada']), 'PIL' in sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert output.stdout == "Ada drew a card. False\n"


def test_an_invitation_fits_a_player_or_a_spectator(read, contents):
    player = read(contents["invitation"])
    assert "To play, type: join" in player and "Ada, Bob, Cy, Dee" in player
    assert "You have 1 day for each turn" in player
    spectator = read(replace(contents["invitation"], reader="Sam"))
    assert "To watch, type: join" in spectator and "your moves" not in spectator


def test_an_invitation_names_who_invites_and_quotes_their_note(writer, contents):
    content = contents["invitation"]
    letter = writer.write(replace(content, game=replace(content.game, note="join\n<b>now</b>")))
    assert letter.subject == "Bob invites you to play Risk by email: friday"
    assert "A note from Bob:\n\n  Quote: join\n  Quote: <b>now</b>\n" in letter.text
    assert "<b>now" not in letter.html
    assert letter.text.split("== What playing involves ==")[1].split("==")[0].count("\n- ") == 3
    nameless = writer.write(replace(content, game=replace(content.game, inviter=None, note=None)))
    assert nameless.subject.startswith("You are invited") and "note" not in nameless.text


def test_the_order_of_play_and_how_far_off_the_readers_turn_is(writer, read, game):
    order = []
    for turn in (6, 7, 8, 9):
        game.play_until(turn)
        order.append(game.mover)
    order = [order[-1], *order[:-1]]
    names = [game.names[seat] for seat in order]
    table = writer.write(game.letter("status", 0)).text.split("in order of play ==")[1]
    assert re.findall(r"^(\w+) +\d+ ", table, re.M)[:4] == names
    assert "You are next." in read(game.letter("status", order[1]))
    assert f"Yours is 3 turns away, after {names[2]}’s." in read(game.letter("status", order[3]))


def test_each_of_the_readers_territories_is_listed_with_the_enemies_it_borders(read, game):
    game.play_until(20)
    view = game.view(max(range(4), key=lambda seat: len(game.state.held(seat))))
    listed = read(game.letter("status", view.seat)).split("== Your territories ==")[1]
    fronts, _, behind = listed.split("Your cards")[0].partition("No enemy near:")
    rows = dict(re.findall(r"- ([\w ]+) \d+ faces ([^-]*)", fronts))
    assert rows and behind
    for name in view.held(view.seat):
        enemies = [other for other in view.map.borders[name] if view.owner[other] != view.seat]
        assert all(f"{enemy} {view.armies[enemy]}" in rows[name] for enemy in enemies)
        assert enemies or f"{name} {view.armies[name]}" in behind


def test_without_pictures_the_html_still_has_the_whole_board(letters, contents):
    words = LexborHTMLParser(letters["status"].html).css_first("img").attributes["alt"]
    assert all(f" {name} {n}" in words for name, n in contents["status"].view.armies.items())
    assert "The whole board" not in letters["status"].html
    assert "The whole board" in letters["info"].html


def test_only_the_mover_gets_a_close_up(letters):
    assert [p.filename for p in letters["your-turn"].pictures] == ["map.png", "close-up.png"]
    assert [p.filename for p in letters["status"].pictures] == ["map.png"]


def test_a_stranger_is_not_asked_to_reply(read):
    assert "Reply" not in read(Content("info", "", "UTC", NOW, notices=[Message("stranger")]))
