"""Playing games in this process, and naming the strategy that fails."""

import contextlib
import copy
import ctypes
import dataclasses
import functools
import mmap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from mtsim._jit.structs import copy_into
from mtsim._util.errors import StrategyError
from mtsim.engine.codes import NO_MOVE
from mtsim.engine.loop import DEAL, DEALT, NEEDS_CHOICE
from mtsim.engine.state import table_at
from mtsim.game.batch import BATCH_ENDED, Batch, begin_game, play_batch
from mtsim.game.config import MatchConfig
from mtsim.plugins.blame import what_and_where
from mtsim.plugins.entrants import Entrant
from mtsim.plugins.loaded import LoadedStrategy
from mtsim.plugins.origins import Builtin, File
from mtsim.plugins.reads import Reads, listen, listening
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import MAX_PLAYERS
from mtsim.strategy.asking import Asker
from mtsim.strategy.observation.engine_setup import configure
from mtsim.strategy.observation.workspace import Workspace


class StrategyFailed(Exception):
    """Its cause is what a strategy raised. The host's state says where."""


class _Player:
    """An entrant, loaded in this process."""

    def __init__(self, entrant: Entrant, compiled: bool) -> None:
        self.entrant = entrant
        self.reads = None if isinstance(entrant.origin, Builtin) else Reads()
        self.namespace = entrant.origin.namespace if isinstance(entrant.origin, File) else None
        with listening(self.reads):
            entrant.origin.load()
        self.loaded = entrant.loaded(compiled)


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
    begin_game(batch, state, game)
    return batch.seating[: config.players]


class Match:
    """Plays any of `lineups`, which differ only in their entrants.

    Entrants whose label is in `uncompiled` run as Python, with the same results.
    """

    def __init__(
        self,
        lineups: Sequence[MatchConfig],
        tables: Sequence[str] = ("games",),
        state: Workspace | None = None,
        uncompiled: Sequence[str] = (),
    ) -> None:
        first = lineups[0]
        distinct = {id(each): each for lineup in lineups for each in lineup.entrants}
        self._players = {
            key: _Player(each, each.label not in uncompiled) for key, each in distinct.items()
        }
        self._has_views = any(each.loaded.needs_views for each in self._players.values())
        self.state = state or Workspace()
        self.state.seed = first.seed
        self.set_table(first.rules, first.players)
        self.batch = _new_batch(first)
        self.batch.state = ctypes.addressof(self.state)
        self.batch.logs_rounds, self.batch.logs_turns = "rounds" in tables, "turns" in tables
        self.log = self.batch.log
        #: The Python strategy in each seat of the current game; None for a compiled one.
        self.instances: list[Any] = []
        #: Whether a game is under way, as against loading or writing.
        self.is_playing = False
        self._seated: list[_Player] = []
        self._seated_game = -1
        self._running: _Player | None = None
        self._lineups = [
            [self._players[id(each)] for each in lineup.entrants] for lineup in lineups
        ]
        self._policies = [[each.loaded.policy() for each in lineup] for lineup in self._lineups]

    def set_table(self, rules: Rules, players: int) -> None:
        configure(self.state, rules, players, self.state.seed, self._has_views)

    @functools.cached_property
    def _askers(self) -> list[Asker]:
        return [Asker(self.state, seat) for seat in range(MAX_PLAYERS)]

    def files_read(self) -> dict[str, dict[str, str]]:
        """By label: each file that the strategy has opened here, and its digest."""
        found: dict[str, dict[str, str]] = {}
        for player in self._players.values():
            if player.reads:
                seen = player.reads.digests(player.entrant.files)
                found.setdefault(player.entrant.label, {}).update(seen)
        return found

    def play(self, start: int, stop: int, lineup: int = 0) -> Iterator[None]:
        """Add these games to `log`. It yields whenever the log is full, and then empties it."""
        self.prepare(lineup)
        self.batch.next_game, self.batch.stop = start, stop
        while True:
            with self.playing():
                self._play_batch()
            if self.batch.next_game >= stop:
                return
            yield
            self.empty_log()

    def empty_log(self) -> None:
        self.log.games.rows = self.log.rounds.rows = self.log.turns.rows = 0

    def prepare(self, lineup: int) -> None:
        strategies = [each.loaded for each in self._lineups[lineup]]
        self.state.lineup, self.state.over, self._seated_game = lineup, True, -1
        self.batch.entrant_count = len(strategies)
        self.batch.entrants[: len(strategies)] = self._policies[lineup]
        self.batch.pauses = any(each.has_hooks for each in strategies)
        all_compiled = all(each.is_compiled for each in strategies)
        self.state.recording = self.batch.logs_turns or not all_compiled

    @contextlib.contextmanager
    def playing(self) -> Iterator[None]:
        self.is_playing = True
        try:
            yield
        except (Exception, SystemExit) as error:
            raise StrategyFailed from error
        finally:
            self.is_playing = False
            self._hand_over(None)

    def _hand_over(self, player: _Player | None) -> None:
        """What is imported or opened from now on is on this player's behalf."""
        if self._running and self._running.namespace:
            self._running.namespace.leave()
        if player and player.namespace:
            player.namespace.enter()
        listen(player.reads if player else None)
        self._running = player

    def _loaded(self, seat: int) -> LoadedStrategy:
        """That of a seat whose own code is about to run."""
        player = self._seated[seat]
        if player is not self._running:
            self._hand_over(player)
        return player.loaded

    def _play_batch(self) -> None:
        play, address, move = play_batch.call, ctypes.addressof(self.batch), DEAL
        while (status := play(address, move)) != BATCH_ENDED:
            if self.state.game != self._seated_game:
                self.seat_instances()
            if status == NEEDS_CHOICE:
                move = self.ask()
            else:
                self.call_hooks("on_round_start" if status == DEALT else "on_round_end")
                move = NO_MOVE if status == DEALT else DEAL

    def seat_instances(self) -> None:
        lineup = self._lineups[self.state.lineup]
        self._seated = [lineup[entrant] for entrant in self.batch.seating[: self.state.players]]
        self._seated_game, self.instances = self.state.game, []
        for seat, player in enumerate(self._seated):
            self.state.hooked_seat = seat + 1
            is_compiled = player.loaded.is_compiled
            self.instances.append(None if is_compiled else self._loaded(seat).new_instance())
        self.state.hooked_seat = 0

    def reseat(self, lineups: Sequence[int], instances: list[Any]) -> None:
        """Mix lineups of one length: each seat's entrant comes from the one given for it."""
        seating = self.batch.seating
        self._seated = [self._lineups[each][seating[seat]] for seat, each in enumerate(lineups)]
        self.instances = instances

    def take_over(self, other: "Match") -> None:
        """Go on from where another host of the same lineups is, with copies of its strategies."""
        self.prepare(other.state.lineup)
        copy_into(self.state, table_at(ctypes.addressof(other.state)))
        for name in ("event_count", "move_count"):
            setattr(self.state, name, getattr(other.state, name))
        for name in ("moves", "events", "event_stats"):
            copy_into(getattr(self.state, name), getattr(other.state, name))
        for name in ("next_game", "stop", "pauses"):
            setattr(self.batch, name, getattr(other.batch, name))
        copy_into(self.batch.seating, other.batch.seating)
        for seat, entrant in enumerate(self.batch.seating[: self.state.players]):
            self.state.policies[seat] = self.batch.entrants[entrant]
        rngs = {id(old.rng): new.rng for old, new in zip(other._askers, self._askers, strict=True)}
        self.reseat([other.state.lineup] * self.state.players, copy.deepcopy(other.instances, rngs))

    def ask(self) -> int:
        """The choice of the Python strategy to move."""
        seat = self.state.seat
        return self._askers[seat].choice(self.instances[seat], self._loaded(seat).rollouts)

    def copy_instance(self, instance: Any) -> Any:
        """A strategy's twin. An Rng or a View that it has kept still belongs to this table."""
        return copy.deepcopy(instance, {id(each.rng): each.rng for each in self._askers})

    def call_hooks(self, name: str) -> None:
        for seat, player in enumerate(self._seated):
            if player.loaded.has_hooks:
                self.state.hooked_seat = seat + 1
                hook = getattr(self.instances[seat], name)
                self._askers[seat].tell(hook, self._loaded(seat).rollouts)
        self.state.hooked_seat = 0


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
        seat = state.hooked_seat - 1 if state.hooked_seat else state.seat
        return cls(state.lineup, state.game, state.round, seat, what, detail, is_hung)

    @classmethod
    def of(cls, state: Workspace, config: MatchConfig, failed: BaseException) -> Self:
        """From the StrategyFailed that a Match raised."""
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
