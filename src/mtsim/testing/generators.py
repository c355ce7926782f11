"""Hypothesis generators."""

import random

from hypothesis import strategies as st

from mtsim._util.limits import MAX_SEED
from mtsim.game.game import Game
from mtsim.rules.ruleset import PRESETS, Rules, tile_set
from mtsim.rules.switches import SWITCHES, Switch
from mtsim.rules.tiles import MAX_PIP, MAX_PLAYERS, MIN_PLAYERS

# Ranges in which a switch makes a difference within a few rounds.
_USEFUL = {"minutes": (0, 60), "seconds_per_turn": (1, 60)}
_DEPENDENT = ("rounds", "hand_size")
_USUAL_HAND = 15
_MOST_MOVES = 300


def _values(switch: Switch) -> st.SearchStrategy[object]:
    if switch.bounds:
        low, high = _USEFUL.get(switch.key, switch.bounds)
        return st.integers(int(low), int(high))
    return st.sampled_from(switch.options) if switch.options else st.booleans()


@st.composite
def rule_sets(draw: st.DrawFn, players: int = MAX_PLAYERS, max_rounds: int = MAX_PIP + 1) -> Rules:
    """Generate rule sets over every switch, for Hypothesis.

    Parameters
    ----------
    players : int
        Each can deal to this many.
    max_rounds : int
        The most rounds in a game.

    Returns
    -------
    SearchStrategy of Rules

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> @settings(max_examples=3, deadline=None, database=None)
    ... @given(mtsim.testing.rule_sets(max_rounds=2))
    ... def test_short(rules):
    ...     assert rules.rounds <= 2
    >>> test_short()
    """
    optional = {key: _values(switch) for key, switch in SWITCHES.items() if key not in _DEPENDENT}
    preset = draw(st.sampled_from(list(PRESETS.values())))
    rules = preset.changed(draw(st.fixed_dictionaries({}, optional=optional)))
    most = (len(tile_set(rules)) - (rules.engine == "placed")) // players
    sizes: st.SearchStrategy[object] = st.integers(1, min(most, _USUAL_HAND))
    sizes |= st.integers(1, most)
    sizes |= st.just("by_players") | st.tuples(*[sizes] * (MAX_PLAYERS - MIN_PLAYERS + 1))
    rounds = draw(st.integers(1, min(max_rounds, rules.max_pip + 1)))
    return rules.changed({"hand_size": draw(sizes), "rounds": rounds})


@st.composite
def positions(draw: st.DrawFn, rules: Rules | None = None, players: int | None = None) -> Game:
    """Generate games stopped at a random point of random play, for Hypothesis.

    Parameters
    ----------
    rules : Rules, optional
        By default, random ones.
    players : int, optional
        By default, from 2 to 8.

    Returns
    -------
    SearchStrategy of Game
        With tiny hands, a few are over before any move.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> @settings(max_examples=3, deadline=None, database=None)
    ... @given(mtsim.testing.positions())
    ... def test_a_move(game):
    ...     assert game.over or game.moves
    >>> test_a_move()
    """
    seats = players or draw(st.integers(MIN_PLAYERS, MAX_PLAYERS))
    seed = draw(st.integers(0, MAX_SEED))
    game = Game(seats, seed, rules=rules or draw(rule_sets(seats)))
    rng = random.Random(seed)
    for _ in range(draw(st.integers(0, _MOST_MOVES))):
        if game.over:
            break
        before = game.copy()
        game.play(rng.choice(game.moves))
        if game.over:
            return before
    return game
