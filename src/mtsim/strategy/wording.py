"""Seats, trains, tiles and moves in words, from any point of view."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mtsim._util.messages import counted
from mtsim.rules.tiles import MEXICAN, NONE, Kind, is_word, tile_name

if TYPE_CHECKING:
    from mtsim.strategy.move import Move


@dataclass(frozen=True)
class Names:
    """What a text calls each seat. The defaults suit a strategy that speaks of its own move."""

    seats: Sequence[str]
    #: The player who moves, as a target, and their train.
    oneself: str = "myself"
    own_train: str = "my train"
    #: Another player's train, with a place for their name.
    train_of: str = "{}'s train"
    left: str = "to the left"
    right: str = "to the right"
    #: The seat that the text is addressed to, if any.
    you: int = NONE

    def player(self, seat: int) -> str:
        return "you" if seat == self.you else self.seats[seat]

    def target(self, seat: int, actor: int = 0) -> str:
        if seat != actor:
            return self.player(seat)
        return "yourself" if seat == self.you else self.oneself

    def train(self, train: int, actor: int = 0) -> str:
        if train == MEXICAN:
            return "the Mexican train"
        if train == self.you:
            return "your train"
        return self.own_train if train == actor else self.train_of.format(self.seats[train])

    def side(self, direction: int) -> str:
        return self.left if direction == 1 else self.right

    def verb(self, seat: int, verb: str) -> str:
        """The verb as it follows that seat's name."""
        return verb if seat == self.you else verb + ("es" if verb.endswith(("s", "o")) else "s")

    def their(self, seat: int) -> str:
        return "your" if seat == self.you else "their"

    @property
    def it(self) -> str:
        """The pronoun for seat 0, where that is a strategy unless it is you."""
        return "you" if self.you == 0 else "it"

    @property
    def its(self) -> str:
        return "your" if self.you == 0 else "its"


STRATEGY_NAMES = Names([f"opponent {seat}" for seat in range(MEXICAN + 1)])


def with_partner(names: Names, partner: int, name: str = "my partner") -> Names:
    """The names, with this seat called by `name`. A `partner` below 1 is none."""
    seats = [name if seat == partner > 0 else each for seat, each in enumerate(names.seats)]
    return dataclasses.replace(names, seats=seats)


def by_seat_number(seat: int, players: int) -> Names:
    """Names for this seat's moves, with each opponent called by their place at the table."""
    seats = [f"seat {(seat + step) % players}" for step in range(players)]
    return Names(seats, oneself="itself", own_train="its own train")


def tile_text(tile: int) -> str:
    """`12-5`, `Wild` or, for a hidden one, `a tile`."""
    if tile == NONE:
        return "a tile"
    return tile_name(tile).capitalize() if is_word(tile) else tile_name(tile)


def hand_text(hand: Sequence[int]) -> str:
    if NONE in hand:
        return counted(len(hand), "tile")
    return " ".join(map(tile_text, hand)) or "nothing"


def is_aimed_at_a_train(effects: Sequence[str], target: int) -> bool:
    """Whether a sentence should name a word's target as a train, and not as a player."""
    return target == MEXICAN or tuple(effects) == ("target twists",)


def move_text(move: Move, names: Names = STRATEGY_NAMES) -> str:
    """A move as an item in a list, such as `9-4 on my train`."""
    if move.kind == Kind.PASS:
        return "pass"
    if move.kind == Kind.GIVE:
        return f"give {tile_text(move.tile)} to {_or_number(names.target, move.target)}"
    word = tile_text(move.tile) if move.kind == Kind.WORD else Kind(move.kind).name.title()
    if move.kind in (Kind.PLACE, Kind.WILD):
        ends = f"{move.near}-{move.far}"
        laid = f"Wild as {ends}" if move.kind == Kind.WILD else ends
        return f"{laid} on {_or_number(names.train, move.train)}"
    if move.direction != NONE:
        return f"{word} {names.side(move.direction)}"
    if move.target == NONE:
        return word
    if move.gave != NONE:
        return f"{word} with {_or_number(names.target, move.target)}, giving {tile_name(move.gave)}"
    if is_aimed_at_a_train(move.effects, move.target):
        return f"{word} {_or_number(names.train, move.target)}"
    return f"{word} on {_or_number(names.target, move.target)}"


def _or_number(name: Callable[[int], str], seat: int) -> str:
    """Name a seat. A Move that was made by hand may have any number, and must still print."""
    return name(seat) if 0 <= seat <= MEXICAN else f"seat {seat}"
