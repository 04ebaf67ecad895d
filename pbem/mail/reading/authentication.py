"""The DMARC verdict of the host's own mail server (RFC 8601)."""

import re

from pbem.mail.reading.fields import Fields, without_comments

MICROSOFT = "mx.microsoft.com"
"""How Microsoft signs its results where it signs them at all. Often it leaves the name out."""
_MICROSOFTS = re.compile(r"(?:.*\.)?(?:microsoft|outlook|office365|hotmail)\.com")
_CLAUSE = re.compile(r'(?>(?:"(?>(?:\\.|[^"\\])*)"?|[^";])+)', re.S)
_RESULT = re.compile(r"\s*+([\w-]++)\s*+(?:/\s*+\d++\s*+)?=\s*+(\w+)")


def dmarc_failed(fields: Fields, trusted_authserv: str | None) -> bool:
    """Whether the trusted server's topmost verdict is a failure. A lower one may be forged."""
    if not (trusted := server_name(trusted_authserv or "")):
        return False
    for server, results in results_by_server(fields):
        verdicts = [verdict for method, verdict in results if method == "dmarc"]
        # A server's filters may each write a header. Microsoft writes all in one.
        if server == trusted and (verdicts or server == MICROSOFT):
            return "fail" in verdicts
    return False


def results_by_server(fields: Fields) -> list[tuple[str, list[tuple[str, str]]]]:
    """For each header from the top, who wrote it, and its methods with their verdicts."""
    headers = []
    for place, value in enumerate(fields.all("authentication-results")):
        clauses = _CLAUSE.findall(without_comments(value).lower()) or [""]
        results = [(found[1], found[2]) for each in clauses if (found := _RESULT.match(each))]
        if not _RESULT.match(clauses[0]):
            # A version number may follow the server's name (section 2.2).
            headers.append((server_name("".join(clauses[0].split()[:1])), results))
        elif place == 0:  # without a name, only its place shows that the last server wrote it
            headers.append((MICROSOFT, results))
    return headers


def server_name(written: str) -> str:
    """A server's name in the one spelling in which names are compared."""
    name = written.strip().strip('"').rstrip(".").lower()
    return MICROSOFT if _MICROSOFTS.fullmatch(name) else name
