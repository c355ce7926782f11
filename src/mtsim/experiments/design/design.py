"""`mtsim design`: a search for rules that meet conditions, with finalists measured afresh."""

import dataclasses
import functools
import itertools
import math
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from mtsim._jit.kernels import scramble
from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError
from mtsim._util.files import write_whole
from mtsim._util.limits import DEFAULT_DESIGN_GAMES, DEFAULT_TIMEOUT, read_games, read_seed
from mtsim._util.messages import as_text, command_line, counted
from mtsim._util.terminal import notify, progress
from mtsim.analysis.scorecard import MEASURES, Scorecard, scorecard
from mtsim.analysis.stats.intervals import Estimate
from mtsim.cli.options import Format
from mtsim.cli.output import Row, print_data, print_notes, print_table, rows_of, with_interval
from mtsim.experiments.design.goals import CAUTIOUS, PLAIN, Goal, read_goal, verdict
from mtsim.experiments.design.search import FINALISTS, FIRST_GAMES, Candidate, Search
from mtsim.experiments.report.study_subject import PRINTED_RUN
from mtsim.experiments.sweep.settings import Base, Setting, read_values
from mtsim.game.config import MatchConfig, Strategies, default_players, seat
from mtsim.plugins.entrants import resolve_all
from mtsim.rules.files import RulesLike, Switches, keys_of, to_toml
from mtsim.rules.ruleset import Rules
from mtsim.rules.switches import Value, find_switch
from mtsim.runner.pool import Pool
from mtsim.runner.studies import StudyJob, table_flags
from mtsim.store.layout import TABLES
from mtsim.store.reader import StoredRun

RULES_FILE, _SEARCH = "rules.toml", "search"
_SHARE_FOR_FINALS, _MOST_FINAL_GAMES = 0.3, 10_000
#: The finalists and the printed game.
_FINAL_RUNS = FINALISTS + 1
_FEWEST_GAMES = 10 * FIRST_GAMES
_NEW = "New edition"


@shared_parameters
def design(
    strategies: Strategies,
    games: int | float | str = DEFAULT_DESIGN_GAMES,
    players: int | None = None,
    seed: int | None = None,
    *,
    vary: Setting | Sequence[Setting],
    want: str | Iterable[str] = (),
    most: str | None = None,
    least: str | None = None,
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    out: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Search for rules that meet conditions on the measures of `balance`.

    Parameters
    ----------
    {strategies}
    games : int or str
        The whole budget.
    {players, seed}
    vary : str, dict or list of them
        Rules and their values, as in `sweep`: "rounds=3:6:1" or {"rounds": [3, 4]}.
    want : str or list of str
        Conditions, such as "minutes<=45" or "skill>=20%".
    most, least : str, optional
        A measure by which to choose among rules that meet them.
    {jobs, rules, set, out, timeout, scheduler}

    Returns
    -------
    DataFrame
        A row for each finalist, best first, measured on fresh games. `attrs["path"]` is the
        folder, whose rules.toml has the first.

    Examples
    --------
    >>> found = mtsim.design("greedy", 600, seed=1, vary="rounds=2,9", want="minutes<=45", jobs=1)
    >>> int(found.rounds[0]), bool(found.meets[0])
    (2, True)
    """
    budget, pool, goal = (
        read_games(games),
        Pool(jobs, scheduler, timeout),
        read_goal(want, most, least),
    )
    if budget < _FEWEST_GAMES:
        raise InputError(f"A design needs --games {_FEWEST_GAMES} at the very least.")
    base = Base.of(resolve_all(strategies), players, read_seed(seed), rules, set)
    axes = _read_axes(vary, base)
    has_partners = base.rules.partners or True in axes.get("partners", ())
    seats = default_players(len(base.entrants), has_partners) if players is None else players
    table = seat(base.entrants, seats, base.rules.changed({"hand_size": 1}), base.seed)
    table = dataclasses.replace(table, rules=base.rules)  # whose hand_size may be one that varies
    if "skill" in goal.measures and len({*table.labels}) == 1:
        raise InputError("skill needs two strategies that differ, such as expert and greedy.")
    texts = {key: list(map(as_text, values)) for key, values in axes.items()}
    wishes = [("--vary", f"{key}={','.join(values)}") for key, values in texts.items()]
    wishes += [("--want", str(each)) for each in goal.conditions]
    wishes += [("--most" if most else "--least", goal.preferred)] * bool(goal.preferred)
    options: dict[str, Any] = {"vary": list(texts.items()), "want": list(map(str, goal.conditions))}
    options |= {"most": most, "least": least, "budget": budget}
    options["keeps_rounds"] = base.names_rounds or "rounds" in keys_of(set)
    flags = [*itertools.chain(*wishes), *table_flags(table)]
    arguments = [each.spec for each in base.entrants]
    return play_design(
        StudyJob.new(
            "design", table, budget, pool, out, options=options, arguments=arguments, flags=flags
        )
    )


def _read_axes(vary: Setting | Sequence[Setting], base: Base) -> dict[str, list[Value]]:
    settings = [vary] if isinstance(vary, str | Mapping) else vary
    axes: dict[str, list[Value]] = {}
    for setting in settings:
        for one in [setting] if isinstance(setting, str) else [dict([n]) for n in setting.items()]:
            key, values = read_values(one, base)
            if axes.setdefault(key, values) is not values:
                raise InputError(f"--vary has {key} twice. Give all of its values together.")
    if not axes:
        raise InputError("Say what may change, as in --vary rounds=3:6:1.")
    return axes


class _Designer:
    """Plays and measures candidates. Each has a run, so that more games go on from its last."""

    def __init__(self, job: StudyJob, goal: Goal, advance: Callable[[int], None]) -> None:
        self._job, self._goal, self._advance = job, goal, advance
        rules = job.config.rules
        self.axes = {
            key: list(map(find_switch(key, rules.words).read, texts))
            for key, texts in job.plan.options["vary"]
        }
        self._log = max((MEASURES[name].log for name in goal.measures), key=TABLES.index)
        self._cards: dict[str, Any] = dict(job.progress.totals or {})
        self._played: dict[Candidate, int] = {}
        #: Why the last rules that could not be played were refused.
        self.refusal = ""

    def switches(self, candidate: Candidate) -> dict[str, Value]:
        return {
            key: values[n] for (key, values), n in zip(self.axes.items(), candidate, strict=True)
        }

    def config(self, candidate: Candidate) -> MatchConfig:
        table = self._job.config
        kept = {"rounds": table.rules.rounds} if self._job.plan.options["keeps_rounds"] else {}
        rules = table.rules.changed(kept | self.switches(candidate))
        return seat(table.entrants, table.players, rules, table.seed)

    def measure(self, candidate: Candidate, games: int) -> Scorecard | None:
        try:
            config = self.config(candidate)
        except InputError as error:
            self.refusal = str(error)
            return None
        name = "-".join(map(str, candidate))
        if (key := f"{name} {games}") not in self._cards:
            folder = self._job.run(f"{_SEARCH}/{name}", config, self._log, "", games)
            card = scorecard(StoredRun(folder), self._goal.measures)
            self._cards = self._cards | {key: card}
            self._job.keep(self._cards, 0)
        self._advance(games - self._played.get(candidate, 0))
        self._played[candidate] = games
        return {measure: Estimate(*each) for measure, each in self._cards[key].items()}

    def final_run(self, name: str, config: MatchConfig, games: int) -> StoredRun:
        """Games on deals that the search never saw, with the whole log."""
        fresh = dataclasses.replace(config, seed=scramble(config.seed, 1))
        stored = StoredRun(self._job.run(name, fresh, TABLES[-1], "", games))
        self._advance(games)
        return stored


def play_design(job: StudyJob) -> pd.DataFrame:
    options, budget, table = job.plan.options, job.plan.games, job.config
    if budget != options["budget"]:
        raise InputError(
            "A design shares out its whole budget at the start, so --games cannot change it. "
            "Resume without --games, or design again with more."
        )
    goal = read_goal(options["want"], options["most"], options["least"])
    each = min(int(budget * _SHARE_FOR_FINALS / _FINAL_RUNS), _MOST_FINAL_GAMES)
    with job.running(table), progress("Designing", budget) as advance:
        designer = _Designer(job, goal, advance)
        size = math.prod(map(len, designer.axes.values()))
        notify(f"Searching {counted(size, 'rule set')} in {budget:,} games with seed {table.seed}.")
        search = Search(list(designer.axes.values()), goal, designer.measure)
        finalists = search.finalists(budget - each * _FINAL_RUNS, table.seed)
        if not finalists:
            raise InputError(f"None of those rule sets can be played. {designer.refusal}")
        runs = [
            designer.final_run(f"runs/finalist-{number}", designer.config(candidate), each)
            for number, candidate in enumerate(finalists, start=1)
        ]
        designer.final_run(PRINTED_RUN, dataclasses.replace(table, rules=Rules()), each)
        results = _results(goal, search, [*map(designer.switches, finalists)], runs)
        assert job.path
        best = next(run for run in runs if f"runs/{run.path.name}" == results["run"][0])
        named = best.manifest.rules.changed({"name": results["edition"][0]})
        write_whole(job.path / RULES_FILE, to_toml(named).encode())
        results = job.finish(results, games=each)
    if results.attrs["path"]:
        shutil.rmtree(job.path / _SEARCH, ignore_errors=True)
    return results


def _results(
    goal: Goal, search: Search, switches: list[dict[str, Value]], runs: list[StoredRun]
) -> pd.DataFrame:
    cards = [scorecard(run, goal.measures) for run in runs]
    order = sorted(range(len(runs)), key=lambda place: goal.loss(cards[place], PLAIN))
    tried = [*search.cards.values(), *cards]
    never = [str(each) for each in goal.conditions if not any(each.is_met(c) for c in tried)]
    name, rows = runs[0].manifest.rules.name or _NEW, []
    for rank, place in enumerate(order):
        card = cards[place]
        row: dict[str, Any] = {"edition": f"{name}, option {rank + 1}" if rank else name}
        row |= {k: as_text(v) if isinstance(v, tuple) else v for k, v in switches[place].items()}
        for measure, estimate in card.items():
            # A varied `minutes` is the clock, and the measure of that name is what games take.
            row |= {f"set_{measure}": row.pop(measure)} if measure in row else {}
            row |= estimate.fields(measure)
        missed = " ".join(map(str, goal.missed(card)))
        row |= {"meets": not missed, "surely": not goal.missed(card, CAUTIOUS), "missed": missed}
        row |= {"never_met": " ".join(never), "tried": len(search.cards)}
        rows.append(row | {"games": runs[place].game_count, "run": f"runs/{runs[place].path.name}"})
    mixed = [key for key in rows[0] if len({isinstance(row[key], str) for row in rows}) > 1]
    return pd.DataFrame(row | {key: as_text(row[key]) for key in mixed} for row in rows)


def print_design(results: pd.DataFrame, output: Format) -> None:
    best, folder = rows_of(results)[0], results.attrs["path"]
    if print_data(results, output):
        notify(verdict(best))
        return
    measures = [name for name in MEASURES if f"{name}_low" in results]
    varied = list(itertools.takewhile(lambda key: key not in measures, results.columns[1:]))
    cells: dict[str, Callable[[Row], object]] = {
        **{key: functools.partial(_as_typed, key) for key in varied},
        **{name: with_interval(name, MEASURES[name].form) for name in measures},
        "meets": lambda row: "yes" if row["meets"] else "no",
    }
    finalists = {f"Finalist {n}": row for n, row in enumerate(rows_of(results), start=1)}
    lines = [
        {"": name} | {h: cell(row) for h, row in finalists.items()} for name, cell in cells.items()
    ]
    print_table(lines, {heading: itemgetter(heading) for heading in ("", *finalists)})
    key = " ".join(f"{name}: {MEASURES[name].meaning}." for name in measures)
    notes = [
        verdict(best),
        f"Each had {best['games']:,} fresh games, and brackets hold 95% intervals. {key}",
    ]
    if folder:
        page = command_line(["mtsim", "report", folder])
        notes.append(f"The first is in {Path(folder, RULES_FILE)}. For a page to send: {page}")
    print_notes(notes)


def _as_typed(key: str, row: Row) -> str:
    return as_text(row[key])
