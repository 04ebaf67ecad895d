"""A column for the words in `statuses.py`."""

from enum import StrEnum
from typing import Any

from sqlalchemy import Dialect, TypeDecorator
from sqlmodel import AutoString, Field


class _Word(TypeDecorator[StrEnum]):
    impl = AutoString
    cache_ok = True

    def __init__(self, words: type[StrEnum]) -> None:
        super().__init__()
        self.words = words

    def process_bind_param(self, value: StrEnum | None, dialect: Dialect) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> StrEnum | None:
        return None if value is None else self.words(value)


def one_of(words: type[StrEnum], **options: Any) -> Any:
    """A text column that holds a member of the enum."""
    return Field(sa_type=_Word(words), **options)
