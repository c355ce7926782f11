"""Reading a TOML file as people save and type it, with the line of each entry."""

import contextlib
import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtsim._util.deferred import charset_normalizer
from mtsim._util.errors import InputError
from mtsim._util.messages import safe_repr
from mtsim._util.values import STRAIGHT_QUOTES, normal_name, plain_text

_ENCODINGS = [
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"),
    "cp1252",
]
_RANKS = {"utf_8": 0, "cp1252": 1}


def decode_text(data: bytes, source: object) -> str:
    """Decode a file's bytes, without any byte-order mark. `source` names it in an error."""
    # Settings and code are not prose, so no amount of punctuation rules an encoding out.
    readings = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf"))
    if not readings:
        raise InputError(f"{source} is not text in a known encoding. Save it as UTF-8.")
    # The library's own favourite, for a short UTF-8 file with one odd character, can be UTF-16.
    best = min(readings, key=lambda each: ("\0" in str(each), _RANKS.get(each.encoding, 2)))
    return str(best)


HEADER = re.compile(r"\s*\[\s*([^\[\],=#]+?)\s*\]\s*(#.*)?$")
KEY = re.compile(r"[\w.\-\"'\s]+")

# What comes along with a block copied from Markdown.
_FENCE = re.compile(r"\s*```(toml)?\s*")
_INNER_SPACES = re.compile(r"(?<=\w) +(?=\w)")
_BARE_LIST = re.compile(r"\[[^\"'\[\]{}\\]*\]")
_QUOTED = re.compile(r"[\"'“”‘’]([^\"=]*?)[\"'“”‘’]\s*(#.*)?")
_LONG_QUOTES = ('"""', "'''")


def repaired(line: str) -> str:
    """Rewrite a line as TOML. A line or a value that already is TOML is left alone."""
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
    """Ways to read a value as TOML, the least changed first: `yes` may be `"yes"`."""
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


MAX_FILE_BYTES = 1_000_000
#: Not counting a comment.
MAX_LINE = 2_000


@dataclass(frozen=True)
class TypedValue:
    """One value of a file, under its dotted key in normal form."""

    key: str
    as_typed: Any
    place: str

    @property
    def value(self) -> Any:
        """The value with plain characters for look-alikes. Names and paths use `as_typed`."""
        return _plain(self.as_typed)

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Put this entry's file and line in front of any InputError."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None


def read_entries(path: Path) -> list[TypedValue]:
    """The file's values in order. Keys that differ only in case or dashes are one key."""
    lines = re.split(r"\r\n|\r|\n", _read_text(path))
    for number, line in enumerate(lines, start=1):
        if len(line.partition("#")[0]) > MAX_LINE:
            raise InputError(f"{path}, line {number} is over the limit of {MAX_LINE:,} characters.")
    try:
        values = list(_flatten(_parse(lines)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(_syntax_message(path, lines, str(error))) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: a value is too long or too deeply nested.") from None
    key_lines = _key_lines(lines)
    entries: dict[str, TypedValue] = {}
    for key, value in values:
        numbers = key_lines.get(key) or key_lines.get(key.rpartition(".")[0])
        place = f"{path}, line {numbers[-1]}" if numbers else str(path)
        if key in entries:
            raise InputError(f"{place}: '{key}' is set twice. Remove one.")
        entries[key] = TypedValue(key, value, place)
    return list(entries.values())


def entries_of(table: dict[str, Any], place: str) -> list[TypedValue]:
    """The values of a dict that is shaped like a file."""
    return [TypedValue(key, safe_repr(value), place) for key, value in _flatten(table)]


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes. Check the path.")
    return decode_text(data, path)


def _parse(lines: list[str]) -> dict[str, Any]:
    # Floats stay text, so that 1.000 can be told from 1.
    try:
        return tomllib.loads("\n".join([*lines, ""]), parse_float=str)
    except tomllib.TOMLDecodeError:
        return tomllib.loads("\n".join([*map(repaired, lines), ""]), parse_float=str)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return plain_text(value) if isinstance(value, str) else value


def _syntax_message(path: Path, lines: list[str], problem: str) -> str:
    match = re.search(r" \(at line (\d+), column \d+\)", problem)
    if not match:
        return f"{path}: {problem}. Close every quote and bracket."
    number = min(int(match[1]), len(lines))
    cause = problem[: match.start()].replace("Cannot overwrite a value", "This key is set twice")
    return (
        f"{path}, line {number}: {cause}: {lines[number - 1].strip()[:80]!r}. "
        'Write one key = value on each line, with text in "quotes" and comments after #.'
    )


def _dotted(text: str) -> str:
    return ".".join(normal_name(part.strip("\"' ")) for part in plain_text(text).split("."))


def _key_lines(lines: list[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    prefix = ""
    for number, line in enumerate(map(plain_text, lines), start=1):
        key, equals, _ = line.partition("=")
        if header := HEADER.match(line):
            prefix = _dotted(header[1]) + "."
            found.setdefault(prefix[:-1], []).append(number)
        elif equals and KEY.fullmatch(key):
            found.setdefault(prefix + _dotted(key.strip()), []).append(number)
    return found


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        key = prefix + _dotted(str(name))
        if isinstance(value, dict) and value:
            yield from _flatten(value, key + ".")
        else:
            yield key, value
