"""Mending a line that is not TOML, but whose meaning is plain."""

import json
import re
import tomllib
from collections.abc import Iterator

from mtsim.base.values import STRAIGHT_QUOTES, plain_text

HEADER = re.compile(r"\s*\[\s*([^\[\],=#]+?)\s*\]\s*(#.*)?$")
KEY = re.compile(r"[\w.\-\"'\s]+")

# What comes along with a block copied from Markdown.
_FENCE = re.compile(r"\s*```(toml)?\s*")
_INNER_SPACES = re.compile(r"(?<=\w) +(?=\w)")
_BARE_LIST = re.compile(r"\[[^\"'\[\]{}\\]*\]")
_QUOTED = re.compile(r"[\"'“”‘’]([^\"=]*?)[\"'“”‘’]\s*(#.*)?")
_LONG_QUOTES = ('"""', "'''")


def repaired(line: str) -> str:
    """A line that is TOML comes back as it is, and so does a value that is."""
    if _parses(line):
        return line
    plain = plain_text(line)
    typed_key, *value = re.split("[=＝]", line, maxsplit=1)
    if value and KEY.fullmatch(key := plain_text(typed_key)):
        key = _INNER_SPACES.sub("_", key)
        readings = (f"{key}= {reading}" for reading in _readings(value[0].strip()))
        return next(filter(_parses, readings), f"{key}={plain_text(value[0])}")
    if HEADER.match(plain) and '"' not in plain:
        return _INNER_SPACES.sub("_", plain)
    return "" if _FENCE.fullmatch(plain) else plain


def _parses(line: str) -> bool:
    try:
        tomllib.loads(line)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _readings(value: str) -> Iterator[str]:
    """From the least changed. `yes` becomes `"yes"`, and the reader of each key judges the text."""
    yield value
    bare = plain_text(value).partition("#")[0].strip()
    if (quoted := _QUOTED.fullmatch(value)) and not value.startswith(_LONG_QUOTES):
        yield _quoted(quoted[1])
    elif _BARE_LIST.fullmatch(bare):
        yield _quoted([item.strip() for item in bare[1:-1].split(",") if item.strip()])
    elif bare and bare[0] not in "\"'[{":
        yield _quoted(re.split("[#＃]", value)[0].strip())
    yield value.translate(STRAIGHT_QUOTES)


def _quoted(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)
