"""Reading TOML as people save and type it, remembering each key's line for messages."""

import codecs
import contextlib
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtsim.errors import InputError
from mtsim.rules.values import normal_name

MAX_FILE_BYTES = 1_000_000
#: Not counting a comment.
MAX_LINE = 2_000

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What word processors and web pages put in place of plain characters.
_PLAIN = str.maketrans(
    {"“": '"', "”": '"', "‘": "'", "’": "'"} | dict.fromkeys("\u200b\ufeff\x1a", "")
)
# What comes along with a block copied from Markdown.
_FENCE = re.compile(r"\s*```(toml)?\s*")
_HEADER = re.compile(r"\s*\[\s*([^\[\],=#]+?)\s*\]\s*(#.*)?$")
_ASSIGNMENT = re.compile(r"\s*([\w.\-\"' ]+)=([^#]*)")
_INNER_SPACES = re.compile(r"(?<=\w) +(?=\w)")
_BARE_LIST = re.compile(r"\[[^\"'\[\]{}\\]*\]")


@dataclass(frozen=True)
class Entry:
    """One value of a file, under its dotted key in normal form."""

    key: str
    value: Any
    place: str

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Put this entry's file and line in front of any InputError."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None


def read_entries(path: Path) -> list[Entry]:
    """The file's values in order. Keys that differ only in case or dashes are one key."""
    text = unicodedata.normalize("NFKC", _read_text(path)).translate(_PLAIN)
    lines = ["" if _FENCE.fullmatch(line) else line for line in re.split(r"\r\n|\r|\n", text)]
    for number, line in enumerate(lines, start=1):
        if len(line.partition("#")[0]) > MAX_LINE:
            raise InputError(f"{path}, line {number} is over the limit of {MAX_LINE:,} characters.")
    try:
        values = list(_flatten(tomllib.loads("\n".join(map(_quote_bare_value, lines)) + "\n")))
    except tomllib.TOMLDecodeError as error:
        raise InputError(_syntax_message(path, lines, str(error))) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: a value is too long or too deeply nested.") from None
    key_lines = _key_lines(lines)
    entries: dict[str, Entry] = {}
    for key, value in values:
        numbers = key_lines.get(key) or key_lines.get(key.rpartition(".")[0])
        place = f"{path}, line {numbers[-1]}" if numbers else str(path)
        if key in entries:
            raise InputError(f"{place}: '{key}' is set twice. Remove one.")
        entries[key] = Entry(key, value, place)
    return list(entries.values())


def entries_of(table: dict[str, Any], place: str) -> list[Entry]:
    """The values of a dict that is shaped like a file."""
    return [Entry(key, value, place) for key, value in _flatten(table)]


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes. Check the path.")
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _quote_bare_value(line: str) -> str:
    """Turn `key = yes` into `key = "yes"`. The reader of each key then judges the text."""
    match = _ASSIGNMENT.match(line)
    if not match:
        return _INNER_SPACES.sub("_", line) if _HEADER.match(line) and '"' not in line else line
    value = match[2].strip()
    key = _INNER_SPACES.sub("_", match[1])
    if _BARE_LIST.fullmatch(value):
        items = [f'"{item.strip()}"' for item in value[1:-1].split(",") if item.strip()]
        return f"{key}= [{', '.join(items)}]"
    if not value or any(mark in value for mark in "\"'[]{}\\"):
        return key + line[match.end(1) :]
    return f'{key}= "{value}"'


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
    return ".".join(normal_name(part.strip("\"' ")) for part in text.split("."))


def _key_lines(lines: list[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    prefix = ""
    for number, line in enumerate(lines, start=1):
        if header := _HEADER.match(line):
            prefix = _dotted(header[1]) + "."
            found.setdefault(prefix[:-1], []).append(number)
        elif assignment := _ASSIGNMENT.match(line):
            found.setdefault(prefix + _dotted(assignment[1]), []).append(number)
    return found


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        key = prefix + _dotted(str(name))
        if isinstance(value, dict) and value:
            yield from _flatten(value, key + ".")
        else:
            yield key, value
