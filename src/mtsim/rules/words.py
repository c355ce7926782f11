"""The words: what each costs, how many there are, and what its player must choose."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from mtsim._util.errors import suggest
from mtsim.rules.tiles import TILES, WORD_NAMES, Word


class Aim(IntEnum):
    """What a word's player chooses. engine.legal lists a move for each choice."""

    NOTHING = 0
    PLAYER = 1
    LONG_TRAIN = 2  # a player's train, of two tiles or more
    SWAP = 3  # an opponent, and a tile to give them
    SIDE = 4  # left or right
    PLACEMENT = 5  # a train, and the number to leave open


class WordRule(NamedTuple):
    #: In the `deluxe` preset.
    points: int
    copies: int
    aim: Aim


WORDS = {
    Word.SKIP: WordRule(30, 2, Aim.PLAYER),
    Word.DRAW: WordRule(30, 2, Aim.PLAYER),
    Word.REVERSE: WordRule(30, 2, Aim.NOTHING),
    Word.TRADE: WordRule(30, 2, Aim.SWAP),
    Word.TWIST: WordRule(40, 2, Aim.LONG_TRAIN),
    Word.DERAIL: WordRule(40, 2, Aim.SIDE),
    Word.WILD: WordRule(50, 2, Aim.PLACEMENT),
}
#: The names of those that are aimed at a seat.
TARGETED_WORDS = tuple(
    str(word) for word, rule in WORDS.items() if rule.aim in (Aim.PLAYER, Aim.LONG_TRAIN, Aim.SWAP)
)


@dataclass(frozen=True)
class PerWord(Mapping[str, int]):
    """One number for each word: `rules.count.wild`, `rules.count["wild"]` or by its tile."""

    skip: int
    draw: int
    reverse: int
    trade: int
    twist: int
    derail: int
    wild: int

    def __getitem__(self, word: str | int) -> int:
        name = word if isinstance(word, str) else str(TILES.get(word, word))
        if name not in WORD_NAMES:
            raise KeyError(f"{name} is not a word. {suggest(name, WORD_NAMES)}")
        return int(getattr(self, name))

    def __iter__(self) -> Iterator[str]:
        return iter(WORD_NAMES)

    def __len__(self) -> int:
        return len(WORD_NAMES)
