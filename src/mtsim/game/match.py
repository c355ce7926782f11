"""`Match`: strategies at a GameState. It seats and asks them, calls hooks, forks and blames."""

import contextlib
import copy
import ctypes
import dataclasses
import functools
import mmap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from mtsim._jit.entries import call_address
from mtsim._jit.structs import copy_into
from mtsim._util.errors import RunError, StrategyError
from mtsim.engine.codes import NO_MOVE
from mtsim.engine.loop import DEAL, DEALT, NEEDS_CHOICE
from mtsim.engine.state import EVERY_SEAT, state_at
from mtsim.game.batch import BATCH_ENDED, Batch, begin_game, play_batch
from mtsim.game.config import MatchConfig
from mtsim.game.following import Disagreement
from mtsim.game.state import GameState
from mtsim.plugins.blame import what_and_where
from mtsim.plugins.entrants import Entrant
from mtsim.plugins.origins import Builtin, File
from mtsim.plugins.reads import Reads, listen, listening
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import MAX_PLAYERS, Seat
from mtsim.strategy.asking import Asker
from mtsim.strategy.observation.engine_setup import configure
from mtsim.strategy.observation.rule_values import rule_values
from mtsim.strategy.observation.workspace import Workspace, reserve_views


class StrategyFailed(Exception):
    """A strategy raised this one's cause. The match's state says where."""


class _LoadedEntrant:
    """An entrant, loaded in this process."""

    def __init__(self, entrant: Entrant, compiled: bool) -> None:
        self.entrant = entrant
        self.reads = None if isinstance(entrant.origin, Builtin) else Reads()
        self.namespace = entrant.origin.namespace if isinstance(entrant.origin, File) else None
        with listening(self.reads):
            entrant.origin.load()
        self.strategy = entrant.loaded(compiled)
        self.policy = self.strategy.policy()


class Player(NamedTuple):
    """A strategy in one seat of one game."""

    loaded: _LoadedEntrant
    #: The lineup that it comes from.
    lineup: int
    #: None for a compiled strategy.
    instance: Any


def _new_batch(config: MatchConfig) -> Batch:
    # Mapped memory costs nothing until touched, and most of the log usually is not.
    memory = mmap.mmap(-1, ctypes.sizeof(Batch), access=mmap.ACCESS_COPY)
    with contextlib.suppress(AttributeError, OSError):  # far fewer page faults, on Linux
        memory.madvise(mmap.MADV_HUGEPAGE)
    batch = Batch.from_buffer(memory)
    batch.entrant_count = len(config.entrants)
    return batch


def seating(config: MatchConfig, game: int) -> list[int]:
    """The entrant in each seat."""
    batch, state = _new_batch(config), Workspace()
    state.players, state.seed = config.players, config.seed
    state.rules = rule_values(config.rules, config.players)
    begin_game(batch, state, game)
    return batch.seating[: config.players]


class Match:
    """Plays any of `lineups`, which differ only in their entrants.

    `play` runs whole games. To step through one, call `begin`, and then pass each status that the
    engine returns to `handle_stop`. Entrants whose label is in `uncompiled` run as Python.
    """

    def __init__(
        self,
        lineups: Sequence[MatchConfig],
        tables: Sequence[str] = ("games",),
        state: GameState | None = None,
        uncompiled: Sequence[str] = (),
    ) -> None:
        first = lineups[0]
        distinct = {id(each): each for lineup in lineups for each in lineup.entrants}
        self._entrants = {
            key: _LoadedEntrant(each, each.label not in uncompiled)
            for key, each in distinct.items()
        }
        self._lineups = [[self._entrants[id(each)] for each in one.entrants] for one in lineups]
        self._has_views = any(each.strategy.needs_views for each in self._entrants.values())
        self.state = state or GameState()
        self.state.seed = first.seed
        reserve_views(self.state)
        self.set_table(first.rules, first.players)
        self.batch = _new_batch(first)
        self.batch.state = ctypes.addressof(self.state)
        self.batch.logs_rounds, self.batch.logs_turns = "rounds" in tables, "turns" in tables
        self.log = self.batch.log
        #: By seat. In a batch it is kept up to date only while Python is needed.
        self.players: list[Player] = []
        #: Whether a game is under way, as against loading or writing.
        self.is_playing = False
        self._seated_game = -1
        self._running: _LoadedEntrant | None = None

    def set_table(self, rules: Rules, players: int) -> None:
        configure(self.state, rules, players, self.state.seed, self._has_views)

    def files_read(self) -> dict[str, dict[str, str]]:
        """Each file that a strategy has opened here and its digest, by label."""
        found: dict[str, dict[str, str]] = {}
        for each in self._entrants.values():
            if each.reads:
                seen = each.reads.digests(each.entrant.files)
                found.setdefault(each.entrant.label, {}).update(seen)
        return found

    def play(self, start: int, stop: int, lineup: int = 0) -> Iterator[None]:
        """Add these games to `log`. It yields whenever the log is full, and then empties it."""
        self.prepare(start, stop, lineup)
        state, step, address = self.state, play_batch.call, ctypes.addressof(self.batch)
        while True:
            move = DEAL
            with self.playing():
                while (status := step(address, move)) != BATCH_ENDED:
                    is_usual = status == NEEDS_CHOICE and state.game == self._seated_game
                    move = self.ask() if is_usual else self.handle_stop(status)
            if self.batch.next_game >= stop:
                return
            yield
            self.empty_log()

    def prepare(self, start: int, stop: int, lineup: int = 0) -> None:
        """Set the batch to play these games."""
        entrants, batch, state = self._lineups[lineup], self.batch, self.state
        state.lineup, state.over, state.stops, self._seated_game = lineup, True, 0, -1
        batch.next_game, batch.stop, batch.entrant_count = start, stop, len(entrants)
        batch.entrants[: len(entrants)] = [each.policy for each in entrants]
        batch.pauses = any(each.strategy.has_hooks for each in entrants)
        state.recording = batch.logs_turns or not all(e.strategy.is_compiled for e in entrants)

    def empty_log(self) -> None:
        self.log.games.rows = self.log.rounds.rows = self.log.turns.rows = 0

    def begin(self, game: int, lineup: int = 0, seating: Sequence[int] = ()) -> list[Player]:
        """Seat a game that stops at every choice. `seating` overrides the drawn order."""
        self.prepare(game, game, lineup)
        begin_game(self.batch, self.state, game)
        self.batch.seating[: len(seating)] = list(seating)
        self.state.stops, self.batch.pauses = EVERY_SEAT, True
        self._seat_lineup()
        return self.players

    def step(self, move: int) -> int:
        """Apply a move as `state.apply` does, and add each round that ends to `log`."""
        return play_batch.call(ctypes.addressof(self.batch), move)

    def handle_stop(self, status: int) -> int:
        """Ask the seat or call the hooks that the engine stopped for. Returns what to apply."""
        if self.state.game != self._seated_game:
            self._seat_lineup()
        if status == NEEDS_CHOICE:
            return self.ask()
        self._call_hooks("on_round_start" if status == DEALT else "on_round_end")
        return NO_MOVE if status == DEALT else DEAL

    def ask(self) -> int:
        """The choice of the seat to move, among `state.moves`."""
        state = self.state
        seat = state.seat
        loaded, state.lineup, instance = self.players[seat]
        if instance is None:
            return call_address(loaded.policy.entry, self.batch.state, loaded.policy.parameters)
        if loaded is not self._running:
            self._run_as(loaded)
        return self._askers[seat].choice(instance, loaded.strategy.rollouts)

    def seat(self, players: list[Player]) -> None:
        """Put these players in the seats, for Python and for the engine."""
        self.players = players
        self.state.policies[: len(players)] = [each.loaded.policy for each in players]

    @contextlib.contextmanager
    def fork(self, players: list[Player]) -> Iterator[None]:
        """Play on with copies of these players, and afterwards put the game back as it was."""
        real, position = self.players, self.state.save()
        self.seat(self.copies(players))
        yield  # a failure leaves all as it is, so that `blame` can see it
        self.players = real
        self.state.restore(position)

    def finish_round(self, move: int) -> None:
        """Apply the move, and let the players finish the round."""
        state = self.state
        state.stops = state.asks_forced = 0
        state.recording = any(each.instance is not None for each in self.players)
        try:
            while state.apply(move) == NEEDS_CHOICE:
                move = self.ask()
        finally:
            state.lineup = self.players[state.seat].lineup  # who is to blame, if that failed

    def copies(self, players: list[Player], source: "Match | None" = None) -> list[Player]:
        """The players with copies of their state. An Rng that one has kept stays this match's."""
        copied = list(players)
        for seat, player in enumerate(players):
            if player.instance is not None:
                with self._acting_for(seat, player):
                    copied[seat] = player._replace(instance=self._copy(player, source or self))
        return copied

    def _copy(self, player: Player, source: "Match") -> Any:
        rngs = {id(old.rng): new.rng for old, new in zip(source._askers, self._askers, strict=True)}
        try:
            return copy.deepcopy(player.instance, rngs)
        except Exception as error:
            raise RunError(
                f"mtsim copies a Python strategy to try another move, and could not: {error}. "
                "Keep such objects outside the instance, or define __deepcopy__."
            ) from None

    def copy_from(self, other: "Match") -> None:
        """Go on from where another match of the same lineups is."""
        self.prepare(other.batch.next_game, other.batch.stop, other.state.lineup)
        copy_into(self.state, state_at(other.batch.state))
        copy_into(self.batch.seating, other.batch.seating)
        self.batch.pauses, self._seated_game = other.batch.pauses, other._seated_game
        own = dict(zip(other._entrants.values(), self._entrants.values(), strict=True))
        players = [each._replace(loaded=own[each.loaded]) for each in other.players]
        try:
            self.seat(self.copies(players, other))
        finally:
            self._run_as(None)

    @contextlib.contextmanager
    def playing(self) -> Iterator[None]:
        """Turn what a strategy raises in the block into StrategyFailed."""
        self.is_playing = True
        try:
            yield
        except Disagreement:  # a fault in a log is no strategy's
            raise
        except (Exception, SystemExit) as error:
            raise StrategyFailed from error
        finally:
            self.is_playing = False
            self._run_as(None)

    def blame(self, failed: StrategyFailed) -> tuple[str, str]:
        """The label of the player who failed, and what it raised over the line to blame."""
        entrant = self._lineups[self.state.lineup][self.batch.seating[_active_seat(self.state)]]
        cause = failed.__cause__ or failed
        return entrant.entrant.label, what_and_where(cause, entrant.strategy.cls)

    @functools.cached_property
    def _askers(self) -> list[Asker]:
        return [Asker(self.state, seat) for seat in range(MAX_PLAYERS)]

    def _seat_lineup(self) -> None:
        lineup, players = self.state.lineup, []
        for seat, entrant in enumerate(self.batch.seating[: self.state.players]):
            player = Player(self._lineups[lineup][entrant], lineup, None)
            if not player.loaded.strategy.is_compiled:
                with self._acting_for(seat, player):
                    player = player._replace(instance=player.loaded.strategy.new_instance())
            players.append(player)
        self._seated_game = self.state.game
        self.seat(players)

    def _call_hooks(self, name: str) -> None:
        for seat, player in enumerate(self.players):
            strategy = player.loaded.strategy
            if strategy.has_hooks:
                with self._acting_for(seat, player):
                    self._askers[seat].tell(getattr(player.instance, name), strategy.rollouts)

    @contextlib.contextmanager
    def _acting_for(self, seat: Seat, player: Player) -> Iterator[None]:
        """Run a player's code out of turn. If the block fails, the state still names its seat."""
        self.state.lineup, self.state.hooked_seat = player.lineup, seat + 1
        self._run_as(player.loaded)
        yield
        self.state.hooked_seat = 0

    def _run_as(self, entrant: _LoadedEntrant | None) -> None:
        """What is imported or opened from now on is on this entrant's behalf."""
        if self._running and self._running.namespace:
            self._running.namespace.leave()
        if entrant and entrant.namespace:
            entrant.namespace.enter()
        listen(entrant.reads if entrant else None)
        self._running = entrant


def _active_seat(state: Workspace) -> Seat:
    """The seat whose code is running."""
    return state.hooked_seat - 1 if state.hooked_seat else state.seat


@dataclass(frozen=True)
class Failure:
    lineup: int
    game: int
    round: int
    seat: int
    #: Completes "Strategy 'x' ...".
    what: str
    detail: str = ""
    #: Whether the strategy is still running, so that its process cannot be used again.
    is_hung: bool = False

    @classmethod
    def at(cls, state: Workspace, what: str, detail: str = "", is_hung: bool = False) -> Self:
        return cls(
            state.lineup, state.game, state.round, _active_seat(state), what, detail, is_hung
        )

    @classmethod
    def of(cls, state: Workspace, config: MatchConfig, failed: BaseException) -> Self:
        """Describe the StrategyFailed that a Match raised."""
        failure = cls.at(state, "failed")
        strategy = failure.culprit(config).origin.load()
        return dataclasses.replace(
            failure, detail=what_and_where(failed.__cause__ or failed, strategy)
        )

    def culprit(self, config: MatchConfig) -> Entrant:
        return config.entrants[seating(config, self.game)[self.seat]]

    def headline(self, config: MatchConfig) -> str:
        seated = ", ".join(config.labels[entrant] for entrant in seating(config, self.game))
        return (
            f"Strategy '{self.culprit(config).label}' {self.what} in game {self.game}, "
            f"round {self.round} (seat {self.seat} of: {seated})."
        )

    def as_error(self, config: MatchConfig) -> StrategyError:
        lines = [self.headline(config), self.detail, _reproduction(config, self.game)]
        return StrategyError("\n".join(filter(None, lines)))


def _reproduction(config: MatchConfig, game: int) -> str:
    if all(entrant.target for entrant in config.entrants):
        return f"To play that game alone, uncompiled: {config.command('debug', '--game', game)}"
    return (
        "To meet it again in this process, call mtsim.run with the same strategies and rules, "
        f"and games={game + 1}, players={config.players}, seed={config.seed}, jobs=1."
    )
