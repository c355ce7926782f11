"""An action's number in words."""

import contextlib
import functools
from collections.abc import Iterator, Sequence

from mtsim._util.errors import InputError
from mtsim.engine import codes
from mtsim.engine.codes import put, tile_move
from mtsim.engine.state import Table
from mtsim.rules.ruleset import PARTNER_TABLES, Rules, tile_set
from mtsim.rules.tiles import MAX_PLAYERS, MEXICAN, WORD_NAMES, Kind, Word, is_word
from mtsim.rules.words import WordRule, moves_tiles
from mtsim.strategy.encoding.functions import whole_action
from mtsim.strategy.encoding.versions import Encoding, action_in
from mtsim.strategy.move import Move, decoder_of
from mtsim.strategy.observation.rule_values import rule_values
from mtsim.strategy.wording import STRATEGY_NAMES, move_text, tile_text

_TRAINS = range(MEXICAN + 1)


def name_of_action(encoding: Encoding, action: int, rules: Rules) -> str:
    names, number = _names(encoding.version, rules), whole_action(action)
    if number not in names:
        raise InputError(
            f"No move has the number {number} under these rules. If it came from other rules, "
            "give those."
        )
    return names[number]


@functools.lru_cache(maxsize=8)
def _names(version: int, rules: Rules) -> dict[int, str]:
    moves, names = decoder_of(Table(rules=rule_values(rules, PARTNER_TABLES[0]))).moves, {}
    for code in _every_move(rules):
        with contextlib.suppress(ValueError):  # a move that this version does not number
            names[action_in(version, code)] = _text(moves[code])
    return names


def _every_move(rules: Rules) -> Iterator[int]:
    """At any table, but for what an action's number leaves out."""
    tiles = sorted(set(tile_set(rules)))
    yield codes.PASS
    for tile in tiles:
        yield tile_move(codes.GIVE, tile, 0)
        for train in () if is_word(tile) else _TRAINS:
            yield tile_move(codes.PLACE, tile, 0) | put(codes.TRAIN, train)
    for train in _TRAINS:
        for far in range(rules.max_pip + 1):
            yield (
                tile_move(codes.WILD, Word.WILD, 0) | put(codes.TRAIN, train) | put(codes.FAR, far)
            )
    for name, word in rules.words.items():
        kind = Kind[name.upper()] if name in WORD_NAMES else Kind.WORD
        for aim in _aims(word, tiles) if word.effects else ():
            yield tile_move(kind, word.tile, 0) | aim


def _aims(word: WordRule, tiles: Sequence[int]) -> Iterator[int]:
    if word.aim == "none" or moves_tiles(word):  # as a last tile, such a word has no aim
        yield 0
    if word.aim == "side":
        yield from (put(codes.LEFTWARD, side) for side in (0, 1))
    elif word.targets_a_seat:
        gifts = [put(codes.GAVE, tile) for tile in tiles] if "you give" in word.effects else [0]
        for target in _TRAINS if word.aim == "train" else range(MAX_PLAYERS):
            yield from (put(codes.TARGET, target) | gift for gift in gifts)


def _text(move: Move) -> str:
    if move.kind == Kind.GIVE:
        return f"give {tile_text(move.tile)}"
    if move.kind not in (Kind.PLACE, Kind.WILD):
        return move_text(move)
    laid = f"Wild leaving {move.far}" if move.kind == Kind.WILD else tile_text(move.tile)
    return f"{laid} on {STRATEGY_NAMES.train(move.train)}"
