"""`mtsim.Game`: one game, stepped by hand."""

import copy
import numbers
from typing import Any, NamedTuple

from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import IllegalMove
from mtsim._util.limits import MAX_GAMES, read_seed
from mtsim._util.values import read_whole
from mtsim.engine.codes import NO_MOVE
from mtsim.engine.hands import draw_tile
from mtsim.engine.loop import DEAL, DEALT, NEEDS_CHOICE, ROUND_ENDED
from mtsim.engine.state import Table
from mtsim.game.illegal import why_illegal
from mtsim.game.state import GameState
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.rules.ruleset import read_players
from mtsim.rules.tiles import NONE, Kind
from mtsim.strategy.move import Action, Move, code_of, decoder_of
from mtsim.strategy.rng import Rng
from mtsim.strategy.view import View

Hands = tuple[tuple[int, ...], ...]

_NAMED_FIELDS = ("tile", "train", "near", "far", "target", "direction", "gave")


class RoundResult(NamedTuple):
    """A round that has ended. Seats are absolute."""

    engine: int
    left: Hands
    scores: tuple[int, ...]
    went_out: int
    """A seat, or `NONE` if the round was blocked. If a word empties several hands, the first."""
    turns: int
    history: tuple[Action, ...]


@shared_parameters
class Game:
    """One game, stepped by hand on the engine that tournaments use.

    It stops at every move, forced ones too, and goes straight from one round's end into the
    next. Its own attributes use absolute seats and show every tile; moves and views count seats
    from their player.

    Parameters
    ----------
    players : int
        Seats, from 2 to 8.
    {seed, rules, set}
    number : int
        It has the deals of this game in a run with the same seed.

    Examples
    --------
    >>> game = mtsim.Game(2, seed=1, set={"rounds": 1})
    >>> while not game.over:
    ...     game.play(game.moves[0])
    >>> len(game.rounds)
    1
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
        self._opening_totals = (0,) * self.players  # other than 0 in a position set up by hand
        game = read_whole("number", number, 0, MAX_GAMES)
        self._state = GameState.new(self.rules, self.players, self.seed, game)
        self._advance(DEAL)

    @property
    def over(self) -> bool:
        """Whether the last round has ended."""
        return bool(self._state.over)

    @property
    def round(self) -> int:
        """The round, from 1."""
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
        return self._state.legal_moves

    @property
    def hands(self) -> Hands:
        """Every seat's tiles."""
        return tuple(map(self._state.tiles_of, range(self.players)))

    @property
    def boneyard(self) -> tuple[int, ...]:
        """The tiles left to draw, in the order in which they will come."""
        table, tiles = Table.from_buffer_copy(self._state), decoder_of(self._state).tiles
        return tuple(tiles[draw_tile(table, 0)] for _ in range(table.boneyard))

    @property
    def history(self) -> tuple[Action, ...]:
        """This round's actions, with no tile hidden."""
        return self._state.history

    def view(self, seat: int | None = None) -> View:
        """What a seat can see; by default the one to move."""
        viewer = self.seat if seat is None else read_whole("seat", seat, 0, self.players - 1)
        return self._state.view(viewer, self._rngs[viewer])

    def play(self, move: Move | str) -> None:
        """Make a move.

        Parameters
        ----------
        move : Move or str
            One of `moves`, its text, or a Move with enough fields to single one out.

        Raises
        ------
        IllegalMove
            With the reason, if it is not legal or could mean several moves.
        """
        if self.over:
            raise IllegalMove("The game is over.")
        code = code_of(move)
        if code not in self._state.legal_codes:
            code = code_of(self._find(move))
        self._advance(code)

    def copy(self) -> "Game":
        """A game of its own that goes on from here, with the same tiles to come."""
        return copy.deepcopy(self)

    def __deepcopy__(self, memo: dict[int, object]) -> "Game":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _state=self._state.clone())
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

    def _advance(self, code: int) -> None:
        """Apply a move or DEAL, and go on to the next move, in this round or a later one."""
        while (status := self._state.apply(code)) != NEEDS_CHOICE:
            self._note(status)
            if status == ROUND_ENDED and self.over:
                return
            code = NO_MOVE if status == DEALT else DEAL

    def _note(self, status: int) -> None:
        """Keep what a round's start or end adds to the game."""
        state = self._state
        if status == DEALT:
            self._rngs = [Rng(rng) for rng in state.rngs[: self.players]]
        elif status == ROUND_ENDED:
            scores = tuple(hand.points for hand in state.hands[: self.players])
            result = (state.engine, self.hands, scores, state.winner, state.turn, self.history)
            self.rounds += (RoundResult(*result),)


def _widened(move: Move) -> Move:
    """The move with plain ints for NumPy's, whose arithmetic wraps."""
    fields: list[Any] = [int(each) if isinstance(each, numbers.Integral) else each for each in move]
    return Move(*fields)


def _describes(wanted: object, move: Move) -> bool:
    if isinstance(wanted, str):
        return wanted.strip().lower() == str(move).lower()
    if not isinstance(wanted, Move) or wanted.kind != move.kind:
        return False
    return all(getattr(wanted, name) in (NONE, getattr(move, name)) for name in _NAMED_FIELDS)
