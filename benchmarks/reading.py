"""How long reading one mail takes: python -m benchmarks.reading"""

import quopri
import timeit
from functools import partial

from pbem.mail.reading import LETTER_END, LETTER_MARK, read_mail
from tests.support.incoming import ORDERS, OUTLOOK, WROTE, mail, multipart, part

ROW = '<tr><td style="padding:2px 8px;color:#333">Ukraine</td><td style="padding:2px">5</td></tr>\n'
HTML = f'<div id="pbem-letter"><table>{ROW * 270}</table></div>'
TEXT = [LETTER_MARK, *["Ukraine: 5 armies, held by Zoé; borders Ural and Scandinavia"] * 80]
TEXT.append(LETTER_END)


def reply(plain: str, html: str) -> bytes:
    encoding = "Content-Transfer-Encoding: quoted-printable\n"
    versions = (
        part(quopri.encodestring(text.encode()), f"text/{kind}; charset=utf-8", encoding)
        for kind, text in (("plain", plain), ("html", html))
    )
    return mail(multipart("alternative", *versions))


def main() -> None:
    photo = part(("A" * 76 + "\n") * 325_000, "image/jpeg", "Content-Transfer-Encoding: base64\n")
    mails = {
        "marked quote": reply("\n> ".join([f"{ORDERS}\n\n{WROTE}", *TEXT]), f"<blockquote>{HTML}"),
        "unmarked quote": reply(
            "\n".join([ORDERS, OUTLOOK, *TEXT]), f"<pre>{ORDERS}\n{OUTLOOK}</pre>{HTML}"
        ),
        "photo": mail(multipart("mixed", part(ORDERS), photo)),
    }
    for name, raw in mails.items():
        assert read_mail(raw).text == ORDERS
        best = min(timeit.repeat(partial(read_mail, raw), number=10, repeat=20)) / 10
        print(f"{name:15} {len(raw) / 1000:6.0f} KB {best * 1000:6.1f} ms")


if __name__ == "__main__":
    main()
