"""Tables with other rules and other numbers of players, so that one model serves at them all."""

import contextlib

import numpy as np

from mtsim.base.errors import InputError
from mtsim.rules.ruleset import PRESETS, Rules, read_players
from mtsim.rules.switches import SWITCHES
from mtsim.rules.tiles import MAX_PLAYERS, MIN_PLAYERS, WORD_NAMES

_NUMBERS: dict[str, tuple[float, list[int | str]]] = {
    "max_pip": (0.2, [6, 6, 7, 9, 9, 9, 10, 15, 15, 18]),
    "hand_size": (0.2, [2, 4, 5, 9, 12, 15, "by_players"]),
    "double_blank": (0.1, [25, 50, 100]),
    "points.wild": (0.25, [0, 25, 100, 150, 200, 200, 300]),  # the word that matters most
}
_COUNTS, _POINTS = [0, 0, 1, 3, 4, 4, 8], [0, 10, 20, 60, 80, 100, 150, 200, 200, 400]
# Chances: of classic, of the usual players, of each other switch, and of changing counts or points.
_CLASSIC, _USUAL_PLAYERS, _SWITCH, _COUNTS_CHANGE, _POINTS_CHANGE = 0.17, 0.35, 0.07, 0.25, 0.4
_EACH_WORD = 0.3


def varied_table(rules: Rules, players: int, luck: np.random.Generator) -> tuple[Rules, int]:
    """Mostly a few changes from the given table, as people make them."""
    while True:
        base = PRESETS["classic"] if luck.random() < _CLASSIC else rules
        seats = int(luck.integers(MIN_PLAYERS, MAX_PLAYERS + 1))
        with contextlib.suppress(InputError):  # the set is too small for that deal
            changed = base.changed(_changes(luck))
            return changed, read_players(
                changed, players if luck.random() < _USUAL_PLAYERS else seats
            )


def _changes(luck: np.random.Generator) -> dict[str, object]:
    choices: dict[str, tuple[float, list[int | str]]] = dict(_NUMBERS)
    for key, switch in SWITCHES.items():
        if not switch.bounds:
            choices[key] = (2 * _SWITCH, [*switch.options] or [True, False])
    for group, chance, values in (
        ("count", _COUNTS_CHANGE, _COUNTS),
        ("points", _POINTS_CHANGE, _POINTS),
    ):
        if luck.random() < chance:
            choices |= {f"{group}.{word}": (_EACH_WORD, [*values]) for word in WORD_NAMES}
    return {
        key: values[luck.integers(len(values))]
        for key, (chance, values) in choices.items()
        if luck.random() < chance
    }
