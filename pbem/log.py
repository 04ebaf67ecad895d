"""Structured log lines. A value is always quoted, so no user's text can forge a line."""

import json
import logging
import re
import sys
from datetime import UTC, datetime

_LOGGER = logging.getLogger("pbem")
_TOKEN = re.compile(r"(?<![a-z0-9])[a-z2-7]{37}(?![a-z0-9])", re.IGNORECASE)
_PLAIN = re.compile(r"[\w@.+:/-]+", re.ASCII)


def log(event: str, *, level: int = logging.INFO, trace: bool = False, **fields: object) -> None:
    _LOGGER.log(level, event, exc_info=trace, extra={"fields": fields})


def without_tokens(text: str) -> str:
    return _TOKEN.sub("[token]", text)


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = f"{datetime.fromtimestamp(record.created, UTC):%Y-%m-%dT%H:%M:%SZ}"
        level, event = record.levelname.lower(), record.getMessage()
        fields = {k: v for k, v in getattr(record, "fields", {}).items() if v is not None}
        if record.exc_info:
            fields["trace"] = self.formatException(record.exc_info)
        if self._as_json:
            line = json.dumps({"time": time, "level": level, "event": event} | fields, default=str)
        else:
            pairs = (f"{key}={_quoted(str(value))}" for key, value in fields.items())
            line = " ".join([time, level, _quoted(event), *pairs])
        return without_tokens(line)


def _quoted(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else json.dumps(text)


def start_logging(log_format: str = "text", level: int = logging.INFO) -> None:
    """Send our lines, and other libraries' warnings, to standard error."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(log_format == "json"))
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    _LOGGER.setLevel(level)
