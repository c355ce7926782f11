"""What can be said for a move in plain words, from what the player sees."""

from collections.abc import Iterator

from mtsim._util.messages import counted
from mtsim.rules.effects import Verb, Who
from mtsim.rules.tiles import MEXICAN, NONE, Kind, high_end, is_word, low_end, tile_name
from mtsim.strategy.move import Move
from mtsim.strategy.view import View
from mtsim.strategy.wording import STRATEGY_NAMES, Names

_NEARLY_OUT = 3


def chain_after(view: View, move: Move) -> tuple[int, tuple[int, ...]]:
    end = move.far if move.train == 0 else view.ends[0]
    return end, view.chain_without(end, (move.tile, move.gave))


def plan_of(view: View, move: Move) -> str:
    """The longest chain for my train after the move, each tile as it would lie.

    It is empty where a word changes my train's end, or a cover may take one of its tiles.
    """
    moves_end = move.train == NONE and view.after(move).ends[0] != view.ends[0]
    if moves_end or (move.is_double and move.train != 0):
        return ""
    pip, chain = chain_after(view, move)
    links = []
    for each in chain:
        near, pip = pip, high_end(each) + low_end(each) - pip
        links.append(f"{near}-{pip}")
    return " ".join(links)


def merits_of(view: View, move: Move, names: Names = STRATEGY_NAMES) -> Iterator[str]:
    """The weightiest first. Each follows the word "it", and the last is about points."""
    if move.kind == Kind.PASS:
        yield "keeps your tiles for later"
        return
    if move.kind == Kind.GIVE:
        yield from _of_a_gift(view, move)
        return
    if view.goes_out(move):
        yield "goes out" if len(view.hand) == 1 else "goes out in this turn"
    elif len(view.hand) == 1:
        yield "plays your last tile"
    if move.train == view.open_double != NONE:
        yield "covers the double"
    lowers = move.train == 0 or (move.train != NONE and view.rules.marker_down == "any_train")
    if lowers and view.markers[0]:
        yield "lowers your marker"
    yield from _of_the_chain(view, move)
    yield from _of_opponents(view, move, names)
    if move.is_double and view.held_fitting(move.far) > (move.kind == Kind.PLACE):
        yield "lays a double that you can cover at once"
    if not is_word(move.tile) and any(map(is_word, view.hand)):
        yield "saves your words"
    if move.points == max(map(view.points, view.hand)):
        yield f"sheds your dearest tile, worth {move.points}"
    else:
        yield f"sheds {counted(move.points, 'point')}"


def _of_a_gift(view: View, move: Move) -> Iterator[str]:
    if view.goes_out(move):
        yield "goes out"
    if not is_word(move.tile) and len(chain_after(view, move)[1]) == len(
        view.best_chain(view.ends[0])
    ):
        yield "parts with a tile that your chain does not need"
    yield f"sheds {counted(move.points, 'point')}"


def _of_the_chain(view: View, move: Move) -> Iterator[str]:
    before, after = view.best_chain(view.ends[0]), chain_after(view, move)[1]
    if move.kind == Kind.WILD and move.train == 0 and len(after) > len(before):
        yield f"opens a chain of {len(after)}"
    elif move.kind == Kind.PLACE and move.train == 0 and len(after) + 1 == len(before) > 1:
        yield "follows your longest chain"
    elif move.kind == Kind.PLACE and move.train != 0 and len(after) == len(before) > 0:
        yield "places a tile that your chain does not need"
    elif move.gave != NONE and not is_word(move.gave) and len(after) == len(before):
        yield f"gives away {tile_name(move.gave)} (which your chain does not need)"


def _of_opponents(view: View, move: Move, names: Names) -> Iterator[str]:
    harms = (Verb.SKIP, Verb.MARK, Verb.TWIST, *((Verb.DRAW, Verb.OWE) if view.boneyard else ()))
    is_attack = any(each.who == Who.TARGET and each.verb in harms for each in move.effects)
    if is_attack and move.target not in (0, view.partner, MEXICAN):
        if view.hand_sizes[move.target] <= _NEARLY_OUT:
            yield f"aims at {names.player(move.target)} (who is nearly out)"
        elif view.partner < 0 and view.scores[move.target] == min(view.scores[1:]) < max(
            view.scores[1:]
        ):
            yield f"aims at {names.player(move.target)} (who leads your opponents)"
    is_turned = move.effects == ("play reverses",) and view.players > 2 and not any(view.skips)
    if (
        is_turned
        and view.next_player != view.partner
        and view.hand_sizes[view.next_player] <= _NEARLY_OUT
    ):
        yield f"turns play away from {names.player(view.next_player)} (who is nearly out)"
