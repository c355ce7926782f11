"""The search over rules: Optuna's TPE proposes candidates, and successive halving thins them."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import optuna

from mtsim.analysis.scorecard import Scorecard
from mtsim.experiments.design.goals import HOPEFUL, PLAIN, Goal

#: A place among each varied key's values.
Candidate = tuple[int, ...]
#: The scorecard of a candidate's first so many games, or None if its rules cannot be played.
Measuring = Callable[[Candidate, int], Scorecard | None]
FINALISTS = 3
#: The fewest games that give every measure an interval.
FIRST_GAMES = 60
_SHARE_FOR_FIRST_LOOKS, _MOST_CANDIDATES, _FIRST_GLANCE = 0.45, 250, 4
_KEPT_ONE_IN = 3
_UNPLAYABLE = 1e3
_MOST_PROPOSALS = 4 * _MOST_CANDIDATES


class Search:
    """It is decided by its seed and the scorecards, so a resumed one takes the same steps."""

    def __init__(self, axes: Sequence[Sequence[object]], goal: Goal, measure: Measuring) -> None:
        self._axes, self._goal, self._measure = axes, goal, measure
        #: Each playable candidate's games, and the scorecard of them.
        self._games: dict[Candidate, int] = {}
        self.cards: dict[Candidate, Scorecard] = {}

    @property
    def spent(self) -> int:
        return sum(self._games.values())

    def finalists(self, budget: int, seed: int) -> list[Candidate]:
        self._explore(round(budget * _SHARE_FOR_FIRST_LOOKS), seed)
        alive = self._best_of(list(self.cards))
        stages = math.ceil(math.log(max(len(alive) / FINALISTS, 1), _KEPT_ONE_IN))
        for left in range(stages, 0, -1):
            alive = alive[: max(math.ceil(len(alive) / _KEPT_ONE_IN), FINALISTS + 1)]
            more = (budget - self.spent) // left // len(alive)
            for candidate in alive:
                self._play(candidate, self._games[candidate] + more)
            alive = self._best_of(alive)
        return alive[:FINALISTS]

    def _best_of(self, candidates: list[Candidate]) -> list[Candidate]:
        return [candidates[n] for n in self._goal.ranked([self.cards[each] for each in candidates])]

    def _play(self, candidate: Candidate, games: int) -> Scorecard | None:
        if card := self._measure(candidate, games):
            self._games[candidate], self.cards[candidate] = games, card
        return card

    def _explore(self, budget: int, seed: int) -> None:
        """Take a first look at every candidate if the budget allows, and else at likely ones."""
        size = math.prod(map(len, self._axes))
        games = max(FIRST_GAMES, budget // min(size, _MOST_CANDIDATES))
        if size * games <= budget:
            for candidate in itertools.product(*(range(len(axis)) for axis in self._axes)):
                self._look_at(candidate, games)
            return
        losses: dict[Candidate, float] = {}
        for candidate, tell in itertools.islice(self._proposals(seed), _MOST_PROPOSALS):
            if self.spent + games > budget or len(losses) == size:
                return
            if candidate not in losses:
                losses[candidate] = self._look_at(candidate, games)
            tell(losses[candidate])

    def _look_at(self, candidate: Candidate, games: int) -> float:
        """Its loss. One that a glance shows to miss a condition gets no more games."""
        card = self._play(candidate, max(games // _FIRST_GLANCE, min(games, FIRST_GAMES // 2)))
        if card and not self._goal.missed(card, HOPEFUL):
            card = self._play(candidate, games)
        return self._goal.loss(card, PLAIN) if card else _UNPLAYABLE

    def _proposals(self, seed: int) -> Iterator[tuple[Candidate, Callable[[float], object]]]:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed % 2**32))
        while True:
            trial = study.ask()
            places = (_suggest(trial, str(n), axis) for n, axis in enumerate(self._axes))
            yield tuple(places), functools.partial(study.tell, trial)


def _suggest(trial: optuna.Trial, name: str, values: Sequence[object]) -> int:
    """Numbers that are near each other play alike, and options have no order."""
    if all(isinstance(value, int | float) for value in values):
        return trial.suggest_int(name, 0, len(values) - 1)
    return trial.suggest_categorical(name, range(len(values)))
