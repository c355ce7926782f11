"""What a word can do: every effect, as text and as numbers."""

import difflib
from enum import Enum
from typing import Any, Self

from mtsim._util.errors import InputError
from mtsim.rules.tiles import NotText

MAX_AMOUNT = 9


class _Named(NotText, Enum):
    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    __str__ = __repr__


class Who(_Named):
    """The subject of an effect.

    Examples
    --------
    >>> mtsim.Rules().words["skip"].effects[0].who
    Who.TARGET
    """

    TARGET = 0
    YOU = 1
    NEXT = 2
    OTHERS = 3
    EVERYONE = 4
    TRAINS = 5
    ALL_TRAINS = 6
    PLAY = 7


class Verb(_Named):
    """What an effect has its subject do.

    Examples
    --------
    >>> mtsim.Rules().words["skip"].effects[0].verb
    Verb.SKIP
    """

    DRAW = 1
    OWE = 2
    SKIP = 3
    MARK = 4
    UNMARK = 5
    TWIST = 6
    TAKE = 7
    GIVE = 8
    SWAP_HANDS = 9
    DERAIL = 10
    REVERSE = 11
    PLAY_AGAIN = 12


COUNTED_VERBS = (Verb.DRAW, Verb.OWE, Verb.SKIP)
#: These move tiles between hands.
HAND_VERBS = (Verb.TAKE, Verb.GIVE, Verb.SWAP_HANDS)
_PLAYERS = (Who.TARGET, Who.YOU, Who.NEXT, Who.OTHERS, Who.EVERYONE)
_SINGULAR = (Who.TARGET, Who.NEXT, Who.EVERYONE, Who.PLAY)
_SUBJECTS: dict[Verb, tuple[Who, ...]] = {
    **dict.fromkeys((*COUNTED_VERBS, Verb.MARK, Verb.UNMARK, Verb.TWIST), _PLAYERS),
    Verb.TAKE: (Who.YOU, Who.EVERYONE),
    Verb.GIVE: (Who.YOU, Who.TARGET, Who.EVERYONE),
    Verb.SWAP_HANDS: (Who.YOU,),
    Verb.DERAIL: (Who.TRAINS, Who.ALL_TRAINS),
    Verb.REVERSE: (Who.PLAY,),
    Verb.PLAY_AGAIN: (Who.YOU,),
}

# An effect's code: each field's first bit and width. No code is 0.
VERB, WHO, AMOUNT = (0, 4), (4, 4), (8, 4)
EFFECT_BITS = 12


class Effect(str):
    """One effect, as its text in a rules file."""

    who: Who
    verb: Verb
    #: How many tiles or turns; 1 for a verb that takes no number.
    amount: int

    def __new__(cls, who: Who, verb: Verb, amount: int) -> Self:
        text = f"{who.name} {verb.name}".lower().replace("_", " ") + "s" * (who in _SINGULAR)
        effect = super().__new__(cls, f"{text} {amount}" if verb in COUNTED_VERBS else text)
        vars(effect).update(who=who, verb=verb, amount=amount)
        return effect

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("an effect cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return read_effect, (str(self),)


def effect_code(effect: Effect) -> int:
    return effect.verb << VERB[0] | effect.who << WHO[0] | effect.amount << AMOUNT[0]


EFFECTS = tuple(
    Effect(who, verb, amount)
    for verb, subjects in _SUBJECTS.items()
    for who in subjects
    for amount in (range(1, MAX_AMOUNT + 1) if verb in COUNTED_VERBS else [1])
)
_BY_CODE = {effect_code(effect): effect for effect in EFFECTS}


def packed(effects: tuple[Effect, ...]) -> int:
    """The effects' codes in one integer, the first lowest."""
    return sum(effect_code(each) << EFFECT_BITS * place for place, each in enumerate(effects))


def unpacked(codes: int) -> tuple[Effect, ...]:
    places = range(0, codes.bit_length(), EFFECT_BITS)
    return tuple(_BY_CODE[codes >> place & (1 << EFFECT_BITS) - 1] for place in places)


def _stems(text: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") for word in text.lower().replace("_", " ").split())


_BY_STEMS = {_stems(effect): effect for effect in EFFECTS}


def read_effect(text: str) -> Effect:
    """An effect as people type it: in any case, with or without an s, and 1 if it has no number."""
    stems = _stems(text)
    if effect := _BY_STEMS.get(stems) or _BY_STEMS.get((*stems, "1")):
        return effect
    if stems and stems[-1].lstrip("-").isdigit() and (near := _BY_STEMS.get((*stems[:-1], "1"))):
        nearest = Effect(near.who, near.verb, min(max(int(stems[-1][:9]), 1), MAX_AMOUNT))
        cause = f"its number must be from 1 to {MAX_AMOUNT}"
    else:
        typed = " ".join(text.lower().split())[:80]
        [nearest] = difflib.get_close_matches(typed, EFFECTS, n=1, cutoff=0)  # type: ignore[assignment]
        cause = "it is not an effect"
    raise InputError(f"Cannot read {text[:80]!r}: {cause}. Did you mean '{nearest}'?")
