import pytest

from pbem.mail.reading import LETTER_END, read_mail
from tests.support.incoming import ORDERS, QUOTED, WROTE, mail, multipart, part

TYPED = "<div>place&nbsp;3 <b>Pe</b>ru</div><div>attack\n Ukraine -&gt; Ural</div>"
SAID = WROTE.replace("<", "&lt;")
BLOCK = "<b>From:</b> Risk<br><b>Sent:</b> 04 January 2027 09:30<br><b>Subject:</b> Your turn"
LETTER = f'<div id="x_pbem-letter" class="m_1pbem-letter"><p>resign</p><p>{LETTER_END}</p></div>'
CLIENTS = {
    "gmail": f'<div class="gmail_quote"><div class="gmail_attr">{SAID}<br></div>'
    '<blockquote class="gmail_quote">QUOTE</blockquote></div>',
    "gmail forward": '<div class="gmail_quote"><div class="gmail_attr">-- Fwd --</div>QUOTE</div>',
    "apple": f'<div><br><blockquote type="cite">{SAID}</blockquote></div>'
    '<blockquote type="cite"><div>\ufeffQUOTE</div></blockquote>',
    "thunderbird": f'<div class="moz-cite-prefix">{SAID}<br></div>'
    '<blockquote type="cite">QUOTE</blockquote><pre class="moz-signature">resign</pre>',
    "yahoo": f'<div class="ydp1yahoo_quoted"><div>{SAID}</div><div>QUOTE</div></div>',
    "proton": '<div class="protonmail_signature_block">resign</div><div class="protonmail_quote">'
    f"------- Original Message -------<br>{SAID}<br><blockquote>QUOTE</blockquote></div>",
    "yandex": "<div>04.01.2027, 09:30, Risk &lt;risk@example.org&gt;:</div>"
    "<blockquote>QUOTE</blockquote>",
    "mail.ru": '<blockquote style="border-left:1px solid">Понедельник:<br>QUOTE</blockquote>',
    "outlook web": '<div id="Signature">resign</div><div id="appendonsend"></div><hr>'
    f'<div id="divRplyFwdMsg">{BLOCK}<div>&nbsp;</div></div><div>QUOTE</div>',
    "outlook desktop": f'<div style="border:none;border-top:solid 1pt"><p>{BLOCK}</p></div>QUOTE',
    "outlook in Welsh": '<div style="border-top:solid 1pt">Oddi wrth: Risk<br>'
    "Anfonwyd: 04 Ionawr 2027 09:30<br>Pwnc: tro</div>QUOTE",
}


def typed(html):
    return read_mail(mail(part(html, "text/html"))).text


@pytest.mark.parametrize("client", CLIENTS)
def test_typed_above_any_quote(client):
    assert typed(TYPED + CLIENTS[client].replace("QUOTE", "<p>resign</p>")) == ORDERS


@pytest.mark.parametrize("client", CLIENTS)
def test_typed_above_and_below_our_letter(client):
    assert typed(f"trade{CLIENTS[client].replace('QUOTE', LETTER)}{TYPED}") == f"trade\n\n{ORDERS}"


@pytest.mark.parametrize(
    "html",
    [
        "<ol><li>place 3 Peru<li>attack Ukraine -> Ural</ol>",
        "place 3 Peru<BR>attack Ukraine -&#62; Ural",
        f"<pre>{ORDERS}</pre>",
        f'<span style="white-space: pre-wrap">{ORDERS}</span>',
        "<table><tr><td>place 3<td>Peru<tr><td>attack Ukraine -> Ural</table>",
        f"<title>end</title><style>p</style><!--end--><p style='display: none'>end</p>{TYPED}",
        f'<blockquote style="margin:0 0 0 40px;border:none">{TYPED}</blockquote>',
        f'<div class="gmail_signature">{TYPED}</div>',
        f'{TYPED}<div class="gmail_signature">resign</div>',
        f'<div id="AppleMailSignature">{TYPED}<br>Sent from my iPhone</div>',
        f'<div class="moz-cite-prefix">{TYPED}{SAID}</div><blockquote>resign</blockquote>',
        f'<div class="gmail_attr">{SAID}{TYPED}</div><blockquote>{LETTER}</blockquote>',
        f'<div id="appendonsend"></div>{TYPED}<hr>resign',
        f"{LETTER}{TYPED}",
        f'<div class="gmail_quote"><blockquote>{LETTER}</blockquote>{TYPED}'
        f"<blockquote>{LETTER}</blockquote></div>",
        f'<blockquote>{LETTER}</blockquote><div class="pbem-letter">{TYPED}</div>',
        f'<div class="pbem-letter"><blockquote type="cite">resign</blockquote>{TYPED}</div>',
    ],
)
def test_markup(html):
    assert typed(html) == ORDERS


@pytest.mark.parametrize(
    ("plain", "html"),
    [
        (f"{ORDERS}\n{QUOTED}", "<div>" * 5000),  # the HTML is never parsed
        (ORDERS, TYPED),
        (" \n", TYPED),
        ("This message needs a client that shows HTML.", TYPED),
        (ORDERS.replace("\n", ""), f'<div class="yahoo-style-wrap">{TYPED}</div>'),
        (f"resign\n{ORDERS}", f"<blockquote>resign</blockquote>{TYPED}"),
    ],
    ids=range(6),
)
def test_the_better_alternative_is_read_once(plain, html):
    both = multipart("alternative", part(plain), part(html, "text/html"))
    assert read_mail(mail(both)).text == ORDERS
