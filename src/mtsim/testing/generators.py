"""Hypothesis generators."""

import random
from collections.abc import Callable

from hypothesis import reject
from hypothesis import strategies as st

from mtsim._util.errors import InputError
from mtsim._util.limits import MAX_SEED
from mtsim.game.game import Game
from mtsim.rules.effects import EFFECTS, read_effect
from mtsim.rules.ruleset import PARTNER_TABLES, PRESETS, Rules, tile_set
from mtsim.rules.switches import MAX_ROUNDS, SWITCHES, Switch
from mtsim.rules.tiles import MAX_COPIES, MAX_PIP, MAX_PLAYERS, MIN_PLAYERS, WORD_NAMES, Word
from mtsim.rules.words import MAX_EFFECTS, PRINTED, WordRule, fault_in

# Ranges in which a switch makes a difference within a few rounds.
_USEFUL = {"minutes": (0, 60), "seconds_per_turn": (1, 60), "target_score": (0, 300)}
_DEPENDENT = ("rounds", "hand_size", "partners")
_USUAL_HAND = 15
_MOST_MOVES, _SMALL_HAND = 300, 4
_NAMES = ("ambush", "bonus", "gift", "swap", "whirl")


def _values(switch: Switch) -> st.SearchStrategy[object]:
    if not switch.bounds:
        return st.sampled_from(switch.options) if switch.options else st.booleans()
    low, high = _USEFUL.get(switch.key, switch.bounds)
    numbers: st.SearchStrategy[object] = st.integers(int(low), int(high))
    return numbers | st.sampled_from(switch.options) if switch.options else numbers


@st.composite
def _definitions(draw: st.DrawFn) -> dict[str, object]:
    """An aim, and effects that suit it. Each verb is about as likely as any other."""
    aim = draw(st.sampled_from(["opponent", "side", "player", "none", "train"]))
    effects = [read_effect("target twists")] if aim == "train" else []
    for _ in range(draw(st.integers(1, MAX_EFFECTS)) - len(effects)):
        longer = (WordRule(Word.SKIP, aim, (*effects, each)) for each in EFFECTS)
        allowed = [word.effects[-1] for word in longer if not fault_in(word)]
        verb = draw(st.sampled_from(sorted({each.verb for each in allowed}, reverse=True)))
        effects.append(draw(st.sampled_from([each for each in allowed if each.verb == verb])))
    return {"aim": aim, "effects": effects}


@st.composite
def _words(draw: st.DrawFn) -> dict[str, object]:
    """Some invented words, and some of the printed ones changed."""
    sizes = st.fixed_dictionaries(
        {"count": st.integers(1, MAX_COPIES), "points": st.integers(0, 200)}
    )
    invented = _NAMES[: draw(st.integers(0, len(_NAMES)))]
    changed = draw(st.lists(st.sampled_from(WORD_NAMES[:-1]), max_size=2, unique=True))
    words = {name: draw(_definitions()) for name in changed}
    words |= {name: draw(_definitions()) | draw(sizes) for name in invented}
    return {"words": words | {"wild": {"aim": draw(st.sampled_from(["train", "own_train"]))}}}


@st.composite
def rule_sets(
    draw: st.DrawFn, players: int = MAX_PLAYERS, max_rounds: int = MAX_PIP + 1, words: bool = True
) -> Rules:
    """Generate rule sets over every switch, for Hypothesis.

    Parameters
    ----------
    players : int
        Each can be played by this many. Only for 4 or 6 do some have partners.
    max_rounds : int
        The most rounds in a game.
    words : bool
        Whether some have invented or changed words.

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
    presets = [each for each in PRESETS.values() if words or each.words == PRINTED]
    switches = draw(st.fixed_dictionaries({}, optional=optional))
    # The default of 8 has always meant rules that any number can play.
    switches["partners"] = players in PARTNER_TABLES[:-1] and draw(st.booleans())
    switches |= draw(_words()) if words and draw(st.booleans()) else {}
    try:
        rules = draw(st.sampled_from(presets)).changed(switches)
    except InputError:  # past a limit of the engine's
        reject()
    most = (len(tile_set(rules)) - (rules.engine == "placed")) // players
    sizes: st.SearchStrategy[object] = st.integers(1, min(most, _USUAL_HAND))
    sizes |= st.integers(1, most)
    sizes |= st.just("by_players") | st.tuples(*[sizes] * (MAX_PLAYERS - MIN_PLAYERS + 1))
    rounds = draw(st.integers(1, min(max_rounds, MAX_ROUNDS)))
    return rules.changed({"hand_size": draw(sizes), "rounds": rounds})


@st.composite
def positions(
    draw: st.DrawFn, rules: Rules | None = None, players: int | None = None, words: bool = True
) -> Game:
    """Generate games stopped at a random point of random play, for Hypothesis.

    Parameters
    ----------
    rules : Rules, optional
        By default, random ones.
    players : int, optional
        By default, any number that can play.
    words : bool
        Whether some random rules have invented or changed words.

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
    tables = PARTNER_TABLES if rules and rules.partners else range(MIN_PLAYERS, MAX_PLAYERS + 1)
    seats = players or draw(st.sampled_from(tables))
    seed = draw(st.integers(0, MAX_SEED))
    rules = rules or draw(rule_sets(seats, words=words))
    # It stops after a number of moves or, in some round, once a hand is small.
    moves = draw(st.integers(0, _MOST_MOVES) | st.none())
    round, tiles = draw(st.integers(1, rules.rounds)), draw(st.integers(1, _SMALL_HAND))

    def is_wanted(game: Game, made: int) -> bool:
        if moves is not None:
            return made == moves
        return game.round >= round and min(h.size for h in game._state.hands[:seats]) <= tiles

    game, made = _played(Game(seats, seed, rules=rules), is_wanted)
    if game.over and made:
        return _played(Game(seats, seed, rules=rules), lambda _, again: again == made - 1)[0]
    return game


def _played(game: Game, is_wanted: Callable[[Game, int], bool]) -> tuple[Game, int]:
    """Play at random until the position is wanted or the game ends. Also gives the moves made."""
    rng, made = random.Random(game.seed), 0
    while not game.over and not is_wanted(game, made):
        game.play(rng.choice(game.moves))
        made += 1
    return game, made
