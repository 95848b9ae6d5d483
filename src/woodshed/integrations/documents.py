"""Loads the files that people write by hand, with errors that name the file, key and cause."""

import codecs
import difflib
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


def read_text(path: Path) -> str:
    """UTF-8, or what Windows editors save: with a BOM, as UTF-16, or in the Western code page."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise WoodshedError(f"Cannot read {path}: {error.strerror}.") from error
    utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def load_toml(path: Path, record: type[T]) -> T:
    try:
        return convert(tomllib.loads(read_text(path)), record, path)
    except tomllib.TOMLDecodeError as error:
        raise WoodshedError(f"{path} is not valid TOML: {error}.") from error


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
