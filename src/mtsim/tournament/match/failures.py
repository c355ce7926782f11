"""What went wrong in a game, in words that lead to the fault."""

import dataclasses
from dataclasses import dataclass
from typing import Self

from mtsim.base.errors import StrategyError
from mtsim.strategy.loading.blame import what_and_where
from mtsim.strategy.loading.entrants import Entrant
from mtsim.strategy.sight.workspace import Workspace
from mtsim.tournament.match.host import seating
from mtsim.tournament.match.setup import Setup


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
    def of(cls, state: Workspace, setup: Setup, failed: BaseException) -> Self:
        """From the StrategyFailed that a Host raised."""
        failure = cls.at(state, "failed")
        strategy = failure.culprit(setup).origin.load()
        return dataclasses.replace(
            failure, detail=what_and_where(failed.__cause__ or failed, strategy)
        )

    def culprit(self, setup: Setup) -> Entrant:
        return setup.entrants[seating(setup, self.game)[self.seat]]

    def headline(self, setup: Setup) -> str:
        seated = ", ".join(setup.labels[entrant] for entrant in seating(setup, self.game))
        return (
            f"Strategy '{self.culprit(setup).label}' {self.what} in game {self.game}, "
            f"round {self.round} (seat {self.seat} of: {seated})."
        )

    def as_error(self, setup: Setup) -> StrategyError:
        lines = [self.headline(setup), self.detail, _reproduction(setup, self.game)]
        return StrategyError("\n".join(filter(None, lines)))


def _reproduction(setup: Setup, game: int) -> str:
    if all(entrant.target for entrant in setup.entrants):
        return f"To play that game alone, uncompiled: {setup.command('debug', '--game', game)}"
    return (
        "To meet it again in this process, call mtsim.run with the same strategies and rules, "
        f"and games={game + 1}, players={setup.players}, seed={setup.seed}, jobs=1."
    )
