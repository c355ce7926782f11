"""How much of the disk a run will take."""

import shutil
from pathlib import Path

from rich.filesize import decimal as in_units

from mtsim.base.errors import InputError
from mtsim.rules.ruleset import tile_set, tiles_each, turn_limit
from mtsim.store.layout import tables_of
from mtsim.store.manifest import Manifest

# Measured on both presets at 2, 4 and 8 players, and rounded up.
_BYTES_A_GAME_ROW, _BYTES_A_ROUND_ROW, _BYTES_A_LISTED_TILE, _BYTES_A_TURN_ROW = 3, 4, 1.7, 5.2
_TURN_ROWS_A_TILE, _TURNS_A_TILE = 1.6, 0.7

_STORE_LESS = "Free some space, play fewer games, or start a run that stores less:"
_WAYS_TO_FIT = {
    "games": "Free some space, or play fewer games.",
    "rounds": f"{_STORE_LESS} --log games takes about a hundredth as much.",
    "turns": f"{_STORE_LESS} --log rounds takes about a tenth as much, --log games a thousandth.",
}


def estimated_bytes(manifest: Manifest, games: int) -> float:
    rules, players, tiles = manifest.rules, manifest.players, len(tile_set(manifest.rules))
    rounds: float = rules.rounds
    if turn_limit(rules):
        rounds = min(rounds, 1 + turn_limit(rules) / (_TURNS_A_TILE * tiles))
    round_row = _BYTES_A_ROUND_ROW + _BYTES_A_LISTED_TILE * tiles_each(rules, players)
    a_game = {
        "games": players * _BYTES_A_GAME_ROW,
        "rounds": rounds * players * round_row,
        "turns": rounds * tiles * _TURN_ROWS_A_TILE * _BYTES_A_TURN_ROW,
    }
    return games * sum(a_game[table] for table in tables_of(manifest.log))


def check_space(folder: Path, needed: float, log: str) -> None:
    existing = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if path.exists()
    )
    free = shutil.disk_usage(existing).free
    if needed > free:
        raise InputError(
            f"These games would take about {in_units(int(needed))}, but only {in_units(free)} is "
            f"free for {folder}. {_WAYS_TO_FIT[log]}"
        )
