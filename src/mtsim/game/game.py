"""`mtsim.Game`, and why a move is illegal."""

import copy
import ctypes
import numbers
from typing import Any, NamedTuple

from mtsim._util.errors import IllegalMove
from mtsim._util.limits import MAX_GAMES, read_seed
from mtsim._util.values import read_whole
from mtsim.engine.codes import NO_MOVE
from mtsim.engine.deal import reset_game
from mtsim.engine.hands import draw_tile, list_hand
from mtsim.engine.legal import usable_trains
from mtsim.engine.loop import DEAL, ROUND_ENDED, advance
from mtsim.engine.seats import absolute_train
from mtsim.engine.state import EXTRA, Table
from mtsim.plugins.loaded import RolloutContext
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.rules.ruleset import read_players
from mtsim.rules.tiles import MEXICAN, NONE, TILES, Kind, Word, fits
from mtsim.rules.words import WORDS, Aim
from mtsim.strategy.move import MOVES, Action, Move, code_of, read_action, train_name
from mtsim.strategy.observation.engine_setup import configure
from mtsim.strategy.observation.snapshots import snapshot_taker
from mtsim.strategy.observation.workspace import Workspace
from mtsim.strategy.rng import Rng
from mtsim.strategy.snapshot_fields import listed_tiles
from mtsim.strategy.view import View


def why_illegal(move: Move, table: Table, view: View) -> str:
    if move.kind == Kind.PASS:
        return "you have a legal move, so you must make one"
    played = move.tile if move.kind == Kind.PLACE else Word[Kind(move.kind).name]
    if played not in view.hand:
        return f"you do not hold {TILES.get(played, 'that tile')}"
    is_placement = move.kind in (Kind.PLACE, Kind.WILD)
    if view.open_double != NONE and not (is_placement and move.train == view.open_double):
        return f"the double on {train_name(view.open_double)} must be covered first"
    if table.phase == EXTRA and not (is_placement and move.train == 0):
        return "for the rest of this turn you may only add to your own train, or pass"
    return _bad_placement(move, table, view) if is_placement else _bad_word(move, view)


def _bad_placement(move: Move, table: Table, view: View) -> str:
    if move.train != MEXICAN and not 0 <= move.train < view.players:
        return f"its train must be a seat from 0 to {view.players - 1}, or MEXICAN"
    if not usable_trains(table) >> absolute_train(table, move.train) & 1:
        return _closed_train(move.train, view)
    end = view.ends[move.train]
    if move.near not in (NONE, end) or (move.kind == Kind.PLACE and not fits(move.tile, end)):
        return f"{train_name(move.train)} ends in {end}, which it does not match"
    return "that tile cannot leave that number open"


def _closed_train(train: int, view: View) -> str:
    if train == MEXICAN and view.rules.mexican_opens == "never":
        return "these rules have no Mexican train"
    if train != MEXICAN and view.skips[train] and view.rules.skip_blocks_train:
        return f"a Skip lies on {train_name(train)}"
    if not view.lengths[0] and view.rules.first_turn != "free":
        return "you must start your own train first"
    if train == MEXICAN:
        return "the Mexican train opens only once every personal train is started"
    return f"{train_name(train)} has no marker"


def _bad_word(move: Move, view: View) -> str:
    name, aim = Kind(move.kind).name, WORDS[Word[Kind(move.kind).name]].aim
    if aim == Aim.SIDE:
        return f"a {name.title()}'s direction is 1 (left) or -1 (right)"
    if aim == Aim.NOTHING or (aim == Aim.SWAP and len(view.hand) == 1):
        return "it takes no target here"
    nearest = int(aim == Aim.SWAP or not view.rules.self_target)
    if not nearest <= move.target < view.players:
        return f"its target must be a seat from {nearest} to {view.players - 1}"
    if aim == Aim.LONG_TRAIN:
        return f"{train_name(move.target)} has fewer than two tiles"
    if aim == Aim.SWAP:
        return "you must give one of your other tiles"
    return "it takes a target and nothing else"


Hands = tuple[tuple[int, ...], ...]

_NAMED_FIELDS = ("tile", "train", "near", "far", "target", "direction", "gave")
_default_rollouts = RolloutContext()


class RoundResult(NamedTuple):
    """A round that has ended. Seats are absolute."""

    engine: int
    left: Hands
    scores: tuple[int, ...]
    went_out: int
    """A seat, or `NONE` if the round was blocked."""
    turns: int
    history: tuple[Action, ...]


class Game:
    """One game, stepped by hand on the engine that tournaments use.

    It has the deals of game `number` in a run with the same seed. It stops at every move, forced
    ones too, and goes straight from one round's end into the next. Its own attributes use absolute
    seats and show every tile; moves and views count seats from their player.
    """

    def __init__(
        self,
        players: int = 4,
        seed: int | None = None,
        *,
        rules: RulesLike = "deluxe",
        set: Switches = None,
        number: int = 0,
    ) -> None:
        self.rules = load_rules(rules, set)
        self.players = read_players(self.rules, players)
        self.seed = read_seed(seed)
        #: The rounds that have ended.
        self.rounds: tuple[RoundResult, ...] = ()
        self._state = configure(Workspace(), self.rules, self.players, self.seed)
        self._state.by_hand = self._state.recording = True
        reset_game(self._state, read_whole("number", number, 0, MAX_GAMES))
        self._deal()
        self._advance(NO_MOVE)

    @property
    def over(self) -> bool:
        return bool(self._state.over)

    @property
    def round(self) -> int:
        return self._state.round

    @property
    def seat(self) -> int:
        """The seat to move."""
        return self._state.seat

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's total from the rounds that have ended."""
        return tuple(self._state.totals[: self.players])

    @property
    def moves(self) -> list[Move]:
        """The legal moves. There is always one, if only a pass, until the game is over."""
        count = 0 if self.over else self._state.move_count
        return [MOVES[code] for code in self._state.moves[:count]]

    @property
    def hands(self) -> Hands:
        state = self._state
        return tuple(listed_tiles(list_hand, state, hand) for hand in state.hands[: self.players])

    @property
    def boneyard(self) -> tuple[int, ...]:
        """The tiles left to draw, in the order in which they will come."""
        table = Table.from_buffer_copy(self._state)
        return tuple(TILES[draw_tile(table, 0)] for _ in range(table.boneyard))

    @property
    def history(self) -> tuple[Action, ...]:
        """This round's actions, with no tile hidden."""
        events = self._state.events[: self._state.event_count]
        return tuple(read_action(self._state, event) for event in events)

    def view(self, seat: int | None = None) -> View:
        """What a seat can see; by default the one to move."""
        viewer = self.seat if seat is None else read_whole("seat", seat, 0, self.players - 1)
        return View(snapshot_taker(self._state)(viewer), self._rngs[viewer], _default_rollouts)

    def play(self, move: Move | str) -> None:
        """Make a move: one of `moves`, its text, or a Move with enough fields to single one out."""
        if self.over:
            raise IllegalMove("The game is over.")
        code = code_of(move)
        if code not in self._state.moves[: self._state.move_count]:
            code = code_of(self._find(move))
        self._advance(code)

    def copy(self) -> "Game":
        """A game of its own that goes on from here, with the same tiles to come."""
        return copy.deepcopy(self)

    def __deepcopy__(self, memo: dict[int, object]) -> "Game":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _state=Workspace.from_buffer_copy(self._state))
        twin._rngs = [Rng(rng._stream) for rng in self._rngs]
        return twin

    __copy__ = copy

    def __repr__(self) -> str:
        status = "over" if self.over else f"round {self.round}, seat {self.seat} to move"
        return f"<Game: {status}, scores {list(self.scores)}>"

    def _find(self, wanted: object) -> Move:
        matches = [move for move in self.moves if _describes(wanted, move)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            reason = f"it could mean any of {len(matches)} moves"
        elif isinstance(wanted, Move) and wanted.kind in list(Kind):
            reason = why_illegal(_widened(wanted), self._state, self.view())
        else:
            reason = "it is not one of game.moves"
        examples = "; ".join(map(str, (matches or self.moves)[:4]))
        raise IllegalMove(f"That move is illegal: {reason}. Legal moves include: {examples}.")

    def _deal(self) -> None:
        advance.call(ctypes.addressof(self._state), DEAL)
        self._rngs = [Rng(rng) for rng in self._state.rngs[: self.players]]

    def _advance(self, code: int) -> None:
        state = self._state
        while advance.call(ctypes.addressof(state), code) == ROUND_ENDED:
            scores = tuple(hand.points for hand in state.hands[: self.players])
            result = (state.engine, self.hands, scores, state.winner, state.turn, self.history)
            self.rounds += (RoundResult(*result),)
            if self.over:
                return
            self._deal()
            code = NO_MOVE


def _widened(move: Move) -> Move:
    """With plain ints for NumPy's, whose arithmetic wraps."""
    fields: list[Any] = [int(each) if isinstance(each, numbers.Integral) else each for each in move]
    return Move(*fields)


def _describes(wanted: object, move: Move) -> bool:
    if isinstance(wanted, str):
        return wanted.strip().lower() == str(move).lower()
    if not isinstance(wanted, Move) or wanted.kind != move.kind:
        return False
    return all(getattr(wanted, name) in (NONE, getattr(move, name)) for name in _NAMED_FIELDS)
