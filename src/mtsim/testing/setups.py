"""A game set up by hand."""

from collections.abc import Mapping, Sequence

from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError
from mtsim._util.values import read_whole
from mtsim.engine.codes import NO_MOVE
from mtsim.engine.deal import reset_game
from mtsim.game.arrange import Layout, Link, arrange, check_supply, stack_boneyard
from mtsim.game.game import Game
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.rules.ruleset import Rules, engine_order, tile_set
from mtsim.rules.switches import MAX_TARGET
from mtsim.rules.tiles import MEXICAN, NONE, Word, parse_ends, parse_tile
from mtsim.rules.words import PRINTED


@shared_parameters
def position(
    hands: Sequence[str],
    trains: Mapping[int, str] | None = None,
    *,
    boneyard: str | None = None,
    markers: Sequence[int] = (),
    skips: Sequence[int] = (),
    open_double: int = NONE,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    seed: int = 0,
    round: int = 1,
    totals: Sequence[int] = (),
) -> Game:
    """Set up a Game at the start of an ordinary turn of seat 0.

    Parameters
    ----------
    hands : list of str
        Each seat's tiles, as in "5-2 9-1 wild".
    trains : dict, optional
        A seat or `MEXICAN`, mapped to its tiles from the hub outward, each with its inner
        number first: "12-9 9-4 wild:4-7".
    boneyard : str, optional
        The tiles left, in the order of drawing; all others are out of play. By default every
        tile not named is in it, shuffled.
    markers : list of int
        The seats whose markers are up.
    skips : list of int
        A seat, once for each Skip on its train.
    open_double : int
        The train whose last tile must be covered.
    {rules, set}
    seed : int
        It shuffles the boneyard.
    round : int
        It decides the engine, and how many rounds are left.
    totals : list of int
        Each seat's points from earlier rounds.

    Returns
    -------
    Game

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 9-1", "6-0"], {0: "12-9", 1: "12-7"})
    >>> game.moves
    [<9-1 on my train>, <9-4 on my train>]
    """
    ruleset = load_rules(rules, set)
    game = Game(len(hands), seed, rules=ruleset)
    top, engines = ruleset.max_pip, engine_order(ruleset)
    number = read_whole("round", round, 1, ruleset.rounds)
    if totals and len(totals) != len(hands):
        raise InputError(f"totals needs a number for each of the {len(hands)} seats.")
    layout = Layout(
        hands=[_tiles(hand, ruleset) for hand in hands],
        engine=engines[(number - 1) % len(engines)],
        trains={train: _links(text, top) for train, text in (trains or {}).items()},
        out_of_play=[Word.SKIP] * len(skips) * (ruleset.words == PRINTED),
        markers=markers,
        skips=skips,
        open_double=open_double,
    )
    _check(layout)
    reset_game(game._state, 0)
    arrange(game._state, layout)
    if boneyard is not None:
        check_supply([*layout.named_tiles(), *_tiles(boneyard, ruleset)], tile_set(ruleset))
        stack_boneyard(game._state, _tiles(boneyard, ruleset))
    game._state.round = number
    game._state.totals[: len(totals)] = [read_whole("A total", n, 0, MAX_TARGET) for n in totals]
    game.rounds, game._opening_totals = (), game.scores
    game._advance(NO_MOVE)
    return game


def _tiles(text: str, rules: Rules) -> list[int]:
    return [parse_tile(name, rules.max_pip, rules.words) for name in text.split()]


def _links(text: str, max_pip: int) -> list[Link]:
    links = []
    for name in text.lower().split():
        numbers = name.removeprefix("wild:")
        numbered, ends = parse_tile(numbers, max_pip), parse_ends(numbers)
        if ends is None:
            raise InputError(f"'{name}' cannot lie on a train. Write 9-4, or wild:9-4.")
        links.append(Link(numbered if numbers == name else Word.WILD, *ends))
    return links


def _check(layout: Layout) -> None:
    personal = [train for train in layout.trains if train != MEXICAN]
    for seat in (*personal, *layout.markers, *layout.skips):
        read_whole("A seat", seat, 0, len(layout.hands) - 1)
    if not all(layout.hands):
        raise InputError("Every hand needs a tile: with an empty one the round would be over.")
    if 0 in layout.skips:
        raise InputError("Seat 0 is to move, so no Skip can lie on its train.")
    links = layout.trains.get(layout.open_double)
    if layout.open_double != NONE and not (links and links[-1].near == links[-1].far):
        raise InputError("open_double must be a train that ends in a double.")
