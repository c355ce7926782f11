"""`mtsim tune`: searching a strategy's numeric parameters with CMA-ES."""

from __future__ import annotations

import contextlib
import dataclasses
import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtsim._jit.entries import compiler_undisturbed
from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError, suggest
from mtsim._util.limits import DEFAULT_TIMEOUT, DEFAULT_TUNING_GAMES, read_games
from mtsim._util.messages import as_text, command_line, interval
from mtsim._util.terminal import notify, printable, progress
from mtsim._util.values import read_number
from mtsim.analysis.stats.intervals import mean_interval
from mtsim.cli import options as opt
from mtsim.cli.output import Row, print_data, print_notes, rows_of, say
from mtsim.experiments.opponents import DEFAULT_OPPONENT, against_flags, lineup_with, table_for
from mtsim.game.config import MatchConfig, Strategies
from mtsim.plugins.entrants import Entrant, StrategyLike, resolve
from mtsim.rules.files import RulesLike, Switches
from mtsim.runner.pool import Pool
from mtsim.runner.studies import StudyJob, table_flags
from mtsim.runner.work import MARGIN, SCORE, WIN, Scoring
from mtsim.store.layout import Chunk, Out
from mtsim.strategy.parameters import defaults_of, parameter_types

Bounds = tuple[float, float]
#: Parameters by name, each with its range or None.
Varied = Sequence[str] | Mapping[str, tuple[float | str, float | str] | None] | None

_SHARE_FOR_THE_CHECK = 0.2
_GENERATIONS_A_PARAMETER, _FEWEST_GENERATIONS, _MOST_GENERATIONS = 3, 12, 80
#: The first steps, as a share of a parameter's size or of its range.
_STEP_OF_SIZE, _STEP_OF_RANGE = 0.5, 0.25


@dataclass(frozen=True)
class _Axis:
    """One parameter. The optimiser works in steps from `start`, so that all have one scale."""

    name: str
    kind: type
    start: float
    step: float
    bounds: Bounds

    @property
    def given_range(self) -> Bounds | None:
        return self.bounds if math.isfinite(self.bounds[0]) else None

    def value(self, steps: float) -> float:
        exact = float(self.start + steps * self.step)
        digits = 0 if self.kind is int else 2 - math.floor(math.log10(self.step))
        return min(max(round(exact, digits), self.bounds[0]), self.bounds[1])


@shared_parameters
def tune(
    strategy: StrategyLike,
    against: Strategies = DEFAULT_OPPONENT,
    games: int | float | str = DEFAULT_TUNING_GAMES,
    players: int | None = None,
    seed: int | None = None,
    *,
    vary: Varied = None,
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    out: Out = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Search for better parameters, then measure them on fresh games.

    Parameters
    ----------
    {strategy, against}
    games : int or str
        The whole budget.
    {players, seed}
    vary : list or dict, optional
        The parameters to search, or each one's (low, high). By default, every int and float.
    {jobs, rules, set, out, timeout, scheduler}

    Returns
    -------
    DataFrame
        One row, whose `tuned` is a STRATEGY string. Keep `start` if `verdict` is "worse".

    Examples
    --------
    >>> found = mtsim.tune("hoarder", games=600, seed=1, vary=["follow"], jobs=1)
    >>> found.tuned[0].startswith("hoarder")
    True
    """
    budget, pool = read_games(games), Pool(jobs, scheduler, timeout)
    table = table_for([resolve(strategy)], against, players, seed, rules, set)
    start, *field = table.entrants
    ranges = {axis.name: axis.given_range for axis in _axes(start, vary)}
    flags = [word for each in ranges.items() for word in ("--vary", _as_flag(*each))]
    job = StudyJob.new(
        "tune",
        table,
        budget,
        pool,
        out,
        options={"vary": list(ranges.items()), "budget": budget, "target": start.target},
        arguments=[start.spec],
        flags=[*against_flags(field), *flags, *table_flags(table)],
        only_if_long=True,
    )
    return play_tuning(job)


def _as_flag(name: str, ends: Bounds | None) -> str:
    return f"{name}={':'.join(map(as_text, ends))}" if ends else name


def play_tuning(job: StudyJob) -> pd.DataFrame:
    options, (first, *field) = job.plan.options, job.config.entrants
    if job.plan.games != options["budget"]:
        raise InputError(
            "A tuning shares out its whole budget at the start, so --games cannot change it. "
            "Resume without --games, or tune again from the values that it found."
        )
    start = dataclasses.replace(first, target=options["target"])  # as it was typed
    table = dataclasses.replace(job.config, entrants=(start, *field))
    axes = _axes(start, dict(options["vary"]))
    search = _Search(table, axes, job.plan.games)
    with job.running(*search.first_lineups):
        job.recheck(Scoring)
        notify(f"Tuning {len(axes)} of {start.label}'s parameters with seed {table.seed}.")
        try:
            with progress("Tuning", search.total_games) as advance:
                search.run(job, advance)
                both = search.play([start, search.best], search.check_games, job, advance)
        except KeyboardInterrupt:
            notify(f"The best so far, not yet tested: {search.best.unlabelled}")
            raise
        return job.finish(_result(start, search.best, *both))


def _axes(start: Entrant, vary: Varied) -> list[_Axis]:
    cls = start.origin.load()
    numeric = {name: kind for name, kind in parameter_types(cls).items() if kind in (int, float)}
    if not numeric:
        raise InputError(f"{start.label} has nothing to tune. Give it `weight: float = 1.0`, say.")
    names = [vary] if isinstance(vary, str) else list(vary or numeric)
    given: dict[str, Any] = defaults_of(cls) | start.parameters
    values = {name: float(given.get(name, 0)) for name in numeric}
    # A parameter at or near zero says nothing of its scale, so borrow the others'.
    typical = float(np.median([abs(value) for value in values.values() if value] or [10.0]))
    axes = []
    for name in dict.fromkeys(names):
        if name not in numeric:
            raise InputError(f"{start.label} has no numeric '{name}'. {suggest(name, numeric)}")
        bounds = _bounds(name, numeric[name], vary.get(name) if isinstance(vary, Mapping) else None)
        step = _STEP_OF_RANGE * (bounds[1] - bounds[0])
        if math.isinf(step):
            step = _STEP_OF_SIZE * (abs(values[name]) or typical)
        step = max(step, 1) if numeric[name] is int else step
        axes.append(_Axis(name, numeric[name], float(np.clip(values[name], *bounds)), step, bounds))
    return axes


def _bounds(name: str, kind: type, given: Sequence[object] | None) -> Bounds:
    if given is None:
        return -math.inf, math.inf
    low, high = (read_number(f"Each end of {name}'s range", end) for end in given)
    if kind is int and not (low.is_integer() and high.is_integer()):
        raise InputError(f"Each end of {name}'s range must be a whole number, as {name} is one.")
    if low >= high:
        raise InputError(f"{name}'s range must run from low to high, not {low:g} to {high:g}.")
    return low, high


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Ignore warnings in the block, one thread at a time.

    Two threads that each set the warning filters aside would put back each other's.
    """
    with compiler_undisturbed(), warnings.catch_warnings(action="ignore"):
        yield


def _optimiser(axes: list[_Axis], seed: int) -> Any:
    try:
        with _quietly():
            import cma
    except ImportError:
        raise InputError("tune needs cma. In mtsim's folder, run: pip install '.[tune]'") from None
    rng = np.random.default_rng(seed)
    ends = [[(end - axis.start) / axis.step for end in axis.bounds] for axis in axes]
    if len(axes) == 1:
        ends.append([-math.inf, math.inf])  # CMA-ES needs two dimensions
    options = {"verbose": -9, "seed": math.nan, "randn": lambda *shape: rng.normal(size=shape)}
    return cma.CMAEvolutionStrategy(
        [0] * len(ends), 1, options | {"bounds": np.transpose(ends).tolist()}
    )


class _Search:
    """The search for better parameters.

    Each generation's candidates share deals, and no deal is ever used twice.
    """

    def __init__(self, table: MatchConfig, axes: list[_Axis], budget: int) -> None:
        self._table, self._axes = table, axes
        self._optimiser = _optimiser(axes, table.seed)
        wanted = _GENERATIONS_A_PARAMETER * len(axes)
        self._generations = min(max(wanted, _FEWEST_GENERATIONS), _MOST_GENERATIONS)
        candidates = self._generations * self._optimiser.popsize
        self._deals = int(budget * (1 - _SHARE_FOR_THE_CHECK) / candidates)
        if not self._deals:
            fewest = math.ceil(candidates / (1 - _SHARE_FOR_THE_CHECK))
            raise InputError(f"Tuning these parameters needs --games {fewest} at the very least.")
        self.check_games = (budget - self._deals * candidates) // 2
        self.total_games = self._deals * candidates + 2 * self.check_games
        self.best = table.entrants[0]
        self._next_game = 0
        self._points = self._optimiser.ask()
        #: A resumed job plays a few of their games again, to see that no plugin has changed.
        self.first_lineups = self._lineups(map(self._at, self._points))

    def run(self, job: StudyJob, advance: Callable[[int], None]) -> None:
        """Run the search.

        A generation that the job has kept is told to the optimiser again, and not played.
        """
        losses = job.progress.totals or []
        for generation in range(self._generations):
            points = self._optimiser.ask() if generation else self._points
            if generation < len(losses):
                self._next_game += self._deals
                advance(self._deals * len(points))
            else:
                results = self.play(list(map(self._at, points)), self._deals, job, advance)
                # The margin in points ranks candidates with far less noise than wins do.
                losses = [*losses, (-results[:, :, MARGIN].sum(axis=1)).tolist()]
                job.keep(losses, 0)
            with _quietly():
                self._optimiser.tell(points, losses[generation])
            # The centre of the search, and not its luckiest sample.
            self.best = self._at(self._optimiser.result.xfavorite)

    def play(
        self, candidates: list[Entrant], games: int, job: StudyJob, advance: Callable[[int], None]
    ) -> NDArray[np.float64]:
        lineups = self._lineups(candidates)
        deals = Chunk(self._next_game, self._next_game + games)
        self._next_game = deals.stop
        results = {}
        if deals.start:
            pieces = job.pool.play(Scoring(lineups), [deals])
        else:
            pieces = job.play(Scoring, deals, range(len(lineups)))
        with contextlib.closing(pieces):
            for chunk, result in pieces:
                results[chunk] = result
                advance(chunk.games * len(lineups))
        whole = np.concatenate([results[chunk] for chunk in sorted(results)], axis=1)
        return whole[:, ~np.isnan(whole[0, :, WIN])]

    def _lineups(self, candidates: Iterable[Entrant]) -> list[MatchConfig]:
        field = self._table.entrants[1:]
        return [lineup_with(self._table, each, field) for each in candidates]

    def _at(self, point: Sequence[float]) -> Entrant:
        values = {
            axis.name: axis.value(steps) for axis, steps in zip(self._axes, point, strict=False)
        }
        return self._table.entrants[0].with_parameters(values)


def _result(
    start: Entrant, best: Entrant, before: NDArray[np.float64], after: NDArray[np.float64]
) -> pd.DataFrame:
    changes = after[:, WIN] - before[:, WIN]
    # One imagined gain and one loss (Bonett and Price), so that ties do not pass for certainty.
    gain = mean_interval(np.append(changes, [1, -1]))._replace(value=mean_interval(changes).value)
    points = mean_interval(after[:, SCORE] - before[:, SCORE])
    if gain.high < 0 or points.low > 0:
        verdict = "worse"
    else:
        verdict = "better" if gain.low > 0 else "undecided"
    row = {"start": start.unlabelled, "tuned": best.unlabelled, "games": len(before)}
    row |= gain.fields("difference", "") | points.fields("score_difference", "score_")
    margin = mean_interval(after[:, MARGIN] - before[:, MARGIN])
    return pd.DataFrame(
        [row | {"verdict": verdict} | margin.fields("margin_difference", "margin_")]
    )


def _verdict(row: Row) -> str:
    if row["verdict"] == "worse":
        return "The tuned values are worse, so the line above keeps the starting ones."
    if row["verdict"] == "better":
        return "The tuned values are better."
    if row["score_high"] is not None and row["score_high"] < 0:
        return "That shows a better score, but not more wins. A larger --games may find them."
    return "That does not show a gain. A larger --games may find one."


def ranges(texts: list[str]) -> dict[str, tuple[str, str] | None]:
    ranges: dict[str, tuple[str, str] | None] = {}
    for text in texts:
        name, equals, span = text.partition("=")
        low, colon, high = span.partition(":")
        if equals and not colon:
            raise InputError(f"Cannot read --vary {text}. Give a range as in --vary {name}=0:20.")
        ranges[name.strip()] = (low, high) if equals else None
    return ranges


def print_tune(result: pd.DataFrame, output: opt.Format) -> None:
    if print_data(result, output):
        return
    [row] = rows_of(result)
    wins = interval(row["difference"], row["low"], row["high"], "+.1%")
    points = interval(row["score_difference"], row["score_low"], row["score_high"], "+.1f")
    margin = interval(row["margin_difference"], row["margin_low"], row["margin_high"], "+.2f")
    say(printable(command_line([row["start" if row["verdict"] == "worse" else "tuned"]])))
    measured = (
        f"On {row['games']:,} fresh pairs of games, tuning changed the win rate by {wins}, the "
        f"margin by {margin} points a round and the score by {points} points a game, with 95% "
        "intervals. A high margin and a low score are good."
    )
    print_notes([f"{measured} {_verdict(row)}"])
