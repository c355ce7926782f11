"""Stepping the engine through a game's turn log, and checking that the two agree."""

import ctypes
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mtsim._util.errors import RunError
from mtsim.engine import codes, journal
from mtsim.engine.deal import reset_game
from mtsim.engine.loop import DEAL, ROUND_ENDED, advance
from mtsim.rules.ruleset import RULES_VERSION
from mtsim.rules.tiles import MEXICAN, NONE, TILES, Seat, tile_name
from mtsim.store.layout import MEXICAN_IN_LOG
from mtsim.store.manifest import Manifest
from mtsim.strategy.move import read_action
from mtsim.strategy.observation.engine_setup import configure
from mtsim.strategy.observation.workspace import Workspace

LogRow = Mapping[str, Any]
#: What says which move was made.
MOVE_COLUMNS = ("tile", "train", "far", "target", "direction", "gave")
_MOVE_FIELDS = (codes.TILE, codes.TRAIN, codes.FAR, codes.TARGET, codes.LEFTWARD, codes.GAVE)
_TILE_CODES = {tile_name(code): code for code in TILES}
_TILE_COLUMNS = ("tile", "gave", "got")


def mask_of(*fields: tuple[int, int]) -> int:
    return sum(((1 << width) - 1) << first_bit for first_bit, width in fields)


#: The part of a move's code that MOVE_COLUMNS give.
KEY_BITS = mask_of(*_MOVE_FIELDS)


class Disagreement(Exception):
    """The engine did not do what the log says. Its arguments are the game and the place."""

    @classmethod
    def at(cls, state: Workspace, turn: int | None = None) -> Self:
        place = f"round {state.round}, turn {state.turn if turn is None else turn}"
        return cls(state.game, place)


def changed_rules(manifest: Manifest) -> list[str]:
    version = manifest.versions.get("rules")
    change = f"The run has rules version {version}, and this mtsim has {RULES_VERSION}."
    return [] if version == RULES_VERSION else [change]


def explained(disagreement: Disagreement, manifest: Manifest) -> RunError:
    game, place = disagreement.args
    cause = " ".join(changed_rules(manifest)) or "The run's files have been altered."
    return RunError(
        f"The log of game {game} and the engine disagree at {place}. {cause} "
        f"To make the run again: {manifest.command}"
    )


class Choice(NamedTuple):
    """A row of the turn log with two or more legal moves."""

    round: int
    step: int
    seat: Seat
    #: See `move_key`.
    key: int


class Script(NamedTuple):
    """All that it takes to play a game again. It may stop short."""

    game: int
    rounds: int
    #: A Choice in each row.
    rows: NDArray[np.int64]
    #: Whether the last round may stop before its end.
    is_unfinished: bool = False

    def choices(self, round: int | None = None) -> list[Choice]:
        rows = self.rows if round is None else self.rows[self.rows[:, 0] == round]
        return list(map(Choice._make, rows.tolist()))


def deal(state: Workspace) -> None:
    advance.call(ctypes.addressof(state), DEAL)


def choices_of_round(state: Workspace, script: Script) -> Iterator[tuple[Choice, int]]:
    """Play a dealt round, in which no seat has a decider. Stops before each choice, with its move.

    It checks less than `step_through`, and is many times quicker.
    """
    play, address, move = advance.call, ctypes.addressof(state), codes.NO_MOVE
    for choice in script.choices(state.round):
        if play(address, move) == ROUND_ENDED or state.seat != choice.seat:
            raise Disagreement.at(state)
        move = find_move(state, choice.key)
        yield choice, move
    may_stop_short = script.is_unfinished and state.round == script.rounds
    if not may_stop_short and play(address, move) != ROUND_ENDED:
        raise Disagreement.at(state)


def step_through(manifest: Manifest, game: int, rows: Sequence[LogRow]) -> Iterator[Workspace]:
    """The table after each deal and after each move. It is one object, which changes."""
    state = configure(Workspace(), manifest.rules, manifest.players, manifest.seed)
    state.by_hand = state.recording = True
    reset_game(state, game)
    address, pending = ctypes.addressof(state), deque(rows)
    while not state.over and (pending or not state.round):  # an unfinished game stops anywhere
        deal(state)
        move, checked = codes.NO_MOVE, 0
        while True:
            status = advance.call(address, move)
            for index in range(checked, state.event_count):
                _check(state, index, pending.popleft() if pending else {})
            checked = state.event_count
            yield state
            if status == ROUND_ENDED:
                break
            if not pending:
                return
            move = find_move(state, move_key(pending[0], state.players))
    if pending:
        raise Disagreement.at(state)


def _as_logged(state: Workspace, event: int) -> dict[str, object]:
    action = read_action(state, event)
    row: dict[str, object] = {"action": action.action, "seat": action.seat, "round": state.round}
    for column in (*MOVE_COLUMNS, "got"):
        value, is_tile = getattr(action, column), column in _TILE_COLUMNS
        row[column] = None if value == NONE else tile_name(value) if is_tile else value
    return row | {"train": MEXICAN_IN_LOG} if action.train == MEXICAN else row


def _check(state: Workspace, index: int, row: LogRow) -> None:
    turn = codes.bits_of(state.event_stats[index], journal.TURN_NUMBER)
    if not (_as_logged(state, state.events[index]) | {"turn": turn}).items() <= row.items():
        raise Disagreement.at(state, turn)


def move_key(row: LogRow, players: int) -> int:
    """The bits of the move's code that the row gives. Any action but a tile's play is a pass."""
    if row.get("action") not in ("place", "word"):
        return codes.PASS & KEY_BITS
    tile, train, far, target, direction, gave = (row[column] for column in MOVE_COLUMNS)
    train, target = (
        None
        if seat is None
        else MEXICAN
        if seat == MEXICAN_IN_LOG
        else (seat - row["seat"]) % players
        for seat in (train, target)
    )
    leftward = None if direction is None else int(direction == 1)
    values = (_TILE_CODES.get(tile), train, far, target, leftward, _TILE_CODES.get(gave))
    fields = zip(_MOVE_FIELDS, values, strict=True)
    return sum(codes.put(field, value) for field, value in fields if value is not None)


def find_move(state: Workspace, key: int) -> int:
    """The legal move with this key."""
    for move in state.moves[: state.move_count]:
        if move & KEY_BITS == key:
            return move
    raise Disagreement.at(state)
