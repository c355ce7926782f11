"""One game with a person in seat 0, stepped a move at a time and logged as in any run."""

import contextlib
import ctypes
import dataclasses
import functools
from collections.abc import Iterator

from mtsim._jit.entries import call_address
from mtsim._util.errors import InputError, StrategyError
from mtsim._util.limits import DEFAULT_JUDGE, read_seed
from mtsim.engine import codes
from mtsim.engine.legal import usable_trains
from mtsim.engine.loop import DEAL, advance
from mtsim.engine.state import ROUND_OVER
from mtsim.experiments.replay.scenes import Scene, scene_after
from mtsim.experiments.review.judges import Cast, read_judge
from mtsim.game.batch import play_batch
from mtsim.game.config import MatchConfig, Strategies, repeated
from mtsim.game.match import Match, StrategyFailed
from mtsim.plugins.blame import what_and_where
from mtsim.plugins.entrants import resolve, resolve_all
from mtsim.plugins.loaded import LoadedStrategy, RolloutContext
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.rules.ruleset import read_players
from mtsim.rules.tiles import MAX_PLAYERS, MEXICAN
from mtsim.store.layout import PERSON
from mtsim.strategy.move import MOVES, Move, code_of, read_action
from mtsim.strategy.observation.snapshots import snapshot_taker
from mtsim.strategy.observation.workspace import Workspace
from mtsim.strategy.rng import Rng
from mtsim.strategy.view import View

#: With the person here, seats have the same numbers in a move, on the screen and in the log.
YOU = 0


def seat_person(
    strategies: Strategies, players: object, seed: object, rules: RulesLike, switches: Switches
) -> MatchConfig:
    """The person, and then the strategies from their left."""
    ruleset, others = load_rules(rules, switches), resolve_all(strategies)
    seats = read_players(ruleset, min(len(others) + 1, MAX_PLAYERS) if players is None else players)
    if len(others) >= seats:
        raise InputError(
            f"You take one of the {seats} seats, so name at most {seats - 1} strategies, "
            f"not {len(others)}."
        )
    if PERSON in (each.label for each in others):
        raise InputError(
            f"The label '{PERSON}' is yours. Give the strategy another: LABEL=STRATEGY."
        )
    # A Match needs an entrant in every seat. This one is never asked.
    person = dataclasses.replace(resolve("builtin:random").uncompiled(), label=PERSON)
    return MatchConfig((person, *repeated(others, seats - 1)), ruleset, seats, read_seed(seed))


class InteractiveGame:
    """`scenes` and `view` are all that is shown of it, and they hold no hidden tile."""

    def __init__(self, config: MatchConfig) -> None:
        self.config, self.match = config, Match([config], tables=("games", "rounds", "turns"))
        self.state = self.match.state
        #: This round's, as the person saw them.
        self.scenes: list[Scene] = []
        self._snapshot = snapshot_taker(self.state)
        with self._blaming():
            self._cast = Cast(self.match, 0, 0, range(config.players))
        # The engine stops at every move, so that each can be told.
        self.state.by_hand = self.match.batch.pauses = True

    @property
    def is_round_over(self) -> bool:
        return self.state.phase == ROUND_OVER

    @property
    def moves(self) -> list[Move]:
        return [MOVES[code] for code in self.state.moves[: self.state.move_count]]

    @property
    def view(self) -> View:
        return View(self._snapshot(YOU), Rng(self.state.rngs[YOU]), RolloutContext())

    @property
    def open_trains(self) -> list[int]:
        usable = usable_trains(self.state)
        return [train for train in (*range(self.config.players), MEXICAN) if usable >> train & 1]

    @property
    def outcome_of_a_pass(self) -> str:
        """The log's name for what passing would do: `draw`, `mark` or `pass`."""
        trial = Workspace.from_buffer_copy(self.state)
        advance.call(ctypes.addressof(trial), codes.PASS)
        return read_action(trial, trial.events[self.state.event_count]).action

    def deal(self) -> None:
        self.scenes = []
        play_batch.call(ctypes.addressof(self.match.batch), DEAL)
        self.call_hooks("on_round_start")
        self._advance(codes.NO_MOVE)

    def call_hooks(self, name: str) -> None:
        with self._blaming():
            self.match.call_hooks(name)

    def play(self, move: Move) -> None:
        self._advance(code_of(move))

    def let_opponent_move(self) -> None:
        with self._blaming():
            code = self._cast.ask() if self.state.move_count > 1 else self.state.moves[0]
        self._advance(code)

    def hint(self) -> Move:
        """The move of the judge that will review the game, so that the two agree."""
        if self.state.move_count == 1:
            return self.moves[0]
        policy = self._judge.policy()
        if policy.entry:
            return MOVES[
                call_address(policy.entry, ctypes.addressof(self.state), policy.parameters)
            ]
        uncompiled: Move = self._judge.new_instance().choose(self.view, self.moves)
        return uncompiled

    @functools.cached_property
    def _judge(self) -> LoadedStrategy:
        judge = read_judge(DEFAULT_JUDGE).loaded()
        judge.prepare()
        return judge

    def _advance(self, code: int) -> None:
        told = self.state.event_count if self.scenes else 0
        play_batch.call(ctypes.addressof(self.match.batch), code)
        self.scenes.append(scene_after(self.state, told, self.scenes, YOU))

    @contextlib.contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            with self.match.playing():
                yield
        except StrategyFailed as failed:
            state = self.state
            culprit = self.config.entrants[
                state.hooked_seat - 1 if state.hooked_seat else state.seat
            ]
            detail = what_and_where(failed.__cause__ or failed, culprit.origin.load())
            raise StrategyError(
                f"Strategy '{culprit.label}' failed in round {state.round}.\n{detail}"
            ) from None
