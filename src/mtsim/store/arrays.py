"""The tables as NumPy sees them, which is quicker than polars both to import and to read.

A label is its place in the manifest's `labels`, an action in ACTION_NAMES, a tile in tile_names.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mtsim.rules.tiles import ACTION_NAMES
from mtsim.store.checksums import read_footer
from mtsim.store.frames import decoded, scan_files
from mtsim.store.manifest import Manifest
from mtsim.store.parquet.reading import Decoded, is_ours, read_attached, read_groups
from mtsim.store.schemas import SCHEMAS, tile_names

_TILE_COLUMNS = ("tile", "gave", "got", "dealt", "left")


def row_groups(
    files: Sequence[Path], manifest: Manifest, *columns: str
) -> Iterator[dict[str, Decoded]]:
    """Read these columns of one table's files, some whole games at a time."""
    names: dict[str, Sequence[str]] = {"action": ACTION_NAMES, "strategy": manifest.labels}
    names |= dict.fromkeys(_TILE_COLUMNS, tile_names(tuple(manifest.rules.words)))
    wanted = {column: names.get(column, ()) for column in columns}
    for path in files:
        with path.open("rb") as file:
            if is_ours(footer := read_footer(file)):
                yield from read_groups(file, footer, SCHEMAS[path.parent.name], wanted)
            else:
                yield _through_polars(path, wanted)


def attachments(path: Path, key: str) -> list[Any]:
    """What a file holds under this key, beside its rows."""
    with path.open("rb") as file:
        footer = read_footer(file)
        return list(read_attached(file, footer, key)) if is_ours(footer) else []


def read_arrays(files: Sequence[Path], manifest: Manifest, *columns: str) -> dict[str, Decoded]:
    """Read all of `row_groups` at once."""
    groups = list(row_groups(files, manifest, *columns))
    return {
        column: Decoded(*map(_joined, zip(*(group[column] for group in groups), strict=True)))
        for column in columns
    }


def _joined(parts: Sequence[Any]) -> Any:
    return None if parts[0] is None else np.concatenate(parts)


def _through_polars(path: Path, wanted: dict[str, Sequence[str]]) -> dict[str, Decoded]:
    """Arrow wrote the `games` and `rounds` of format 1."""
    table = path.parent.name
    rows = scan_files(table, [path], wide=False).select(*wanted).collect()
    return {
        column: decoded(rows[column], SCHEMAS[table].field(column).nullable, names)
        for column, names in wanted.items()
    }
