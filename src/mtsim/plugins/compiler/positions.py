"""Position as compiled code sees it."""

import ctypes
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, models, register_jitable, register_model

from mtsim._jit.entries import call_address
from mtsim._jit.kernels import KERNEL_OPTIONS, kernel
from mtsim._jit.pipeline import EntryCompiler
from mtsim._jit.structs import address_of, copy_into, pointer_to, struct
from mtsim.engine import chance
from mtsim.engine.codes import NO_MOVE
from mtsim.engine.hands import list_hand
from mtsim.engine.loop import run_engine
from mtsim.engine.state import Table, state_at, table_at
from mtsim.plugins.compiler.handles import add_attribute, add_method, unwrap
from mtsim.plugins.compiler.views import VIEW, begin_view, finish_view, own_stream, workspace_of
from mtsim.strategy.observation import facts, sampling
from mtsim.strategy.observation.workspace import Workspace, workspace_at


@struct
class _Guess(Table):
    me: int  # the seat that guessed
    workspace: int  # its address


_guess_at, _GUESS_BYTES = pointer_to(_Guess), ctypes.sizeof(_Guess)
_MEMORY = types.uint8[::1]


class _PositionType(types.Type):
    """A _Guess in an array of its own, so that a strategy can keep many."""


@register_model(_PositionType)
class _PositionModel(models.StructModel):
    def __init__(self, manager: Any, position: _PositionType) -> None:
        super().__init__(manager, position, [("memory", _MEMORY)])


_POSITION = _PositionType("Position")


@intrinsic
def _in_memory(typing_context: Any, memory: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, args: Any) -> Any:
        position = context.make_helper(builder, _POSITION)
        position.memory = args[0]
        context.nrt.incref(builder, _MEMORY, args[0])
        return position._getvalue()

    return _POSITION(_MEMORY), generate


@intrinsic
def _address(typing_context: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, args: Any) -> Any:
        memory = context.make_helper(builder, _POSITION, value=args[0]).memory
        data = context.make_array(_MEMORY)(context, builder, memory).data
        return builder.ptrtoint(data, context.get_value_type(types.int64))

    return types.int64(_POSITION), generate


@kernel
def _parts(position: Any) -> tuple[_Guess, Workspace]:
    """The guess, and where it is played on. They are borrowed: the caller keeps `position`."""
    guess = _guess_at(_address(position))
    return guess, workspace_at(workspace_at(guess.workspace).rollouts)


@register_jitable(**KERNEL_OPTIONS | {"_nrt": True})
def _reached(rollouts: Workspace, me: int, workspace: int) -> Any:
    position = _in_memory(np.empty(_GUESS_BYTES, np.uint8))
    guess = _guess_at(_address(position))
    copy_into(guess, table_at(address_of(rollouts)))
    guess.me, guess.workspace = me, workspace
    return position


def _sample(view: Any) -> Any:
    workspace = workspace_of(view)
    if not workspace.rollouts:
        raise TypeError("view.sample() cannot be called here")
    rollouts = workspace_at(workspace.rollouts)
    copy_into(rollouts, table_at(unwrap(view)[0]))
    call_address(rollouts.guess_entry, workspace.rollouts, chance.next_bits(own_stream(workspace)))
    return _reached(rollouts, sampling.turn_to_mover(rollouts), address_of(workspace))


@kernel
def _step(position: Any, move: Any) -> tuple[Workspace, int, int]:
    guess, rollouts = _parts(position)
    sampling.step(rollouts, table_at(address_of(guess)), unwrap(move)[0])
    return rollouts, guess.me, guess.workspace


@kernel
def _play_out(position: Any) -> tuple[Workspace, int, int]:
    guess, rollouts = _parts(position)
    sampling.play_out(rollouts, table_at(address_of(guess)))
    return rollouts, guess.me, guess.workspace


@kernel
def _play_until(position: Any, turn: int) -> tuple[Workspace, int, int]:
    guess, rollouts = _parts(position)
    sampling.play_until(rollouts, table_at(address_of(guess)), guess.me, turn)
    return rollouts, guess.me, guess.workspace


def _margin(position: Any) -> float:
    guess = _guess_at(_address(position))
    return sampling.margin(table_at(address_of(guess)), guess.me)


def _rollout(position: Any, move: Any) -> float:
    guess, rollouts = _parts(position)
    return sampling.roll_out(rollouts, table_at(address_of(guess)), unwrap(move)[0], guess.me)


@kernel
def _view(position: Any, seat: int) -> Any:
    guess = _guess_at(_address(position))
    viewer, workspace = sampling.seat_from(guess, guess.me, seat), workspace_at(guess.workspace)
    trial = begin_view(workspace, state_at(address_of(guess)))
    run_engine(trial, NO_MOVE)
    facts.look_from(trial, viewer)
    trial.move_count *= facts.to_move(trial) == 0
    return finish_view(workspace, trial)


@kernel
def _to_move(position: Any) -> int:
    guess = _guess_at(_address(position))
    return sampling.mover_from(guess, guess.me)


@kernel
def _hand_at(position: Any, seat: int) -> Any:
    guess = _guess_at(_address(position))
    return guess.hands[sampling.seat_from(guess, guess.me, seat)]


@kernel
def _list_hand(position: Any, seat: int) -> tuple[Workspace, int]:
    guess, rollouts = _parts(position)
    return rollouts, list_hand(guess, _hand_at(position, seat), rollouts.spare_tiles, 0)


def _hand(position: Any, seat: int) -> list[int]:
    rollouts, count = _list_hand(position, seat)
    return [rollouts.spare_tiles[index] for index in range(count)]


@kernel
def _points_of(position: Any, seat: int) -> int:
    return int(_hand_at(position, seat).points)


def _points(position: Any) -> list[int]:
    return [_points_of(position, seat) for seat in range(_parts(position)[0].players)]


_LISTING = {"_nrt": True, "pipeline_class": EntryCompiler}
add_method(VIEW, "sample", _sample, _nrt=True)
add_method(_POSITION, "after", lambda position, move: _reached(*_step(position, move)), _nrt=True)
add_method(_POSITION, "play_out", lambda position: _reached(*_play_out(position)), _nrt=True)
add_method(
    _POSITION,
    "play_until",
    lambda position, turn: _reached(*_play_until(position, turn)),
    _nrt=True,
)
add_method(_POSITION, "rollout", _rollout)
add_method(_POSITION, "seen_by", _view)
add_method(_POSITION, "hand", _hand, **_LISTING)
add_attribute(_POSITION, "points", _points, **_LISTING)
add_attribute(_POSITION, "margin", _margin)
add_attribute(_POSITION, "to_move", lambda position: _to_move(position))
add_attribute(
    _POSITION, "moves", lambda position: _view(position, max(_to_move(position), 0)).moves
)
