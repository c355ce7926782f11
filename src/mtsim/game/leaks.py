"""Catching a strategy whose play depends on what it kept from earlier games."""

from collections.abc import Callable, Sequence

from mtsim._util.errors import StrategyError
from mtsim._util.terminal import notify
from mtsim.game.config import MatchConfig
from mtsim.game.match import Match
from mtsim.store.layout import Chunk
from mtsim.strategy.classes import Strategy
from mtsim.strategy.shared_state import SharedState

#: A chunk is tested if it has game 0, a power of two, or a multiple of this.
_GAMES_BETWEEN_TESTS = 2_500
_TEST_GAMES, _CONFIRMATIONS = 3, 2


class LeakTest:
    """Make it before a chunk is played, and call `run` afterwards."""

    def __init__(self, lineups: Sequence[MatchConfig], chunk: Chunk) -> None:
        self._chunk = chunk
        #: For each Python strategy: its label, a lineup that it is in, and what it shares.
        self._watched: dict[type, tuple[str, int, SharedState]] = {}
        for number, lineup in enumerate(lineups if _is_due(chunk) else ()):
            for entrant in lineup.entrants:
                cls = entrant.origin.load()
                if issubclass(cls, Strategy) and cls not in self._watched:
                    self._watched[cls] = entrant.label, number, SharedState(cls)

    def run(self, new_match: Callable[[], Match]) -> None:
        """Raise StrategyError if a game ends otherwise for what the chunk has left behind."""
        for cls, (label, lineup, before) in self._watched.items():
            if self._chunk.start == 0 and before.has_drawn():
                notify(
                    f"Strategy '{label}' draws on a generator or counter that its games share, so "
                    "a seed does not give the same games again. Take chance from view.rng."
                )
            if not before.has_changed():
                continue
            everyones = {each: SharedState(each) for each in self._watched}
            try:
                states = (before, everyones[cls])
                leaks = self._depends_on(new_match(), lineup, states, list(everyones.values()))
            finally:
                for state in everyones.values():
                    state.restore()
            if leaks:
                raise StrategyError(
                    f"Strategy '{label}' plays a game differently after other games, so its "
                    "results would depend on --jobs and not on the seed alone. It keeps something "
                    "in a global or in the class. Keep that in `self`, set in __init__ or in "
                    "on_round_start."
                )

    def _depends_on(
        self,
        match: Match,
        lineup: int,
        states: Sequence[SharedState],
        others: Sequence[SharedState],
    ) -> bool:
        def scores(game: int, state: SharedState) -> list[int]:
            for each in (*others, state):
                each.restore()
            match.empty_log()
            list(match.play(game, game + 1, lineup))
            return match.log.games.score[: match.log.games.rows]

        for game in range(self._chunk.start, self._chunk.start + _TEST_GAMES):
            results = [scores(game, state) for state in states]
            if results[0] != results[1]:
                # One that takes chance from elsewhere than view.rng differs every time.
                repeats = ([scores(game, each) for each in states] for _ in range(_CONFIRMATIONS))
                return all(each == results for each in repeats)
        return False


def _is_due(chunk: Chunk) -> bool:
    before, last = chunk.start - 1, chunk.stop - 1
    is_early = before < 0 or before.bit_length() < last.bit_length()
    return is_early or before // _GAMES_BETWEEN_TESTS < last // _GAMES_BETWEEN_TESTS
