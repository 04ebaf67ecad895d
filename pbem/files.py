"""Reads the files that hosts write, however their editor saved them, and explains their faults."""

import json
import math
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from charset_normalizer import from_bytes
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from pbem import toml_faults
from pbem.errors import UserError, nearest

MEGABYTE = 1024 * 1024
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


class Section(BaseModel):
    """A table in a host's file. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class InvalidError(UserError):
    """Data does not fit its model. Each fault is the top-level key, if any, and a message."""

    def __init__(self, source: object, faults: list[tuple[str, str]]) -> None:
        super().__init__("\n".join(f"{source}: {message}" for _, message in faults))
        self.faults = faults


Model = TypeVar("Model", bound=BaseModel)


def read_bytes(path: Path, limit: int = MEGABYTE) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Check the file's name and rights.") from None
    if len(data) > limit:
        raise UserError(f"{path}: larger than {limit // MEGABYTE} MB, the most for such a file.")
    return data


def decode(data: bytes, source: object = "the input", encoding: str | None = None) -> str:
    """A file's bytes as text with plain line ends. `source` names the file in an error."""
    encodings = [encoding] if encoding else _ENCODINGS
    # Not best(), and no threshold: they take valid UTF-8 that looks odd, such as a password or a
    # few Icelandic names, for Windows-1252.
    fits = from_bytes(data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    if not fits:
        raise UserError(
            f"{source}: {encoding!r} is not its encoding, or not the name of one. Name another, "
            "such as cp1251 or utf-16-le, or save the file as UTF-8."
            if encoding
            else f"{source}: not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
        )
    text = str(min(fits, key=lambda fit: fit.encoding == "cp1252"))
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")


def read_text(path: Path, limit: int = MEGABYTE, encoding: str | None = None) -> str:
    return decode(read_bytes(path, limit), path, encoding)


def read_toml(path: Path) -> dict[str, Any]:
    # Text pasted from a page or a mail brings no-break spaces with it.
    text = read_text(path).replace("\u00a0", " ")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        fix = toml_faults.explain(text, str(error))
        raise UserError(f"{path}: not valid TOML: {error}. {fix}") from None


def read_json(path: Path, limit: int = MEGABYTE) -> Any:
    return parse_json(read_text(path, limit), path)


def parse_json(text: str, path: Path) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise UserError(f"{path}: the key {key!r} is there twice. Remove one.")
            found[key] = value
        return found

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: not valid JSON: {error}. Check its commas and quotes.") from None


def write_private(path: Path, data: bytes) -> None:
    """Write a file that only its owner can read, from its first byte on."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with os.fdopen(descriptor, "wb") as file:
        if path.is_file():  # and not a device that others use, such as /dev/null
            os.fchmod(descriptor, 0o600)
        file.write(data)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists the choices if none is near."""
    known = list({choice.casefold(): choice for choice in choices}.values())
    if near := nearest(word, known):
        return f"Did you mean {near}?"
    listed = ", ".join(known[:20]) + (", ..." if len(known) > 20 else "")
    return f"Choose from: {listed}." if known else "There are none yet."


def validate(model: type[Model], data: Any, source: object) -> Model:
    """The data as a model, or an error with a line for each fault: file, key and fix."""
    try:
        return model.model_validate(_fold_keys(model, data))
    except ValidationError as error:
        faults = [
            ("".join(map(str, fault["loc"][:1])), _explain(model, fault))
            for fault in error.errors()[:20]
        ]
        raise InvalidError(source, faults) from None


def _fold_keys(model: type[BaseModel] | None, data: Any) -> Any:
    """Forgive letter case in a model's own keys, and in its words from a fixed list."""
    if model is None or not isinstance(data, Mapping):
        return data
    folded = {}
    for key, value in data.items():
        name = key.strip().lower().replace("-", "_")
        if field := model.model_fields.get(name):
            if isinstance(value, str) and value.strip().lower() in get_args(field.annotation):
                value = value.strip().lower()
            folded[name] = _fold_keys(_model_in(field.annotation), value)
        else:
            folded[key] = value
    return folded


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _explain(model: type[BaseModel], fault: ErrorDetails) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        for step in fault["loc"][:-1]:
            if field := model.model_fields.get(str(step)):
                model = _model_in(field.annotation) or model
        return f"unknown key {key}. {suggest(str(fault['loc'][-1]), model.model_fields)}"
    if fault["type"] == "missing":
        return f"the key {key} is missing. Add it."
    if fault["type"] == "value_error":
        message = fault["msg"].removeprefix("Value error, ")
    elif fault["type"] in ("model_type", "dict_type"):
        message = "should be a table of keys and values."
    else:
        shown = "" if "password" in key else f", not {fault['input']!r:.60}"
        # None stands for a key that is left out, and nobody can type it.
        wanted = re.sub(r", ('[\w-]+') or None$", r" or \1", fault["msg"].removeprefix("Input "))
        message = f"{wanted}{shown}."
    return f"{key}: {message}" if key else message
