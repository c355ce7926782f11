"""One compiled pass over a turn log, for the sums by game, seat and word that `words` needs.

A draw's *luck* in a word is 1 if the tile was that word, less the chance that it would be. Nothing
before the draw can foretell it, so it serves as the instrument for drawing that word.
"""

from collections.abc import Mapping
from ctypes import c_double, c_int8, c_int32, c_int64, c_uint8, c_uint16
from typing import Annotated, Any, NamedTuple

import numpy as np

from mtsim._jit.entries import Entry
from mtsim._jit.kernels import kernel
from mtsim._jit.structs import Struct, address_of, clear, pointer_to, struct
from mtsim.analysis.stats.intervals import WIN_PARTS, Array
from mtsim.analysis.teams import scaled_margins, team_sums
from mtsim.analysis.words.arrays import DealtWords, word_counts
from mtsim.analysis.words.turn_sums import (
    AIMED,
    ARRIVALS,
    AT_FEWEST,
    AT_LEADER,
    AT_NEXT,
    COUNTS,
    HELD,
    PLAYS,
    TurnSums,
)
from mtsim.rules.effects import Verb, Who
from mtsim.rules.ruleset import Rules, tiles_each
from mtsim.rules.tiles import ACTION_NAMES, MAX_PLAYERS, MAX_TILES, MAX_WORDS
from mtsim.rules.words import WordRule
from mtsim.store.chunk_files import logged
from mtsim.store.parquet.reading import Decoded
from mtsim.store.schemas import FIRST_WORD_PLACE

_OPENED, _PLACED, _PLAYED, _DREW, _SKIPPED, _GAINED = map(
    ACTION_NAMES.index, ("open", "place", "word", "draw", "skipped", "gain")
)
_TILES_GAINED = {"hunt": 1, "draw": 1, "gain": 1, "open": -1, "place": -1, "word": -1}
# Whom a word's Skips fall on. `next` is either neighbour, as the word may first reverse play.
_SUBJECTS = 6
_TARGET, _YOU, _NEXT, _OTHERS, _EVERYONE, _PREVIOUS = range(_SUBJECTS)
#: A game's luck is a whole number of these parts, which sum exactly however the games are split.
_LUCK_PARTS = 1 << 8
_ANY_LENGTH = 1 << 31
_NOBODY = -1
_COLUMNS = ("seat", "action", "tile", "target", "gave", "got", "boneyard", "turn")


def _array_of(item: Any) -> Any:
    """A function that gives the struct whose `items` are the array at an address."""
    fields = {"_fields_": [("items", item * _ANY_LENGTH)]}
    return pointer_to(type(f"{item.__name__}_array", (Struct,), fields))


_bytes_at, _seats_at, _shorts_at = map(_array_of, (c_uint8, c_int8, c_uint16))
_ints_at, _floats_at = map(_array_of, (c_int32, c_double))


@struct
class _Column(Struct):
    """One that has nulls."""

    present: int  # an address, as is `values`
    values: int
    read: int


@struct
class _Round(Struct):
    """What is known so far in this round."""

    sizes: Annotated[list[int], c_int64 * MAX_PLAYERS]
    skips: Annotated[list[int], c_int64 * MAX_PLAYERS]
    draws: Annotated[list[int], c_int64 * MAX_PLAYERS]
    #: The chance that any one tile had of being drawn, summed over each seat's draws.
    chances: Annotated[list[float], c_double * MAX_PLAYERS]
    luck: Annotated[list[float], c_double * (MAX_PLAYERS * MAX_WORDS)]
    in_boneyard: Annotated[list[int], c_int64 * MAX_WORDS]
    direction: int


@struct
class _Pass(Struct):
    players: int
    partner: int  # how many seats on, or 0
    words: int
    dealt: int
    size_changes: Annotated[list[int], c_int64 * len(ACTION_NAMES)]
    chance_of_one: Annotated[list[float], c_double * (MAX_TILES + 1)]  # by the tiles left after
    skips_laid: Annotated[list[int], c_int64 * (MAX_WORDS * _SUBJECTS)]
    shares: Annotated[list[int], c_int64 * MAX_PLAYERS]  # in WIN_PARTS, by the seats that tie
    reverses: Annotated[list[int], c_int64 * MAX_WORDS]
    # The addresses of arrays: by row; by round, and then by seat or word; and for the results.
    actions: int
    seats: int
    turns: int
    boneyards: int
    first_rows: int
    games: int
    totals: int
    margins: int
    undealt: int
    counts: int
    moments: int
    tile: _Column
    target: _Column
    gave: _Column
    got: _Column
    # Where the pass is.
    round: int
    first_cell: int  # the game's first, among games and seats
    turn: int
    now: _Round


_pass_at = pointer_to(_Pass)


@kernel
def _add(state: _Pass, seat: int, word: int, place: int, amount: int) -> None:
    cell = (state.first_cell + seat) * state.words + word
    _ints_at(state.counts).items[cell * COUNTS + place] += amount


@kernel
def _add_moment(state: _Pass, seat: int, row: int, column: int, amount: float) -> None:
    line = (state.first_cell + seat) * (1 + state.words) + row
    _floats_at(state.moments).items[line * (2 + state.words) + column] += amount


@kernel
def _word_arrives(state: _Pass, seat: int, word: int, giver: int) -> None:
    """Time held is the sum of the turns at which copies left, less those at which they came."""
    _add(state, seat, word, ARRIVALS, 1)
    _add(state, seat, word, HELD, -state.turn)
    if giver != _NOBODY:
        _add(state, giver, word, HELD, state.turn)
        return
    state.now.in_boneyard[word] -= 1
    for each in range(state.players):  # this copy has had its last chance
        state.now.luck[each * MAX_WORDS + word] -= state.now.chances[each]


@kernel
def _gain(state: _Pass, seat: int, tile: int, giver: int) -> None:
    if giver != _NOBODY:
        state.now.sizes[giver] -= 1
    if tile >= FIRST_WORD_PLACE:
        _word_arrives(state, seat, tile - FIRST_WORD_PLACE, giver)


@kernel
def _draw_word(state: _Pass, seat: int, word: int, chance: float) -> None:
    state.now.luck[seat * MAX_WORDS + word] += 1
    _add_moment(state, seat, 0, 1 + word, 1)
    for each in range(state.words):
        luck = (each == word) - state.now.in_boneyard[each] * chance
        _add_moment(state, seat, 1 + each, 1 + word, luck)


@kernel
def _neighbour(state: _Pass, seat: int, steps: int) -> int:
    beyond = seat + steps + state.players * (seat + steps < 0)
    return beyond - state.players * (beyond >= state.players)


@kernel
def _next_player(state: _Pass, actor: int) -> int:
    """As `view.next_player`. When Skips bring the turn straight back, it is the neighbour."""
    first = seat = neighbour = _neighbour(state, actor, state.now.direction)
    for _ in range(state.players - 1 if state.now.skips[first] else 0):
        seat = _neighbour(state, seat, state.now.direction)
        first = seat if state.now.skips[seat] < state.now.skips[first] else first
    return neighbour if first == actor else first


@kernel
def _credit_if_least(state: _Pass, figures: Any, start: int, actor: int, target: int) -> int:
    """Seats that tie share the credit, so aiming at random scores one in P - 1."""
    mate, lower, equal = _neighbour(state, actor, state.partner), 0, 0
    for seat in range(state.players):
        is_opponent = (seat != actor) & (seat != mate)
        lower += is_opponent & (figures[start + seat] < figures[start + target])
        equal += is_opponent & (figures[start + seat] == figures[start + target])
    is_least = (lower == 0) & (target != actor) & (target != mate)
    return is_least * state.shares[equal]


@kernel
def _aim(state: _Pass, actor: int, word: int, target: int) -> None:
    totals, start = _ints_at(state.totals).items, state.round * state.players
    _add(state, actor, word, AIMED, 1)
    _add(state, actor, word, AT_NEXT, WIN_PARTS * (target == _next_player(state, actor)))
    _add(state, actor, word, AT_FEWEST, _credit_if_least(state, state.now.sizes, 0, actor, target))
    _add(state, actor, word, AT_LEADER, _credit_if_least(state, totals, start, actor, target))


@kernel
def _play_word(state: _Pass, actor: int, word: int, target: int) -> None:
    now, laid, start = state.now, state.skips_laid, word * _SUBJECTS
    _add(state, actor, word, PLAYS, 1)
    _add(state, actor, word, HELD, state.turn)
    if target >= 0:
        _aim(state, actor, word, target)
        now.skips[target] += laid[start + _TARGET]
    mate = _neighbour(state, actor, state.partner)
    for seat in range(state.players):
        is_opponent = (seat != actor) & (seat != mate)
        now.skips[seat] += laid[start + _EVERYONE] + laid[start + _OTHERS] * is_opponent
    now.skips[actor] += laid[start + _YOU]
    now.skips[_neighbour(state, actor, now.direction)] += laid[start + _NEXT]
    now.skips[_neighbour(state, actor, -now.direction)] += laid[start + _PREVIOUS]
    now.direction *= 1 - 2 * state.reverses[word]


@kernel
def _take(column: _Column, row: int, values: Any) -> int:
    """The row's value, or _NOBODY. Each row that has one must be asked for, in turn."""
    is_present, value = _bytes_at(column.present).items[row], values[column.read]
    column.read += is_present
    return int(value if is_present else _NOBODY)


@kernel
def _rare_row(state: _Pass, row: int, action: int, seat: int, tile: int) -> None:
    """One with a word, a target, a lost turn or a tile that an effect brings."""
    state.turn = _shorts_at(state.turns).items[row]
    target = _take(state.target, row, _seats_at(state.target.values).items)
    gave = _take(state.gave, row, _bytes_at(state.gave.values).items)
    got = _take(state.got, row, _bytes_at(state.got.values).items)
    word = tile - FIRST_WORD_PLACE
    state.now.skips[seat] -= action == _SKIPPED
    if action == _GAINED:
        _gain(state, seat, tile, max(target, _NOBODY))
    elif word >= 0 and action in (_PLACED, _PLAYED):
        _play_word(state, seat, word, target)
    elif word >= 0 and action < _GAINED:
        if action == _DREW:
            left = _bytes_at(state.boneyards).items[row]
            _draw_word(state, seat, word, state.chance_of_one[left])
        _word_arrives(state, seat, word, _NOBODY)
    if got != _NOBODY and target >= 0:  # in one row, the target draws a tile or the two trade
        state.now.sizes[target] += 1
        _gain(state, target, got if gave == _NOBODY else gave, _NOBODY if gave == _NOBODY else seat)
        if gave != _NOBODY:
            state.now.sizes[seat] += 1
            _gain(state, seat, got, target)


@kernel
def _read_rows(state: _Pass, start: int, stop: int) -> None:
    now, tiles, read = state.now, _bytes_at(state.tile.values).items, state.tile.read
    for row in range(start, stop):
        action, seat = _bytes_at(state.actions).items[row], _bytes_at(state.seats).items[row]
        has_tile = _bytes_at(state.tile.present).items[row]
        tile, read = tiles[read] * has_tile, read + has_tile
        is_draw = action == _DREW
        now.sizes[seat] += state.size_changes[action]
        now.draws[seat] += is_draw
        now.chances[seat] += is_draw * state.chance_of_one[_bytes_at(state.boneyards).items[row]]
        if (tile >= FIRST_WORD_PLACE) | (action >= _SKIPPED):
            _rare_row(state, row, action, seat, tile)
    state.tile.read = read


@kernel
def _begin_round(state: _Pass) -> None:
    clear(state.now)
    state.now.direction = 1
    state.first_cell = _ints_at(state.games).items[state.round] * state.players
    for seat in range(state.players):
        state.now.sizes[seat] = state.dealt
    for word in range(state.words):
        undealt = _ints_at(state.undealt).items[state.round * state.words + word]
        state.now.in_boneyard[word] = undealt


@kernel
def _end_round(state: _Pass) -> None:
    now = state.now
    for seat in range(state.players):
        margin = _ints_at(state.margins).items[state.round * state.players + seat]
        _add_moment(state, seat, 0, 0, now.draws[seat])
        _add_moment(state, seat, 0, 1 + state.words, now.draws[seat] * margin)
        for word in range(state.words):
            luck = now.luck[seat * MAX_WORDS + word] - now.in_boneyard[word] * now.chances[seat]
            _add_moment(state, seat, 1 + word, 0, luck)
            _add_moment(state, seat, 1 + word, 1 + state.words, luck * margin)


@Entry
def read_rounds(address: int, rounds: int) -> int:
    state = _pass_at(address)
    first_rows = _ints_at(state.first_rows).items
    for index in range(rounds):
        state.round = index
        _begin_round(state)
        _read_rows(state, first_rows[index], first_rows[index + 1])
        _end_round(state)
    return 0


class Rounds(NamedTuple):
    """Whole games' rounds, in order."""

    #: The row of `turns` at which each starts.
    first_rows: Array
    #: Each one's game, counted from 0.
    games: Array
    #: By round and seat.
    scores: Array
    #: By round and word: the copies in all hands.
    dealt: Array


def sum_log(log: Any, rules: Rules, players: int) -> TurnSums:
    """From a `game.log_columns.Log`."""
    rounds = {name: logged(log.rounds, name) for name in ("round", "steps", "score", "dealt")}
    steps, is_first = rounds["steps"].values[::players], rounds["round"].values[::players] == 1
    hands = Decoded(
        rounds["dealt"].values, lengths=np.full(len(steps), players * tiles_each(rules, players))
    )
    played = Rounds(
        first_rows=steps.cumsum() - steps,
        games=is_first.cumsum() - 1,
        scores=rounds["score"].values.reshape(-1, players),
        dealt=word_counts(hands, len(rules.words)),
    )
    return _sum_rounds({name: logged(log.turns, name) for name in _COLUMNS}, played, rules)


def columns_for(rules: Rules) -> list[str]:
    """Those of `turns` that `sum_turns` needs."""
    return [*_COLUMNS, *["step"] * (rules.engine == "placed")]


def sum_turns(turns: Mapping[str, Decoded], hands: DealtWords, rules: Rules) -> TurnSums:
    """From a file that stores none. `hands` begins with the same game, and may go on further."""
    first_rows = _first_rows(turns)
    games, rounds = (each[: len(first_rows)] for each in np.nonzero(hands.was_played))
    if len(games) != len(first_rows):
        raise ValueError("turns and rounds disagree")
    _check_ranges(turns, hands)
    dealt = np.einsum("rsw->rw", hands.dealt[games, rounds])
    return _sum_rounds(turns, Rounds(first_rows, games, hands.score[games, rounds], dealt), rules)


def _first_rows(turns: Mapping[str, Decoded]) -> Array:
    """Unless the engine is placed, each round starts with any hunt and then its opening."""
    if "step" in turns:
        return np.flatnonzero(turns["step"].values == 0)
    actions = turns["action"].values
    is_first = actions <= _OPENED
    is_first[1:] &= actions[:-1] >= _OPENED
    return np.flatnonzero(is_first)


def _check_ranges(turns: Mapping[str, Decoded], hands: DealtWords) -> None:
    """The pass trusts each index, and a file with no checksum could hold any."""
    limits = dict.fromkeys(("tile", "gave", "got"), FIRST_WORD_PLACE + hands.words)
    limits |= {"seat": hands.players, "target": hands.players, "action": len(ACTION_NAMES)}
    limits["boneyard"] = MAX_TILES
    for name, limit in limits.items():
        values = turns[name].values
        if values.max(initial=0) >= limit or values.min(initial=0) < -(name == "target"):
            raise ValueError(f"{name} is out of range")


def _sum_rounds(turns: Mapping[str, Decoded], rounds: Rounds, rules: Rules) -> TurnSums:
    players, scores = rounds.scores.shape[1], team_sums(rounds.scores, rules.partners)
    sums = TurnSums.zeros(rounds.games[-1] + 1, players, len(rules.words))
    earlier = scores.cumsum(axis=0) - scores
    by_round = {
        "first_rows": np.append(rounds.first_rows, len(turns["seat"].values)),
        "games": rounds.games,
        "totals": earlier - earlier[rounds.games.searchsorted(rounds.games)],
        "margins": scaled_margins(rounds.scores, rules.partners),
        "undealt": list(rules.count.values()) - rounds.dealt,
    }
    arrays = {name: np.ascontiguousarray(each, np.int32) for name, each in by_round.items()}
    _read(_new_pass(rules, players), turns, arrays | sums._asdict())
    sums.moments[..., 1:, :] *= _LUCK_PARTS
    np.rint(sums.moments, out=sums.moments)
    return sums


def _read(state: _Pass, turns: Mapping[str, Decoded], arrays: dict[str, Array]) -> None:
    arrays["turns"] = turns["turn"].values.astype(np.uint16, copy=False)
    for name in ("action", "seat", "boneyard"):
        arrays[f"{name}s"] = turns[name].values.astype(np.uint8, copy=False)
    for name, array in arrays.items():
        setattr(state, name, array.ctypes.data)
    for name in ("tile", "target", "gave", "got"):
        values, present, _ = turns[name]
        assert present is not None
        # The pass reads one ahead.
        arrays[name] = np.append(values.astype(np.uint8, copy=False), np.uint8(0))
        setattr(state, name, _Column(present.ctypes.data, arrays[name].ctypes.data))
    read_rounds.call(address_of(state), len(arrays["games"]))


def _new_pass(rules: Rules, players: int) -> _Pass:
    state = _Pass(players, players // 2 * rules.partners, len(rules.words))
    state.dealt = tiles_each(rules, players)
    state.size_changes[:] = [_TILES_GAINED.get(name, 0) for name in ACTION_NAMES]
    state.shares[1:] = [WIN_PARTS // tied for tied in range(1, MAX_PLAYERS)]
    state.chance_of_one[:] = [1 / (left + 1) for left in range(MAX_TILES + 1)]
    for place, word in enumerate(rules.words.values()):
        state.skips_laid[place * _SUBJECTS : (place + 1) * _SUBJECTS] = _skips_laid(word)
        state.reverses[place] = word.effects.count("play reverses") % 2
    return state


def _skips_laid(word: WordRule) -> list[int]:
    laid, is_reversed = [0] * _SUBJECTS, False
    for effect in word.effects:
        is_reversed ^= effect.verb == Verb.REVERSE
        if effect.verb == Verb.SKIP:
            laid[_PREVIOUS if is_reversed and effect.who == Who.NEXT else effect.who] += (
                effect.amount
            )
    return laid
