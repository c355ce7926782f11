"""The JSON files of runs and studies: each has a format number and a checksum."""

import contextlib
import json
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_type_hints

import msgspec

from mtsim._util import __version__
from mtsim._util.errors import InputError, RunError
from mtsim._util.files import write_whole
from mtsim._util.limits import MAX_GAMES
from mtsim._util.values import read_whole
from mtsim.store.checksums import MISMATCH

FORMAT = 3
CHECKSUM = "checksum"
Content = dict[str, Any]
Record = TypeVar("Record")


def json_checksum(content: object) -> str:
    """The checksum of the values, so that spacing and line ends may change."""
    return f"{zlib.crc32(json.dumps(content, sort_keys=True).encode()):08x}"


def write_json(
    path: Path, content: Content, essentials: Callable[[Content], Content] | None = None
) -> None:
    """Write the file. `essentials` picks the part that must not be edited, if not all of it."""
    content = {"format": FORMAT, **content}
    parts = [essentials(content), content] if essentials else [content]
    checksum = " ".join(map(json_checksum, parts))
    # Not last, so that deleting its line leaves valid JSON.
    whole = {"format": FORMAT, CHECKSUM: checksum, **content}
    write_whole(path, json.dumps(whole, indent=2).encode() + b"\n")


class JsonFile(NamedTuple):
    content: Content
    format: int
    has_checksum: bool
    #: Whether it has changed outside its essentials.
    is_edited: bool


def read_json(path: Path, essentials: Callable[[Content], Content] = dict) -> JsonFile:
    """Read and verify a file. Raises RunError if it is damaged, and InputError if too new."""
    with reporting_damage(path):
        content: Content = json.loads(path.read_bytes())
        format = read_whole("format", content["format"], 1, MAX_GAMES)
    if format > FORMAT:
        raise InputError(
            f"{path} is in format {format}, from a newer mtsim. This one ({__version__}) "
            f"reads up to format {FORMAT}. Upgrade mtsim to open it."
        )
    with reporting_damage(path):
        sums = content.pop(CHECKSUM).split(" ") if CHECKSUM in content else []
        if sums and sums[0] != json_checksum(essentials(content)):
            raise RunError(
                f"{path} is damaged or was edited: it {MISMATCH}. Restore it from a copy or, to "
                f'keep an edit of your own, delete its "{CHECKSUM}" line.'
            )
    is_edited = bool(sums) and sums[-1] != json_checksum(content)
    del content["format"]
    return JsonFile(content, format, bool(sums), is_edited)


def as_record(kind: type[Record], content: Content, **ready: object) -> Record:
    """The dataclass with these fields, each checked against its type. `ready` need no check."""
    hints, fields = get_type_hints(kind), dict(ready)
    for name in content.keys() - ready.keys():
        if name not in hints:
            raise ValueError(f"it has the unknown key '{name}'")
        try:
            fields[name] = msgspec.convert(content[name], hints[name])
        except msgspec.ValidationError as error:
            raise ValueError(f"in '{name}': {error}") from None
    return kind(**fields)


@contextlib.contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """Blame the file for whatever goes wrong in making sense of it."""
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(path, error) from None


def damaged(path: Path, error: Exception) -> RunError:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
    return RunError(f"{path} is damaged or not mtsim's: {cause}. Restore it from a copy.")
