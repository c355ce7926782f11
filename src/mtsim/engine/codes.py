"""A move packed into one integer, with seats counted from the player who makes it.

Each optional field is stored plus one, so that zero bits mean "does not apply".
"""

from mtsim._jit.kernels import kernel
from mtsim.rules.tiles import NONE, Kind, Word

PLACE, WILD, PASS, GIVE = map(int, (Kind.PLACE, Kind.WILD, Kind.PASS, Kind.GIVE))
WILD_TILE = int(Word.WILD)
#: Not a move: what to pass when there is none to apply.
NO_MOVE = -1

# Each field's first bit and width.
KIND = (0, 4)
TILE = (4, 10)
TRAIN = (14, 4)
NEAR = (18, 5)
FAR = (23, 5)
TARGET = (28, 4)
LEFTWARD = (32, 2)
GAVE = (34, 10)
POINTS = (44, 10)


def mask_of(*fields: tuple[int, int]) -> int:
    return sum(((1 << width) - 1) << first_bit for first_bit, width in fields)


@kernel
def bits_of(code: int, field: tuple[int, int]) -> int:
    return code >> field[0] & ((1 << field[1]) - 1)


@kernel
def put(field: tuple[int, int], value: int) -> int:
    return (value + 1) << field[0]


@kernel
def without(code: int, field: tuple[int, int]) -> int:
    return code & ~(bits_of(code, field) << field[0])


@kernel
def get(code: int, field: tuple[int, int]) -> int:
    """Read a field that is known to apply."""
    return bits_of(code, field) - 1


@kernel
def get_or_none(code: int, field: tuple[int, int]) -> int:
    value = get(code, field)
    return NONE if value < 0 else value


@kernel
def tile_move(kind: int, tile: int, points: int) -> int:
    return kind | put(TILE, tile) | points << POINTS[0]


@kernel
def move_kind(code: int) -> int:
    return bits_of(code, KIND)


@kernel
def move_tile(code: int) -> int:
    return get_or_none(code, TILE)


@kernel
def move_gave(code: int) -> int:
    return get_or_none(code, GAVE)


@kernel
def move_points(code: int) -> int:
    return bits_of(code, POINTS)


@kernel
def is_placement(code: int) -> bool:
    """Whether it lays a numbered tile or a Wild on a train."""
    return move_kind(code) <= WILD


@kernel
def move_is_double(code: int) -> bool:
    return is_placement(code) & (get(code, NEAR) == get(code, FAR))


@kernel
def move_train(code: int) -> int:
    return get_or_none(code, TRAIN)


@kernel
def move_near(code: int) -> int:
    return get_or_none(code, NEAR)


@kernel
def move_far(code: int) -> int:
    return get_or_none(code, FAR)


@kernel
def move_target(code: int) -> int:
    return get_or_none(code, TARGET)


@kernel
def move_direction(code: int) -> int:
    leftward = get(code, LEFTWARD)
    return NONE if leftward < 0 else 2 * leftward - 1


#: How to read each public field of a move.
MOVE_FIELDS = {
    "kind": move_kind,
    "tile": move_tile,
    "gave": move_gave,
    "points": move_points,
    "is_double": move_is_double,
    "train": move_train,
    "near": move_near,
    "far": move_far,
    "target": move_target,
    "direction": move_direction,
}
