"""`View` and `Position` for strategies that run as Python.

Compiled strategies get the same names, from the same kernels, in `plugins.compiler.views`.
"""

import contextlib
import ctypes
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import index as whole
from typing import Any, cast

from mtsim._jit.structs import as_memory
from mtsim._util.errors import IllegalMove
from mtsim.engine import chance
from mtsim.engine.codes import NO_MOVE
from mtsim.engine.hands import list_hand
from mtsim.engine.loop import advance
from mtsim.engine.state import Hand, Table
from mtsim.rules.effects import Effect, unpacked
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import END_BITS, MAX_PLAYERS, MEXICAN, NONE, TILES
from mtsim.rules.words import AIMS
from mtsim.strategy.move import PRINTED_DECODER, Action, Move, code_of, house_decoder
from mtsim.strategy.observation import facts, sampling
from mtsim.strategy.observation.chains import list_chain
from mtsim.strategy.observation.engine_setup import connect
from mtsim.strategy.observation.lookahead import begin_trial, goes_out, try_move
from mtsim.strategy.observation.rule_values import read_rules
from mtsim.strategy.observation.snapshots import EVENTS_OFFSET, WITH_CHAIN, snapshot_taker
from mtsim.strategy.observation.workspace import NO_CHAIN, Workspace
from mtsim.strategy.rng import Rng
from mtsim.strategy.snapshot_fields import (
    RULES_BYTES,
    ByTrain,
    HistoryCache,
    as_tiles,
    by_pip,
    by_train,
    listed_tiles,
    once,
    place_of,
    reader,
    readers,
    tiles_of,
)

_TABLE_SIZE = ctypes.sizeof(Table)
_threads = threading.local()


class Scratch:
    """Working memory in which a view runs the engine. Each thread has its own."""

    def __init__(self) -> None:
        self.state = connect(Workspace())
        self.address, self.list_chain = ctypes.addressof(self.state), list_chain.call
        self.tiles = as_memory(self.state.spare_tiles)
        self.table = memoryview(self.state).cast("B")[:_TABLE_SIZE]
        self.snapshot = snapshot_taker(self.state)
        self.state.recording = True

    def list_moves(self) -> list[int]:
        """Begin a blind trial of the position, and return the viewer's legal moves."""
        state = self.state
        if facts.to_move(state) != 0:
            return []
        begin_trial(state, state.advance_entry)
        state.event_count = 0
        advance.call(self.address, NO_MOVE)
        return state.moves[: state.move_count]


def scratch_for(snapshot: bytes) -> Scratch:
    try:
        scratch: Scratch = _threads.scratch
    except AttributeError:
        scratch = _threads.scratch = Scratch()
    scratch.table[:] = snapshot[:_TABLE_SIZE]
    return scratch


#: Gives a Workspace with a strategy in every seat, to play guessed positions out in.
RolloutSource = Callable[[], Workspace]


class Position:
    """One guess at the hidden tiles, from `view.sample()`. Seats count from me, who guessed.

    It never changes, and the tiles still to be drawn are part of it.

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 9-1", "6-0"], {0: "12-9", 1: "12-7"})
    >>> guess = game.view().sample()
    >>> guess.hand(0), len(guess.hand(1))
    ((9-1, 9-4), 1)
    >>> later = guess.after(guess.moves[0])
    >>> later.to_move, later.points[0], later.seen_by(1).hand_sizes
    (1, 13, (1, 1))
    """

    def __init__(self, table: Table, me: int, rng: Rng, rollouts: RolloutSource) -> None:
        self._table, self._me, self._rng, self._rollouts = table, me, rng, rollouts

    @property
    def to_move(self) -> int:
        """Whose move it is, or `NONE` if the round is over."""
        return sampling.mover_from(self._table, self._me)

    @once
    def moves(self) -> tuple[Move, ...]:
        """The legal moves of the seat to move, whose seats count from that player."""
        return () if self.to_move == NONE else self.seen_by(self.to_move).moves

    @once
    def points(self) -> tuple[int, ...]:
        """What each seat's hand would cost if the round ended here."""
        return tuple([self._hand(seat).points for seat in range(self._table.players)])

    @property
    def margin(self) -> float:
        """The mean of the opponents' `points` less my team's. Higher is better."""
        return sampling.margin(self._table, self._me)

    def _hand(self, seat: int) -> Hand:
        return self._table.hands[sampling.seat_from(self._table, self._me, whole(seat))]

    def hand(self, seat: int) -> tuple[int, ...]:
        """The tiles that this guess gives to `seat`."""
        return listed_tiles(list_hand, self._table, self._hand(seat))

    def seen_by(self, seat: int) -> "View":
        """The view of `seat`, whose seats count from that player. It has no history."""
        scratch = scratch_for(bytes(self._table))
        scratch.state.event_count = 0
        snapshot = scratch.snapshot(sampling.seat_from(self._table, self._me, whole(seat)))
        return View(snapshot, self._rng, self._rollouts)

    def after(self, move: Move) -> "Position":
        """The position once the seat to move has made `move`, which is one of `moves`."""
        with _naming(move):
            sampling.step(self._rollouts(), self._table, code_of(move))
        return self._reached()

    def play_out(self) -> "Position":
        """The position at the round's end, with the strategy's `playout` in every seat."""
        sampling.play_out(self._rollouts(), self._table)
        return self._reached()

    def play_until(self, turn: int) -> "Position":
        """As `play_out`, but it stops at my first choice of moves once `view.turn` is `turn`."""
        sampling.play_until(self._rollouts(), self._table, self._me, whole(turn))
        return self._reached()

    def rollout(self, move: Move) -> float:
        """The `margin` after `move` and `play_out`.

        Every rollout of one position draws the same tiles, which makes moves easy to compare.
        """
        with _naming(move):
            return sampling.roll_out(self._rollouts(), self._table, code_of(move), self._me)

    def _reached(self) -> "Position":
        table = Table.from_buffer_copy(self._rollouts())
        return Position(table, self._me, self._rng, self._rollouts)


@contextlib.contextmanager
def _naming(move: Move) -> Iterator[None]:
    try:
        yield
    except IllegalMove:
        raise IllegalMove(f"{move!r} is not one of the moves in this position.") from None


#: The names whose meaning has been corrected, each with its version. All others have version 1.
VIEW_VERSIONS = {"best_chain": 2, "chain_length": 2}

_boneyard, _round, _direction, _engine = map(reader, ("boneyard", "round", "direction", "engine"))
_open_double, _next_player = map(reader, ("open_double", "next_player"))
_hand_sizes, _scores, _markers, _skips = map(readers, ("hand_sizes", "scores", "markers", "skips"))
_ends, _inner_ends, _lengths, _trains = map(readers, ("ends", "inner_ends", "lengths", "trains"))
_hand, _unseen, _own_chain = map(readers, ("hand", "unseen", "chain"))

# Where single bytes are in a snapshot.
_SEATS, _PIPS, _CHAIN_END = map(place_of, ("seat_count", "pip_count", "chain_end"))
_AS_PRINTED = place_of("is_as_printed")
_HELD, _UNSEEN, _CHAINED = map(place_of, ("hand_count", "unseen_count", "chain_count"))
_HELD_FITTING, _UNSEEN_FITTING = by_pip("held_fitting"), by_pip("unseen_fitting")
_LACKS = [by_pip("lacks", seat) for seat in range(MAX_PLAYERS)]


class View:
    """What a player at the table could know. Seats count from me: 0 is me, 1 is on my left.

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 9-1", "6-0"], {0: "12-9", 1: "12-7"})
    >>> view = game.view()
    >>> view.hand, view.hand_sizes, view.ends[1]
    ((9-1, 9-4), (2, 1), 7)
    """

    rng: Rng
    """This seat's random numbers."""

    def __init__(
        self,
        snapshot: bytes,
        rng: Rng,
        rollouts: RolloutSource,
        history_cache: HistoryCache | None = None,
    ) -> None:
        self._snapshot, self._history_cache = snapshot, history_cache
        self._seats, self._pips = snapshot[_SEATS], snapshot[_PIPS]
        is_printed = snapshot[_AS_PRINTED]
        self._decoder = PRINTED_DECODER if is_printed else house_decoder(snapshot[RULES_BYTES])
        self._rollouts = rollouts
        self._chains: dict[int, tuple[int, ...]] = {}
        self.rng = rng

    @once
    def _table(self) -> Table:
        return Table.from_buffer_copy(self._snapshot)

    @once
    def rules(self) -> Rules:
        """The switches by name, as in `rules.max_pip` or `rules.points.wild`."""
        twin = object.__new__(Rules)  # as copy.copy would, in a tenth of the time
        vars(twin).update(vars(read_rules(self._snapshot[RULES_BYTES])))
        return twin

    @once
    def hand(self) -> tuple[int, ...]:
        """My tiles, in ascending order, words last."""
        return as_tiles(_hand[self._snapshot[_HELD]](self._snapshot), self._decoder)

    @once
    def unseen(self) -> tuple[int, ...]:
        """The tiles in the boneyard and in other hands, in ascending order."""
        return as_tiles(_unseen[self._snapshot[_UNSEEN]](self._snapshot), self._decoder)

    @once
    def hand_sizes(self) -> tuple[int, ...]:
        """How many tiles each seat holds."""
        return _hand_sizes[self._seats](self._snapshot)

    @once
    def scores(self) -> tuple[int, ...]:
        """Each seat's total from the rounds that have ended."""
        return _scores[self._seats](self._snapshot)

    @once
    def markers(self) -> tuple[bool, ...]:
        """Whether each seat's marker is up."""
        return cast("tuple[bool, ...]", _markers[self._seats](self._snapshot))

    @once
    def skips(self) -> tuple[int, ...]:
        """How many Skips lie on each seat's train."""
        return _skips[self._seats](self._snapshot)

    @once
    def owes(self) -> tuple[int, ...]:
        """How many tiles each seat must draw at the start of its next turn."""
        return tuple([facts.owes(self._table, seat) for seat in range(self._seats)])

    @once
    def ends(self) -> ByTrain[int]:
        """The open number of each train; the engine's, for one not started."""
        return by_train(_ends[self._seats + 1](self._snapshot))

    @once
    def inner_ends(self) -> ByTrain[int]:
        """The other number on each train's last tile, which a Twist would open; else `NONE`."""
        return by_train(_inner_ends[self._seats + 1](self._snapshot))

    @once
    def lengths(self) -> ByTrain[int]:
        """How many tiles each train has."""
        return by_train(_lengths[self._seats + 1](self._snapshot))

    @once
    def trains(self) -> ByTrain[tuple[int, ...]]:
        """Each train's tiles, from the hub outward."""
        lengths = _lengths[self._seats + 1](self._snapshot)
        laid, start, trains = tiles_of(_trains[sum(lengths)](self._snapshot), self._decoder), 0, []
        for length in lengths:
            trains.append(laid[start : (start := start + length)])
        return by_train(tuple(trains))

    @once
    def laid_by(self) -> ByTrain[int]:
        """Who laid each train's last tile; `NONE` if it is empty, or a word has changed its end."""
        return by_train(
            tuple([facts.laid_by(self._table, n) for n in (*range(self._seats), MEXICAN)])
        )

    @once
    def plays_since(self) -> tuple[int, ...]:
        """How many tiles each seat has played elsewhere since its own train's end last changed."""
        return tuple([facts.plays_since(self._table, seat) for seat in range(self._seats)])

    @once
    def traded(self) -> tuple[int, ...]:
        """The last tile that each seat got from me through a word and surely holds, or `NONE`."""
        return tuple([self._decoder.tile(facts.traded(self._table, n)) for n in range(self._seats)])

    @property
    def open_double(self) -> int:
        """The train whose double must be covered, or `NONE`."""
        return _open_double(self._snapshot)[0]

    @once
    def open_doubles(self) -> tuple[int, ...]:
        """Every train with an open double, oldest first. Only `after_double` allows several."""
        trains = [0] * (MEXICAN + 2)
        return tuple(trains[: facts.list_open_doubles(self._table, trains, 0)])

    @property
    def partner(self) -> int:
        """My partner's seat, or -1 if I have none."""
        return facts.partner(self._table)

    @property
    def boneyard(self) -> int:
        """How many tiles are left to draw."""
        return _boneyard(self._snapshot)[0]

    @property
    def most_draws(self) -> int:
        """The most tiles that a player with no move could now draw in one turn."""
        return facts.most_draws(self._table)

    @property
    def round(self) -> int:
        """The round, from 1."""
        return _round(self._snapshot)[0]

    @property
    def turn(self) -> int:
        """The turn of this round, from 1. A turn lost to a Skip counts."""
        return self._table.turn

    @property
    def to_move(self) -> int:
        """Whose move it is, or `NONE` if the round is over. It is 0 whenever I am asked."""
        return facts.to_move(self._table)

    @once
    def moves(self) -> tuple[Move, ...]:
        """My legal moves; none if it is not my move."""
        codes = scratch_for(self._snapshot).list_moves()
        return tuple([self._decoder.moves[code] for code in codes])

    @property
    def rounds_left(self) -> int:
        """How many rounds are still to end, this one included. In an uneven game, an estimate."""
        return facts.rounds_left(self._table)

    @property
    def players(self) -> int:
        """How many seats the table has."""
        return self._seats

    @property
    def direction(self) -> int:
        """1 while play goes clockwise, to my left; else -1."""
        return _direction(self._snapshot)[0]

    @property
    def engine(self) -> int:
        """The number on this round's opening double."""
        return _engine(self._snapshot)[0]

    @property
    def next_player(self) -> int:
        """Who plays after me as things stand, Skips taken into account."""
        return _next_player(self._snapshot)[0]

    @once
    def history(self) -> tuple[Action, ...]:
        """This round's actions, as I saw them. Not in compiled strategies."""
        cache = self._history_cache or HistoryCache()
        return cache.history(self._snapshot[EVENTS_OFFSET:], self._decoder)

    def points(self, tile: int) -> int:
        """What a tile costs if left in hand."""
        return facts.points(self._table, whole(tile))

    def effects(self, tile: int) -> tuple[Effect, ...]:
        """What a word does under these rules; nothing for a Wild or a numbered tile."""
        return unpacked(facts.effects(self._table, whole(tile)))

    def aim(self, tile: int) -> str:
        """A word's aim under these rules, as in a rules file; "none" for a numbered tile."""
        return AIMS[facts.aim(self._table, whole(tile))]

    def unseen_copies(self, tile: int) -> int:
        """How many of this tile are in the boneyard or in other hands."""
        return facts.unseen_copies(self._table, whole(tile))

    def held_fitting(self, pip: int) -> int:
        """How many numbered tiles in my hand show `pip`."""
        if 0 <= pip < self._pips:
            return self._snapshot[_HELD_FITTING[pip]]
        return facts.held_fitting(self._table, pip)  # which refuses

    def unseen_fitting(self, pip: int) -> int:
        """How many numbered tiles that I have not seen show `pip`."""
        if 0 <= pip < self._pips:
            return self._snapshot[_UNSEEN_FITTING[pip]]
        return facts.unseen_fitting(self._table, pip)  # which refuses

    def open_trains(self, seat: int) -> tuple[int, ...]:
        """The trains on which `seat` could place in an ordinary turn, with no double open."""
        trains = facts.open_trains(self._table, whole(seat))
        return tuple([train for train in range(MEXICAN + 1) if trains >> train & 1])

    def lacks(self, seat: int, pip: int) -> bool:
        """Whether `seat` has shown, by passing, that it now holds no tile with `pip`."""
        if 0 <= seat < self._seats and 0 <= pip < self._pips:
            return self._snapshot[_LACKS[seat][pip]] == 1
        return facts.lacks(self._table, seat, pip)  # which refuses

    def could_hold(self, seat: int, wanted: int) -> int:
        """The most tiles that `seat` could hold with a number, or of a word.

        It is how many they have taken since they showed that they had none, or else their hand's
        size. A pass more than seven such tiles ago is forgotten.
        """
        return facts.could_hold(self._table, whole(seat), whole(wanted))

    def best_chain(self, end: int) -> tuple[int, ...]:
        """The most numbered tiles that I can lay in a row from `end`; the heaviest, in a tie."""
        if end in self._chains:
            return self._chains[end]
        if self._history_cache:
            self._history_cache.extras = WITH_CHAIN
        if end == self._snapshot[_CHAIN_END] != NO_CHAIN:
            codes: Sequence[int] = _own_chain[self._snapshot[_CHAINED]](self._snapshot)
        else:
            codes = self._chain(whole(end), ())
        chain = self._chains[end] = as_tiles(codes)
        return chain

    def chain_length(self, end: int, without: int = NONE) -> int:
        """How long my best chain from `end` would be once the tile `without` had gone."""
        return len(self._chain(whole(end), (without,)))

    def chain_without(self, end: int, tiles: Iterable[int]) -> tuple[int, ...]:
        """My best chain from `end` once all these tiles have gone."""
        return as_tiles(self._chain(whole(end), tiles))

    def _chain(self, end: int, without: Iterable[int]) -> list[int]:
        if not 0 <= end < self._pips:
            facts.check_pip(self._table, end)
        scratch = scratch_for(self._snapshot)
        gone = TILES.keys() & map(whole, without)
        for index, tile in enumerate(gone):
            scratch.tiles[index] = tile
        length = scratch.list_chain(scratch.address, len(gone) << END_BITS | end)
        return scratch.tiles[:length].tolist()

    def goes_out(self, move: Move) -> bool:
        """Whether `move` empties my hand, alone or with more of my moves in this turn."""
        state = scratch_for(self._snapshot).state
        return goes_out(state, state, code_of(move))

    def after(self, move: Move) -> "View":
        """My view once the engine has applied `move`, as far as I can know it now.

        A tile that would be drawn or taken at random is only counted: it is in `hand_sizes` and
        in `unseen`, but not in `hand`. If the round ends, `scores` leaves that round out.

        Parameters
        ----------
        move : Move
            One of `moves`.

        Returns
        -------
        View
            If its `to_move` is 0, my turn goes on with one of its `moves`.

        Raises
        ------
        IllegalMove
            If `move` is not one of `moves`.

        Examples
        --------
        >>> from mtsim.testing import position
        >>> view = position(["9-4 4-4", "6-0"], {0: "12-9", 1: "12-7"}).view()
        >>> after = view.after(view.moves[0])
        >>> after.hand, after.ends[0], after.to_move
        ((4-4,), 4, 1)
        """
        scratch = self._check_legal(move)
        viewer = scratch.state.seat
        try_move(scratch.state, code_of(move))
        later = scratch.snapshot(viewer)
        events = self._snapshot[EVENTS_OFFSET:] + later[EVENTS_OFFSET:]
        return View(later[:EVENTS_OFFSET] + events, self.rng, self._rollouts)

    def _check_legal(self, move: Move) -> Scratch:
        """Refuse an illegal move. Returns the scratch table, ready to try it."""
        scratch = scratch_for(self._snapshot)
        if code_of(move) not in scratch.list_moves():
            raise IllegalMove(f"{move!r} is not one of my moves in this position.")
        return scratch

    def sample(self) -> Position:
        """Deal the unseen tiles at random, in a way that fits all that I have seen."""
        scratch = scratch_for(self._snapshot)
        sampling.guess_hidden_tiles.call(scratch.address, chance.next_bits(self.rng._stream))
        me = sampling.turn_to_mover(scratch.state)
        return Position(Table.from_buffer_copy(scratch.state), me, self.rng, self._rollouts)

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (self._snapshot, self.rng, self._rollouts)

    def __repr__(self) -> str:
        ends = f"{list(self.ends)}, Mexican {self.ends[MEXICAN]}"
        return f"<View of round {self.round}: hand {list(self.hand)}, ends {ends}>"
