"""Loads the files that people write by hand, with errors that name the file, key and cause."""

import difflib
import json
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from woodshed.core.errors import WoodshedError
from woodshed.core.settings import Settings

T = TypeVar("T")

SETTINGS_FILE = Path(".woodshed/settings.toml")


def decode(content: bytes, errors: str = "strict") -> str:
    """UTF-8, or the encoding that a byte-order mark names."""
    return content.decode(json.detect_encoding(content), errors)


def read_text(path: Path, errors: str = "replace") -> str:
    """For prose, where one odd byte is no reason to stop. Lines end in a newline alone."""
    try:
        return re.sub("\r\n?", "\n", decode(path.read_bytes(), errors))
    except OSError as error:
        raise WoodshedError(f"Cannot read {path}: {error.strerror}.") from error


def read_document(path: Path) -> str:
    """For settings and data, where a misread byte would change a value."""
    try:
        return read_text(path, "strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise WoodshedError(f"{path} is not UTF-8, at line {line}. Save it as UTF-8.") from error


def load_toml(path: Path, record: type[T]) -> T:
    try:
        return convert(tomllib.loads(read_document(path)), record, path)
    except tomllib.TOMLDecodeError as error:
        raise WoodshedError(f"{path} is not valid TOML: {error}.") from error
    except RecursionError as error:
        raise WoodshedError(f"{path} is nested too deeply.") from error


def load_settings(root: Path) -> Settings:
    path = root / SETTINGS_FILE
    return load_toml(path, Settings) if path.exists() else Settings()


def convert(data: object, record: type[T], path: Path) -> T:
    try:
        return msgspec.convert(data, record, strict=False)
    except msgspec.ValidationError as error:
        message = str(error).replace("$.", "")
        if unknown := re.match(r"Object contains unknown field `(.*?)`( - at .*)?", message):
            message = f"unknown key `{unknown[1]}`{(unknown[2] or '').replace(' - at', ' in')}"
            keys = _keys(inspect.type_info(record), set()) - {unknown[1]}
            for nearest in difflib.get_close_matches(unknown[1].lower(), keys, n=1, cutoff=0.5):
                message += f"; did you mean `{nearest}`?"
        raise WoodshedError(f"{path}: {message}") from error


def _keys(info: Any, seen: set[type]) -> set[str]:
    if isinstance(info, inspect.StructType):
        if info.cls in seen:
            return set()
        seen.add(info.cls)
        inner = [field.type for field in info.fields]
        own = {field.encode_name for field in info.fields}
    else:
        held = [getattr(info, name, None) for name in ("type", "item_type", "value_type")]
        inner, own = [*filter(None, held), *getattr(info, "types", ())], set()
    return own.union(*(_keys(each, seen) for each in inner))
