"""Strategies' names: those that exist, and reading `[LABEL=]TARGET[,NAME=VALUE]...`."""

import ast
import contextlib
import functools
import importlib.metadata
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mtsim._util.errors import InputError
from mtsim.plugins.importing import parse, read_source

LOCAL_FOLDER = Path("strategies")
ENTRY_POINT_GROUP = "mtsim.strategies"

BOTS = Path(__file__).parents[1] / "bots"
_PARAMETER = re.compile(r"\b(bool|int|float|str|Weights)\W*$")
_KINDS = {"Strategy": "python", "CompiledStrategy": "compiled"}


class Listing(NamedTuple):
    name: str
    source: str
    kind: str
    description: str
    parameters: str


def _files_in(folder: Path) -> dict[str, Path]:
    paths = sorted(folder.glob("*.py"))
    return {path.stem: path for path in paths if not path.name.startswith(("_", "."))}


def local_files() -> dict[str, Path]:
    return _files_in(LOCAL_FOLDER)


def builtin_files() -> dict[str, Path]:
    return _files_in(BOTS)


def entry_points() -> dict[str, importlib.metadata.EntryPoint]:
    return _entry_points_on(tuple((place, _modified(place)) for place in sys.path))


def _modified(folder: str) -> int | None:
    with contextlib.suppress(OSError):
        return Path(folder).stat().st_mtime_ns
    return None


@functools.lru_cache(maxsize=1)
def _entry_points_on(import_path: object) -> dict[str, importlib.metadata.EntryPoint]:
    """The strategies that installed packages offer.

    Reading every package's metadata is slow. An install changes a folder on the path.
    """
    return {point.name: point for point in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)}


def known_names() -> list[str]:
    return list(local_files() | entry_points() | builtin_files())


def local_strategy_files() -> dict[str, Path]:
    """The strategy files in ./strategies, without the helper modules beside them."""
    return {name: path for name, path in local_files().items() if any(_read(name, path, ""))}


def strategy_names() -> list[str]:
    return list(local_strategy_files() | entry_points() | builtin_files())


def list_strategies() -> list[Listing]:
    """List every strategy, in the order in which a name is looked up."""
    rows = [row for name, path in local_files().items() for row in _read(name, path, str(path))]
    for name, point in entry_points().items():
        source = f"entry point {point.value}"
        path = _entry_point_file(point)
        found = list(_read(name, path, source, point.attr or "")) if path else []
        rows += found or [Listing(name, source, "", "", "")]
    rows += [row for name, path in builtin_files().items() for row in _read(name, path, "built-in")]
    seen: set[str] = set()
    for index, row in enumerate(rows):
        if row.name in seen:
            rows[index] = row._replace(source=f"{row.source} (hidden)")
        seen.add(row.name)
    return rows


def _entry_point_file(point: importlib.metadata.EntryPoint) -> Path | None:
    stem = point.module.replace(".", "/")
    places = [point.dist.locate_file(stem + end) for end in (".py", "/__init__.py") if point.dist]
    return next(filter(Path.exists, (Path(str(place)) for place in places)), None)


def _read(name: str, path: Path, source: str, only: str = "") -> Iterator[Listing]:
    try:
        module = parse(read_source(path))
    except InputError as error:
        yield Listing(name, source, "unreadable", str(error), "")
        return
    classes = _strategy_classes(module)
    shown = {key: each for key, each in classes.items() if only in ("", key) and key[0] != "_"}
    for key, (kind, parameters, node) in shown.items():
        alone = len(shown) == 1 or key.lower() == name.replace("_", "").lower()
        summary = (ast.get_docstring(node) or ast.get_docstring(module) or "").partition("\n")[0]
        settings = ", ".join(f"{parameter}={value}" for parameter, value in parameters.items())
        yield Listing(name if alone else f"{name}:{key}", source, kind, summary, settings)


_Found = tuple[str, dict[str, str], ast.ClassDef]


def _strategy_classes(module: ast.Module) -> dict[str, _Found]:
    found: dict[str, _Found] = {}
    for node in (node for node in module.body if isinstance(node, ast.ClassDef)):
        bases = [ast.unparse(base).rpartition(".")[2] for base in node.bases]
        parents = [found.get(base) or _builtin_class(base) for base in bases]
        inherited = next((parent[:2] for parent in parents if parent), ("", {}))
        kind = next((_KINDS[base] for base in bases if base in _KINDS), inherited[0])
        plays = any(getattr(member, "name", "") in ("choose", "score") for member in node.body)
        if kind or (plays and bases):
            found[node.name] = (kind, inherited[1] | _parameters(node), node)
    return found


def _builtin_class(name: str) -> _Found | None:
    path = builtin_files().get(name.lower())
    return _strategy_classes(parse(read_source(path))).get(name) if path else None


def _may_be_parameter(annotation: ast.expr, value: ast.expr) -> bool:
    try:
        return isinstance(ast.literal_eval(value), int | float | str)
    except ValueError:  # such as a strategy that it holds
        return not isinstance(value, ast.Call) or bool(_PARAMETER.search(ast.unparse(annotation)))


def _parameters(node: ast.ClassDef) -> dict[str, str]:
    found = {}
    for member in node.body:
        if isinstance(member, ast.AnnAssign) and member.value:
            name = ast.unparse(member.target)
            if not _may_be_parameter(member.annotation, member.value):
                continue
            if not name.startswith("_") and "ClassVar" not in ast.unparse(member.annotation):
                is_file = ast.unparse(member.annotation).endswith("Weights")
                found[name] = "FILE" if is_file else ast.unparse(member.value)
    return found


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
    """Split a STRATEGY string into its label, target and parameters.

    Of the ways to read the text, the first whose target exists; else the plainest.
    """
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
