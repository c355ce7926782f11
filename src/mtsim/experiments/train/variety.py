"""Random rules for training: mostly a few changes and a few new words, as people make."""

import contextlib
import functools
from typing import Any

import numpy as np

from mtsim._util.errors import InputError
from mtsim.analysis.stats.intervals import Array
from mtsim.rules.effects import EFFECTS, Effect, Verb, Who
from mtsim.rules.ruleset import PRESETS, Rules, read_players
from mtsim.rules.switches import SWITCHES
from mtsim.rules.tiles import WORD_NAMES, Word
from mtsim.rules.words import MAX_INVENTED, WordRule, fault_in

#: For each key, the chance that it changes and what to.
Choices = dict[str, tuple[float, list[Any]]]

_NUMBERS: Choices = {
    "max_pip": (0.2, [6, 6, 7, 9, 9, 9, 10, 15, 15, 18]),
    "hand_size": (0.2, [2, 4, 5, 9, 12, 15, "by_players"]),
    "double_blank": (0.1, [25, 50, 100]),
    "blank_half": (0.06, [10, 25, 50]),
    "draws": (0.12, [2, 2, 3, 5, "until_able", "until_able"]),
    "partners": (0.4, [True]),
    "after_double": (0.2, ["anywhere"]),
    "others_cover": (0.12, [False]),
    "words.wild.aim": (0.06, ["own_train"]),
    "points.wild": (0.2, [0, 25, 100, 150, 200, 200, 300]),  # the word that matters most
}
_PLAYERS = [2, 2, 2, 2, 3, 3, 4, 5, 6, 6, 7, 8]  # a small table gives few examples
_COUNTS, _POINTS = [0, 0, 1, 3, 4, 4, 8], [0, 10, 20, 60, 80, 100, 150, 200, 200, 400]
# Chances: of classic, of the usual players, of each other switch, and of changing counts or points.
_CLASSIC, _USUAL_PLAYERS, _SWITCH, _COUNTS_CHANGE, _POINTS_CHANGE = 0.1, 0.45, 0.14, 0.2, 0.25
_EACH_WORD = 0.3
# Chances: of new words, of giving each printed word new effects, and of changing nothing but words.
_INVENTS, _REDEFINES, _WORDS_ALONE = 0.7, 0.05, 0.25
_NAMES = [f"word{letter}" for letter in "abcdefghijkl"[:MAX_INVENTED]]
_NEW_WORDS, _NEW_COUNTS = [1, 1, 2, 2, 3, 3, 4, 5], [1, 2, 2, 2, 2, 3, 4, 4, 6]
_NEW_POINTS = [0, 10, 20, 25, 30, 30, 35, 40, 40, 45, 50, 60, 100]
_AIMS = [*["opponent"] * 9, *["none"] * 4, *["side"] * 3, *["player"] * 3, "train"]
_LENGTHS = [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4]
#: How likely an effect is, beside the others that suit the aim.
_BY_VERB = {Verb.DRAW: 1.5, Verb.MARK: 0.7, Verb.UNMARK: 0.6, Verb.TWIST: 0.6, Verb.OWE: 0.6}
_BY_AMOUNT = {1: 1.0, 2: 0.6, 3: 0.25}
_LARGE_AMOUNT, _USES_THE_AIM, _ONLY_SUBJECT = 0.03, 5.0, 2.5


def varied_table(rules: Rules, players: int, rng: np.random.Generator) -> tuple[Rules, int]:
    """Draw rules and a player count, starting from these."""
    while True:
        base = PRESETS["classic"] if rng.random() < _CLASSIC else rules
        seats = _one_of(_PLAYERS, rng)
        seats = players if rng.random() < _USUAL_PLAYERS else seats
        words = _words(rng)
        changes = {} if words and rng.random() < _WORDS_ALONE else _changes(rng)
        with contextlib.suppress(InputError):  # the set is too small for that deal, say
            changed = base.changed(changes | words)
            return changed, read_players(changed, seats)


def _one_of(values: list[Any], rng: np.random.Generator) -> Any:
    return values[rng.integers(len(values))]


def _changes(rng: np.random.Generator) -> dict[str, object]:
    choices: Choices = {
        key: (_SWITCH, [*switch.options] or [True, False])
        for key, switch in SWITCHES.items()
        if not switch.bounds
    }
    choices |= _NUMBERS
    for group, chance, values in (
        ("count", _COUNTS_CHANGE, _COUNTS),
        ("points", _POINTS_CHANGE, _POINTS),
    ):
        if rng.random() < chance:
            choices |= {f"{group}.{word}": (_EACH_WORD, values) for word in WORD_NAMES}
    return {
        key: _one_of(values, rng)
        for key, (chance, values) in choices.items()
        if rng.random() < chance
    }


def _words(rng: np.random.Generator) -> dict[str, object]:
    words = {name: _definition(rng) for name in WORD_NAMES[:-1] if rng.random() < _REDEFINES}
    for name in _NAMES[: _one_of(_NEW_WORDS, rng) * (rng.random() < _INVENTS)]:
        sizes = {"count": _one_of(_NEW_COUNTS, rng), "points": _one_of(_NEW_POINTS, rng)}
        words[name] = _definition(rng) | sizes
    return {f"words.{name}": word for name, word in words.items()}


def _definition(rng: np.random.Generator) -> dict[str, object]:
    aim = _one_of(_AIMS, rng)
    allowed, chances = _effects_for(aim)
    drawn = rng.choice(len(allowed), min(_one_of(_LENGTHS, rng), len(allowed)), False, chances)
    return {"aim": aim, "effects": [allowed[place] for place in drawn]}


@functools.cache
def _effects_for(aim: str) -> tuple[list[Effect], Array]:
    allowed = [each for each in EFFECTS if not fault_in(WordRule(Word.SKIP, aim, (each,)))]
    weights = np.array([_likelihood(each, aim) for each in allowed])
    return allowed, weights / weights.sum()


def _likelihood(effect: Effect, aim: str) -> float:
    uses_the_aim = aim != "none" and bool(fault_in(WordRule(Word.SKIP, "none", (effect,))))
    weight = _BY_VERB.get(effect.verb, 1.0) * _BY_AMOUNT.get(effect.amount, _LARGE_AMOUNT)
    is_alone = effect.verb == Verb.PLAY_AGAIN or effect.who == Who.PLAY
    return weight * (_USES_THE_AIM if uses_the_aim else _ONLY_SUBJECT if is_alone else 1.0)
