"""One move in a position as whole numbers, from what its player can know."""

from mtsim.engine import codes
from mtsim.engine.seats import wrapped
from mtsim.engine.state import Table
from mtsim.native.kernels import kernel
from mtsim.rules.tiles import MEXICAN, NONE, Kind
from mtsim.strategy.encoding.extent import NOTHING, write
from mtsim.strategy.encoding.numbering import KIND_COUNT, KNOWN_KINDS
from mtsim.strategy.encoding.observation import Worth, best_chain_worth
from mtsim.strategy.sight import facts
from mtsim.strategy.sight.chains import chain_tile
from mtsim.strategy.sight.workspace import Workspace

_OF_A_PLACEMENT = (
    *("on_my_train", "on_mexican", "far", "held_fitting_far", "unseen_fitting_far"),
    *("is_double", "can_cover"),
)
#: In the order in which `write_description` writes them.
MOVE_NAMES = (
    *(f"kind.{kind.name.lower()}" for kind in KNOWN_KINDS),
    *("points", "gave_points", "direction"),
    *_OF_A_PLACEMENT,
    *("opponent", "opponent_hand_size", "opponent_marker"),
    *("chain_tiles_after", "chain_points_after"),
)
DESCRIPTION_SIZE = len(MOVE_NAMES)
_TWIST, _DERAIL = int(Kind.TWIST), int(Kind.DERAIL)


@kernel
def _write_kind(table: Table, move: int, out: list[int], at: int) -> int:
    out[at + codes.move_kind(move)] = 1
    gave, direction = codes.move_gave(move), codes.move_direction(move)
    given = 0 if gave == NONE else table.rules.points[gave]
    side = 0 if direction == NONE else direction
    return write(out, at + KIND_COUNT, (codes.move_points(move), given, side))


@kernel
def _write_placement(table: Table, move: int, out: list[int], at: int) -> int:
    if not codes.is_placement(move):
        write(out, at, (0, 0, NOTHING))
        return at + len(_OF_A_PLACEMENT)
    train, far, is_double = codes.move_train(move), codes.move_far(move), codes.move_is_double(move)
    others = facts.held_fitting(table, far) - (codes.move_kind(move) == codes.PLACE)
    at = write(out, at, (int(train == 0), int(train == MEXICAN)))
    at = write(out, at, (far, others, facts.unseen_fitting(table, far)))
    return write(out, at, (int(is_double), int(is_double & (others > 0))))


@kernel
def _write_opponent(table: Table, move: int, out: list[int], at: int) -> int:
    """The one at whom a word is aimed, or on whose train a tile goes."""
    seat = codes.move_train(move) if codes.is_placement(move) else codes.move_target(move)
    if not 0 < seat < table.players:
        return write(out, at, (0, 0, 0))
    return write(out, at, (seat, facts.hand_size(table, seat), int(facts.marker(table, seat))))


@kernel
def _my_end_after(table: Table, move: int) -> int:
    kind = codes.move_kind(move)
    if codes.move_train(move) == 0:
        return codes.move_far(move)
    if kind == _TWIST and codes.move_target(move) == 0:
        return facts.inner_end(table, 0)
    if kind == _DERAIL and facts.length(table, 0):
        for distance in range(1, table.players):
            source = wrapped(table, -codes.move_direction(move) * distance)
            if facts.length(table, source):
                return facts.end(table, source)
    return facts.end(table, 0)


@kernel
def note_plan(state: Workspace) -> Worth:
    """My best chain as things stand, which most moves leave alone. Its tiles go in spare_tiles."""
    plan = best_chain_worth(state, facts.end(state, 0), NONE)
    for index in range(plan[0]):
        state.spare_tiles[index] = chain_tile(state, index)
    return plan


@kernel
def _plan_after(state: Workspace, move: int, plan: Worth) -> Worth:
    end, gave = _my_end_after(state, move), codes.move_gave(move)
    parted_with = codes.move_tile(move) if gave == NONE else gave
    is_changed = end != facts.end(state, 0)
    for index in range(plan[0]):
        is_changed |= state.spare_tiles[index] == parted_with
    return best_chain_worth(state, end, parted_with) if is_changed else plan


@kernel
def write_description(state: Workspace, move: int, plan: Worth, out: list[int], at: int) -> int:
    """`plan` is from `note_plan`, and `out` must hold zeros."""
    at = _write_kind(state, move, out, at)
    at = _write_placement(state, move, out, at)
    at = _write_opponent(state, move, out, at)
    return write(out, at, _plan_after(state, move, plan))
