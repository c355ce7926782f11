"""Catching a strategy whose play depends on what it kept from earlier games."""

from collections.abc import Callable, Sequence

from mtsim.base.errors import StrategyError
from mtsim.store.layout import Chunk
from mtsim.strategy.classes import Strategy
from mtsim.strategy.shared_state import SharedState
from mtsim.tournament.match.host import Host
from mtsim.tournament.match.setup import Setup

#: A chunk is tested if it has game 0, a power of two, or a multiple of this.
_GAMES_BETWEEN_TESTS = 2_500
_TEST_GAMES, _CONFIRMATIONS = 3, 2


class LeakTest:
    """Make it before a chunk is played, and call `run` afterwards."""

    def __init__(self, lineups: Sequence[Setup], chunk: Chunk) -> None:
        self._chunk = chunk
        #: For each Python strategy: its label, a lineup that it is in, and what it shares.
        self._watched: dict[type, tuple[str, int, SharedState]] = {}
        for number, lineup in enumerate(lineups if _is_due(chunk) else ()):
            for entrant in lineup.entrants:
                cls = entrant.origin.load()
                if issubclass(cls, Strategy) and cls not in self._watched:
                    self._watched[cls] = entrant.label, number, SharedState(cls)

    def run(self, new_host: Callable[[], Host]) -> None:
        """Raise StrategyError if a game ends otherwise for what the chunk has left behind."""
        for cls, (label, lineup, before) in self._watched.items():
            if not before.has_changed():
                continue
            everyones = {each: SharedState(each) for each in self._watched}
            try:
                states = (before, everyones[cls])
                leaks = self._depends_on(new_host(), lineup, states, list(everyones.values()))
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
        self, host: Host, lineup: int, states: Sequence[SharedState], others: Sequence[SharedState]
    ) -> bool:
        def scores(game: int, state: SharedState) -> list[int]:
            for each in (*others, state):
                each.restore()
            host.empty_log()
            list(host.play(game, game + 1, lineup))
            return host.log.games.score[: host.log.games.rows]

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
