"""Trying a format 1 file, which has no checksum, so that it fails where its name is known."""

from __future__ import annotations

from mtsim._util.deferred import pl
from mtsim.store.frames import frame_schema
from mtsim.store.layout import Chunk
from mtsim.store.manifest import Manifest


def is_usable(content: bytes, manifest: Manifest, table: str, chunk: Chunk) -> bool:
    """Whether it decodes, and the columns that say whose row it is could be right."""
    possible = {
        "game": pl.first().is_between(chunk.start, chunk.stop, "left"),
        "round": pl.first().is_between(1, manifest.rules.rounds),
        "seat": pl.first().is_between(0, manifest.players, "left"),
        "strategy": pl.first().is_in(manifest.labels),
    }
    try:
        rows, schema = pl.scan_parquet(content), frame_schema(table)
        schema.pop("team", None)  # which came with format 3
        # Picking one game, as a replay does, reads parts of the file that nothing else does.
        rows.filter(game=(chunk.start + chunk.stop) // 2).collect()
        games = rows.select("game").collect()
        if rows.collect_schema() != schema or games.n_unique() != chunk.games:
            return False
        for name in schema:  # one at a time, to keep memory small
            column = rows.select(name).collect()
            if column.height != games.height:
                return False
            if name in possible and not column.select(possible[name].all()).item():
                return False
    except (Exception, pl.exceptions.PanicException):
        return False
    return True
