"""Stepping the engine through a game's turn log, and checking that the two agree."""

import ctypes
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mtsim.engine import codes, journal
from mtsim.engine.deal import reset_game
from mtsim.engine.loop import DEAL, ROUND_ENDED, advance
from mtsim.rules.tiles import MEXICAN, NONE, tile_name
from mtsim.store.layout import MEXICAN_IN_LOG
from mtsim.store.manifest import Manifest
from mtsim.strategy.move import read_action
from mtsim.strategy.sight.preparing import configure
from mtsim.strategy.sight.workspace import Workspace

LogRow = Mapping[str, Any]
#: What says which move was made.
_MOVE_COLUMNS = ("tile", "train", "far", "target", "direction", "gave")
_TILE_COLUMNS = ("tile", "gave", "got")


class Disagreement(Exception):
    """The engine did not do what the log says. Its text names the place."""


def step_through(manifest: Manifest, game: int, rows: Sequence[LogRow]) -> Iterator[Workspace]:
    """The table after each deal and after each move. It is one object, which changes."""
    state = configure(Workspace(), manifest.rules, manifest.players, manifest.seed)
    state.by_hand = state.recording = True
    reset_game(state, game)
    address, pending = ctypes.addressof(state), deque(rows)
    while not state.over:
        advance.call(address, DEAL)
        move, checked = codes.NO_MOVE, 0
        while True:
            status = advance.call(address, move)
            for index in range(checked, state.event_count):
                _check(state, index, pending.popleft() if pending else {})
            checked = state.event_count
            yield state
            if status == ROUND_ENDED:
                break
            move = _logged_move(state, pending[0] if pending else {})
    if pending:
        raise _disagreement(state, state.turn)


def _disagreement(state: Workspace, turn: int) -> Disagreement:
    return Disagreement(f"round {state.round}, turn {turn}")


def _as_logged(state: Workspace, event: int) -> dict[str, object]:
    action = read_action(state, event)
    row: dict[str, object] = {"action": action.action, "seat": action.seat, "round": state.round}
    for column in (*_MOVE_COLUMNS, "got"):
        value, is_tile = getattr(action, column), column in _TILE_COLUMNS
        row[column] = None if value == NONE else tile_name(value) if is_tile else value
    return row | {"train": MEXICAN_IN_LOG} if action.train == MEXICAN else row


def _check(state: Workspace, index: int, row: LogRow) -> None:
    turn = codes.bits_of(state.aftermaths[index], journal.TURN_NUMBER)
    if not (_as_logged(state, state.events[index]) | {"turn": turn}).items() <= row.items():
        raise _disagreement(state, turn)


def _logged_move(state: Workspace, row: LogRow) -> int:
    """Any action but a tile's play follows from a pass."""
    is_pass = row.get("action") not in ("place", "word")
    for move in state.moves[: state.move_count]:
        played = _as_logged(state, journal.event_of(state, journal.PLACED, move))
        if move == codes.PASS if is_pass else all(played[c] == row[c] for c in _MOVE_COLUMNS):
            return move
    raise _disagreement(state, state.turn)
