import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbem.mail.reading import LETTER_END, read_mail
from tests.support.incoming import LETTER, ORDERS, OUTLOOK, QUOTED, WROTE, mail, part


def typed(body):
    return read_mail(mail(body)).text


ATTRIBUTIONS = [
    WROTE,
    "On Mon, Jan 4, 2027 at 9:30\u202fAM Risk in Brazil <\nrisk+abc@example.org> wrote:",
    "On Mon, Jan 4, 2027 at 9:30 AM Risk <risk+abc@example.org>\nwrote:",
    "On Mon, Jan 4, 2027 at 9:30 AM Risk <risk+abc@example.org\n> wrote:",
    "On 1/4/27 09:30, Risk wrote:",
    "On January 4, 2027 9:30:00 AM GMT, Risk <risk@example.org> wrote:",
    "------- Original Message -------\nOn Monday, January 4th, 2027 at 9:30 AM, Risk wrote:",
    "Am 04.01.27 um 09:30 schrieb Risk:",
    "Risk <risk@example.org> schrieb am Mo., 4. Jan. 2027,\n09:30:",
    "Le lun. 4 janv. 2027 à 09:30, Risk <risk@example.org> a\nécrit\u00a0:",
    "El lun, 4 ene 2027 a las 9:30, Risk (<risk@example.org>)\nescribió:",
    "Op ma 4 jan 2027 om 09:30 schreef Risk <risk@example.org>:",
    "пн, 4 янв. 2027 г. в 09:30, Risk <\nrisk@example.org>:",
    "2027年1月4日(月) 9:30 Risk <risk@example.org>:",
    "Risk <risk@example.org> 于2027年1月4日周一 09:30写道：",
    "2027년 1월 4일 (월) 오전 9:30, Risk <risk@example.org>님이 작성:",
    "\u202bבתאריך יום ב׳, 4 בינו׳ 2027 ב-9:30 מאת Risk <risk@example.org>:\u202c",
    "Quoting Risk <risk@example.org>:",
    "Risk <risk@example.org> writes:",
]
BLOCKS = [
    OUTLOOK,
    f"{'_' * 32}\n{OUTLOOK}",
    f"-----Original Message-----\n{OUTLOOK}",
    OUTLOOK.replace("\n", "\n\n"),
    "Von: Risk\nGesendet: Montag, 4. Januar 2027 09:30\nAn: Ada\nBetreff: Zug",
    "发件人: Risk\n发送时间: 2027年1月4日 9:30\n收件人: Ada\n主题: turn",
    "Oddi wrth: Risk <risk@example.org>\nAnfonwyd: 04 Ionawr 2027 09:30\nAt: Ada\nPwnc: tro",
    f"---------- Forwarded message ---------\n{OUTLOOK}",
]
LOOKALIKES = [
    "- place 3 Peru",
    "1. trade",
    "from Siberia to Ural",
    "From Siberia to Ural",
    "on Ural, 2 in Peru",
    "On Ural, 2 in Peru",
    "-> Siberia",
    "--> Siberia",
    "-- place 3 Peru",
    "3 times",
    "say:",
    "tell Bob:",
    "tell Bob: hi",
    "tell Bob: on 4 Jan 2027 at 10:00 you wrote: peace",
    "say I sent this from my iPhone",
    "Get your mail in on time",
    "away until 2027-01-10",
    "On Friday 2027-01-08 I am away",
    "set address ada@example.org",
    "new game",
    "players: Ada ada@example.org",
    "Players: Ada <ada@example.org>, Bob <bob@example.org>",
    "rules: classic",
    "Deadline: 24h",
    "To: Ural",
    "From: Siberia",
]


@pytest.mark.parametrize("header", ATTRIBUTIONS)
def test_above_below_and_between_a_marked_quote(header):
    body = f"trade\n{header}\n{QUOTED}\nplace 3 Peru\n> resign\n\n\nend"
    assert typed(body) == "trade\n\nplace 3 Peru\n\nend"


@pytest.mark.parametrize("header", ATTRIBUTIONS + BLOCKS)
def test_an_unmarked_quote_runs_to_the_end(header):
    assert typed(f"{ORDERS}\n{header}\n\nresign\n\nend") == ORDERS


@pytest.mark.parametrize("header", ["", *ATTRIBUTIONS, *BLOCKS])
def test_text_below_our_unmarked_letter_survives(header):
    assert typed(f"trade\n\n{header}\n\n{LETTER}\nend") == "trade\n\nend"


@given(st.lists(st.sampled_from(LOOKALIKES), min_size=1, max_size=8), st.data())
def test_typed_lines_are_never_taken_for_a_header(lines, data):
    text = "\n".join(lines)
    header = data.draw(st.sampled_from(ATTRIBUTIONS + BLOCKS))
    assert typed(text) == text
    assert typed(f"{text}\n\n{WROTE}\n{QUOTED}\n{text}") == f"{text}\n\n{text}"
    assert typed(f"{text}\nend\n{header}\n\n{LETTER}") == f"{text}\nend"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"{WROTE}\ntrade\n{QUOTED}", "trade"),
        ("trade\n[pbem] Your turn\nresign", "trade"),
        (f"{OUTLOOK}\n\nYour turn\nresign\nglued{LETTER_END}\ntrade", "trade"),
        (f"{LETTER}\ntrade\n{LETTER}\nend", "trade\n\nend"),
        # Somebody's reply, forwarded: their words above and below the letter are not the sender's.
        (f"trade\n\n{OUTLOOK}\n\nresign\n\n{OUTLOOK}\n\n{LETTER}\nresign", "trade"),
        (f"trade\n\n{OUTLOOK}\n\n{WROTE}\n{QUOTED}\nresign", "trade"),
        (f"trade\n\n{OUTLOOK}\n\n> Your move?\nresign", "trade"),
        ("Forwarded message:\n\n> From: bob@example.org\nresign\n> bye\n\ntrade", "trade"),
        ("trade\n-- \nAda\nresign", "trade"),
        (f"-- \nAda\n\n{WROTE}\n{QUOTED}\ntrade\n--\nresign", "trade"),
        ("trade\nSent from my iPhone\nend", "trade\n\nend"),
        ("trade\n\nVon meinem iPad gesendet", "trade"),
        ("trade\n\nGet Outlook for iOS<https://example.org>", "trade"),
        ("trade\n----\nend", "trade\n\nend"),
        ("trade\n\n\nend", "trade\n\n\nend"),
        ("trade\n | resign\nBob> resign\nBob> resign", "trade"),
        ("fortify 3\n>From Siberia to Ural", "fortify 3\nFrom Siberia to Ural"),
        ("set address a@example.org<mailto:a@example.org>", "set address a@example.org"),
    ],
)
def test_layouts(body, expected):
    assert typed(body) == expected


def test_tails_of_a_rewrapped_quote_are_quoted():
    full = "> " + "word " * 14 + "to"
    assert typed(f"trade\n{full}\nresign\n{full}\nend\n> bye") == "trade"


def test_orders_typed_tight_under_rows_of_a_table_are_not_tails():
    row = "> " + "Peru 3  " * 8 + "Ural 4"
    assert typed(f"{row}\ntrade\n{row}\n{row}\nend\n{row}\n{row}") == "trade\n\nend"


@pytest.mark.parametrize(
    ("delsp", "body"),
    [
        ("no", "attack Ukraine \n-> Ural\n> quoted and \n> resign \nend\n-- \nresign"),
        ("yes", "attack Ukr \naine - \n > Ural\n>> resign\n end"),
    ],
)
def test_flowed(delsp, body):
    raw = mail(part(body, f"text/plain; Format=Flowed; DelSp={delsp}"))
    assert read_mail(raw).text == "attack Ukraine -> Ural\n\nend"


def test_inline_pgp_signature():
    body = (
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n- - place 3 Peru\n- -> Ural\n"
        f"{QUOTED}\n- -- \nresign\n-----BEGIN PGP SIGNATURE-----\n\nAAAA\n"
        "-----END PGP SIGNATURE-----\n"
    )
    assert typed(body) == "- place 3 Peru\n-> Ural"
