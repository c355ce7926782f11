"""Reading `[LABEL=]TARGET[,NAME=VALUE]...`. Labels and paths may hold `=` and `,` themselves."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from mtsim.base.errors import InputError
from mtsim.strategy.loading.catalog import known_names

_SETTING = re.compile(r"\s*([A-Za-z_]\w*)\s*=(.*)", re.DOTALL)
_MODULE_AND_CLASS = re.compile(r"[\w.]+:\w+")
_LONGEST = 8192


class Name(NamedTuple):
    label: str | None
    target: str
    settings: dict[str, str]


def split_class(target: str) -> tuple[str, str]:
    """`file.py:Class` as its two parts. The class may be absent, and a path may hold colons."""
    place, _, name = target.rpartition(":")
    return (place, name) if place and name.isidentifier() else (target, "")


def parse_name(text: str) -> Name:
    """Of the ways to read the text, the first whose target exists; else the plainest."""
    if len(text) > _LONGEST:
        raise InputError(f"A strategy's name may have up to {_LONGEST:,} characters.")
    readings, names = list(_readings(text)), known_names()
    for reading in readings:
        place = split_class(reading.target)[0]
        is_file = place.endswith(".py") and os.path.isfile(place)  # noqa: PTH113 (never raises)
        if is_file or place in names or _MODULE_AND_CLASS.fullmatch(reading.target):
            return reading
    plain = [reading for reading in readings if not {"=", ","} & set(reading.target)]
    if not plain or "," in (plain[0].label or ""):
        raise InputError(
            f"Cannot find or read the strategy '{text}'. Write a name or file, then any "
            "parameters after commas, as in planner,chain_bonus=12. Put spaces between strategies."
        )
    return plain[0]


def _readings(text: str) -> Iterator[Name]:
    for split in (-1, *(match.start() for match in re.finditer("=", text))):
        label, parts = text[:split] if split >= 0 else None, text[split + 1 :].split(",")
        for first in range(1, len(parts) + 1):
            settings = [_SETTING.fullmatch(part) for part in parts[first:]]
            if all(settings):
                pairs = {match[1]: match[2].strip() for match in settings if match}
                yield Name(label, ",".join(parts[:first]).strip(), pairs)
