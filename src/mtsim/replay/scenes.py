"""What a replay shows. These hold no tile that the viewer did not see."""

from dataclasses import dataclass
from typing import NamedTuple

from mtsim.strategy.move import Action


class Laid(NamedTuple):
    """A tile on a train, the way round that it lies."""

    near: int
    far: int
    is_wild: bool

    def __str__(self) -> str:
        ends = f"{self.near}-{self.far}"
        return f"wild:{ends}" if self.is_wild else ends


class Player(NamedTuple):
    #: A hidden tile is `NONE`.
    hand: tuple[int, ...]
    total: int
    has_marker: bool
    skips: int


class Event(NamedTuple):
    action: Action
    #: Its row in the round's turn log.
    step: int
    turn: int
    #: How many legal moves there were; 0 if the player had no say, or their hand is hidden.
    choices: int
    #: Whether a tile changed hands in `action.got`, which may itself be hidden.
    got_a_tile: bool


class Scene(NamedTuple):
    """A deal, a move or a lost turn, and the table afterwards. Seats are absolute."""

    events: list[Event]
    players: list[Player]
    #: By seat, and then `MEXICAN` if the rules have that train.
    trains: dict[int, tuple[Laid, ...]]
    open_double: int
    direction: int
    boneyard: int


class ToldRound(NamedTuple):
    number: int
    engine: int
    dealt: list[tuple[int, ...]]
    scenes: list[Scene]
    #: Empty if the round was left unfinished.
    scores: tuple[int, ...]
    #: A seat, or `NONE` if the round was blocked.
    went_out: int


class Mark(NamedTuple):
    """What a review says of a costly move."""

    cost: float
    verdict: str
    advice: str
    #: The better move's tile, the tile that it gives, and its train or target. Any may be `NONE`.
    tile: int
    gift: int
    aim: int


@dataclass(frozen=True)
class Replay:
    title: str
    #: The strategy in each seat.
    labels: list[str]
    notes: list[str]
    #: Those to show, out of `round_count`.
    rounds: list[ToldRound]
    round_count: int
    totals: tuple[int, ...]
    is_unfinished: bool = False
    #: By round and step, in a review.
    marks: dict[tuple[int, int], Mark] | None = None

    @property
    def winners(self) -> list[int]:
        lowest = None if self.is_unfinished else min(self.totals)
        return [seat for seat, total in enumerate(self.totals) if total == lowest]

    def name(self, seat: int) -> str:
        return f"{self.labels[seat]} (seat {seat})"
