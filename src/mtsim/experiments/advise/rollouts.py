"""Playing a position's moves out on guesses at what is hidden."""

import ctypes
from collections.abc import Sequence
from ctypes import c_double, c_int64
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from mtsim._jit.entries import Entry, call_address
from mtsim._jit.kernels import kernel, scramble
from mtsim._jit.structs import Struct, copy_into, pointer_to, struct
from mtsim._util.errors import InputError, StrategyError
from mtsim.analysis.teams import team_sums
from mtsim.bots._expert.chances import odds_against_leader
from mtsim.bots._expert.valuing import scale_of_a_round
from mtsim.bots.expert import Expert
from mtsim.engine.chance import below, next_bits, restart
from mtsim.engine.codes import WILD_TILE
from mtsim.engine.hands import add_tile, copies_held, take_from_pile, tile_with
from mtsim.engine.seats import absolute_seat
from mtsim.engine.state import TRAINS, Hand, Stream, Table, table_at
from mtsim.engine.turns import extend_train
from mtsim.game.game import Game
from mtsim.game.reasons import merits_of, plan_of
from mtsim.game.state import GameState
from mtsim.plugins.blame import what_and_where
from mtsim.plugins.entrants import Entrant
from mtsim.plugins.loaded import LoadedStrategy
from mtsim.rules.ruleset import MAX_MOVES
from mtsim.rules.tiles import MAX_PLAYERS, NONE
from mtsim.strategy.classes import CompiledStrategy
from mtsim.strategy.observation.engine_setup import announce_missing, connect
from mtsim.strategy.observation.facts import rounds_left
from mtsim.strategy.observation.sampling import roll_out
from mtsim.strategy.observation.workspace import Workspace, reserve_views, workspace_at
from mtsim.strategy.wording import STRATEGY_NAMES, Names, move_text, with_partner

#: How many likely values of `unlisted` a Trials holds.
GUESSES = 100
_MOST_DEALS = 100
#: How often, in `planner`'s games, a marked train's owner has shown that they lack its number.
MARKER_TELLS_PERCENT = 70
#: What a rollout gives: the mover's margin, their own points, and their chance of winning the game.
MARGIN, SCORE, WIN = range(3)
#: That chance rests on the rounds still to play, and on the totals from the mover on.
_ROUNDS_LEFT, _TOTALS = 2, 3
_FIGURES = _TOTALS + MAX_PLAYERS


@struct
class Trials(Struct):
    #: What is known. Opponents' hands have only a size, so the boneyard holds all unseen tiles.
    known: Table
    #: The true length and end of each train. One whose last tile is unknown is empty in `known`.
    lengths: Annotated[list[int], c_int64 * TRAINS]
    ends: Annotated[list[int], c_int64 * TRAINS]
    #: Tiles known to be played, but not where.
    loose: Hand
    #: How many of the unseen tiles are in fact played. Each sample takes one of these values.
    unlisted: Annotated[list[int], c_int64 * GUESSES]
    #: For each seat, a bit for the number that its marker suggests it lacks.
    suspected: Annotated[list[int], c_int64 * TRAINS]
    # Addresses of Workspaces: for the guess, and for playing it out.
    guess: int
    rollouts: int
    move_count: int
    moves: Annotated[list[int], c_int64 * MAX_MOVES]
    #: The _FIGURES for each move in turn.
    results: Annotated[list[float], c_double * (_FIGURES * MAX_MOVES)]
    rng: Stream
    unused: Hand  # what is left of `loose`


trials_at = pointer_to(Trials)


@kernel
def _guess_inner(trials: Trials, guess: Workspace, end: int, unlisted: int) -> int:
    """The other number on a train's last tile, each as likely as its tile is to be played."""
    inner, total = NONE, 0
    for pip in range(guess.rules.max_pip + 1):
        tile = tile_with(pip, end)
        is_unseen = copies_held(guess.played, tile) + copies_held(guess.hands[0], tile) == 0
        weight = copies_held(trials.unused, tile) * guess.boneyard + is_unseen * unlisted
        if weight and pip != end:
            total += weight
            inner = pip if below(trials.rng, total) < weight else inner
    return inner


@kernel
def _lay_last_tile(trials: Trials, guess: Workspace, train: int, unlisted: int) -> int:
    """Guess a train's last tile and lay it. Returns how many unseen tiles that took."""
    end, taken = trials.ends[train], 0
    inner = _guess_inner(trials, guess, end, unlisted)
    if inner == NONE:  # only a Wild is left to end the train so
        tile, inner = WILD_TILE, below(trials.rng, guess.rules.max_pip + 1)
    else:
        tile = tile_with(inner, end)
        trials.unused.fits[end] &= ~(1 << inner)
        trials.unused.fits[inner] &= ~(1 << end)
        if not copies_held(guess.played, tile):
            add_tile(guess, guess.played, tile)
            taken = 1
    guess.ends[train] = inner
    extend_train(guess, train, tile, end)
    return taken


@kernel
def _guess_table(trials: Trials) -> bool:
    """Fill in all that the player cannot see or did not say. Returns whether the deal fits."""
    guess = workspace_at(trials.guess)
    copy_into(guess, trials.known)
    copy_into(trials.unused, trials.loose)
    unlisted = trials.unlisted[below(trials.rng, GUESSES)]
    for train in range(TRAINS):
        if trials.lengths[train] and not guess.lengths[train]:
            unlisted -= _lay_last_tile(trials, guess, train, unlisted)
        guess.lengths[train] = trials.lengths[train]
    for seat in range(guess.players):
        if trials.suspected[seat] and below(trials.rng, 100) < MARKER_TELLS_PERCENT:
            guess.lacks[seat] |= trials.suspected[seat]
    fits = call_address(guess.guess_entry, trials.guess, next_bits(trials.rng))
    for _ in range(unlisted):
        add_tile(guess, guess.played, take_from_pile(guess, below(trials.rng, guess.boneyard)))
    return fits != 0


@Entry
def try_moves(address: int, key: int) -> int:
    """Guess one table from `key`, and play each of `moves` out on it. Returns 0 if none fits."""
    trials = trials_at(address)
    restart(trials.rng, key)
    deals = 1
    while not _guess_table(trials):
        if deals == _MOST_DEALS:
            return 0
        deals += 1
    guess, rollouts = table_at(trials.guess), workspace_at(trials.rollouts)
    for index in range(trials.move_count):
        start = _FIGURES * index
        trials.results[start + MARGIN] = roll_out(rollouts, guess, trials.moves[index], guess.seat)
        trials.results[start + SCORE] = rollouts.hands[guess.seat].points
        rollouts.round, rollouts.turn = rollouts.round + 1, 0
        trials.results[start + _ROUNDS_LEFT] = 0 if rollouts.over else rounds_left(rollouts)
        for seat in range(guess.players):
            trials.results[start + _TOTALS + seat] = rollouts.totals[absolute_seat(guess, seat)]
    return 1


def chances_of_winning(
    totals: NDArray[np.float64], rounds: NDArray[np.float64], scale: float, partners: bool
) -> NDArray[np.float64]:
    """The first seat's chance, from each row of totals with that many rounds still to play.

    `scale` is that of one round's luck. A game that is over goes to the lowest, or is shared.
    """
    seats = 1 + partners
    sides = team_sums(totals, partners)[:, : totals.shape[1] // seats] / seats
    behind, later = sides - sides.min(axis=1, keepdims=True), rounds[:, None]
    odds = np.where(later, odds_against_leader(behind, scale * np.sqrt(later.clip(1))), behind == 0)
    return np.asarray(odds[:, 0] / odds.sum(axis=1))


class TrialTable:
    """A position whose moves can be played out on guesses.

    `moves` are the legal moves, in the person's words, and `assumed` is what was filled in.

    Each move has its `points`, `plans` and `merits`: see `game.reasons`.
    """

    def __init__(self, state: GameState, seed: int, players: Sequence[Entrant]) -> None:
        """Each guess writes over `state`. `players` play the round out, from the mover on."""
        self.assumed: list[str] = []
        self._guess, self._seed, self._samples, self._place = state, seed, 0, "The game"
        self._rollouts = connect(Workspace())
        reserve_views(self._rollouts)
        self._players = {absolute_seat(state, seat): each for seat, each in enumerate(players)}
        # The policies point into these.
        self._loaded_strategies = {
            key: _loaded(each) for key, each in {id(e): e for e in players}.items()
        }
        for seat, player in self._players.items():
            self._loaded_strategies[id(player)].prepare()
            self._rollouts.policies[seat] = self._loaded_strategies[id(player)].rollout_policy(
                self._rollouts
            )
        self._trials = Trials(
            guess=ctypes.addressof(state), rollouts=ctypes.addressof(self._rollouts)
        )

    @classmethod
    def of_game(cls, game: Game, seed: int, players: Sequence[Entrant]) -> "TrialTable":
        """The table for a game's seat to move. Each guess forgets what it has not seen."""
        table = TrialTable(game._state.clone(), seed, players)
        copy_into(table._trials.known, game._state)
        table._trials.lengths[:] = game._state.lengths[:]
        minds_totals = any(game.scores) or rounds_left(game._state) == 1
        table._describe(with_partner(STRATEGY_NAMES, game._state.rules.partner), minds_totals)
        return table

    def _describe(self, names: Names, minds_totals: bool) -> None:
        state = self._guess
        self._codes, moves, view = state.legal_codes, state.legal_moves, state.view(state.seat)
        self.moves = [move_text(move, names) for move in moves]
        self.points = [move.points for move in moves]
        self.plans = [plan_of(view, move) for move in moves]
        self.merits = [[*merits_of(view, move, names)] for move in moves]
        self.minds_totals = minds_totals
        self._scale = scale_of_a_round(Expert.model, view, Expert.spread)

    def _attempt(self, key: int) -> int:
        try:
            return try_moves.call(ctypes.addressof(self._trials), key)
        except Exception as error:
            player = self._players[self._rollouts.seat]
            detail = what_and_where(error, player.origin.load())
            raise StrategyError(
                f"Strategy '{player.label}' failed in a rollout.\n{detail}"
            ) from None

    def play_out(self, counts: NDArray[np.int64]) -> list[NDArray[np.float64]]:
        """Play each move out that many times, for rows of MARGIN, SCORE and WIN.

        Row n of every move comes from the same guess. No guess is used by two calls.
        """
        announce_missing("the adviser", try_moves)
        try_moves.load()
        trials = self._trials
        # With the most tried first, each guess is put to some first few of the moves.
        order = np.argsort(-counts, kind="stable")
        trials.moves[: len(order)] = [self._codes[index] for index in order]
        tried = len(counts) - np.searchsorted(np.sort(counts), range(counts.max()), side="right")
        starts = np.cumsum(tried) - tried
        rows = np.empty((counts.sum(), _FIGURES))
        results = np.ctypeslib.as_array(trials.results).reshape(-1, _FIGURES)
        for start, count in zip(starts.tolist(), tried.tolist(), strict=True):
            trials.move_count, self._samples = count, self._samples + 1
            if not self._attempt(scramble(self._seed, self._samples)):
                raise InputError(
                    f"{self._place}: too few tiles are left to fill the opponents' hands without "
                    "the numbers that they lack. Check each lacks."
                )
            rows[start : start + count] = results[:count]
        totals, partners = rows[:, _TOTALS:][:, : trials.known.players], trials.known.rules.partners
        rows[:, WIN] = chances_of_winning(
            totals, rows[:, _ROUNDS_LEFT], self._scale, bool(partners)
        )
        places = np.argsort(order)
        return [
            rows[starts[:count] + place, : WIN + 1]
            for count, place in zip(counts, places, strict=True)
        ]


def _loaded(player: Entrant) -> LoadedStrategy:
    loaded = player.loaded()
    if not issubclass(loaded.cls, CompiledStrategy) or loaded.samples:
        raise InputError(
            f"{player.label} cannot play a position out. That takes a CompiledStrategy that "
            "does not itself call view.sample(), such as expert or planner."
        )
    return loaded
