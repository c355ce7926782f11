"""A sweep's rows: each run's figures and word values, and their change from the first run's."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl

from mtsim._util.limits import POOLED
from mtsim.analysis.patterns import GAME_LENGTH, minutes_a_turn, whole_rounds
from mtsim.analysis.scorecard import MEASURES, scorecard
from mtsim.analysis.skill import Split, split_of
from mtsim.analysis.stats.crossing import zero_crossing
from mtsim.analysis.stats.intervals import WIN_PARTS, Estimate, estimate_in
from mtsim.analysis.stats.ratios import Changes, Mean, Ratios, Share
from mtsim.analysis.stats.regression import Batched
from mtsim.analysis.teams import par_of
from mtsim.analysis.win_rates import win_rate_rows
from mtsim.analysis.words.values import NOT_IN_SET, WordRow, read_totals, rows_from, source_of
from mtsim.rules.ruleset import is_uneven
from mtsim.store.reader import StoredRun


class WordsBySetting:
    """Word values over a sweep. A change is from the first setting that has the word."""

    def __init__(self, with_habits: bool = False) -> None:
        self._with_habits = with_habits
        self._rows: list[WordRow] = []
        #: By strategy and word; and then by measure, or by setting.
        self._first: dict[tuple[str, str], Mapping[str, Batched]] = {}
        self._curves: dict[tuple[str, str], dict[float, Estimate]] = defaultdict(dict)

    def add(self, setting: object, stored: StoredRun) -> None:
        sample = None if self._with_habits else stored.game_count
        totals = read_totals(stored, stored.has("turns"), sample, batched=True)
        effects = {"value": totals.when_dealt, "drawn": totals.when_drawn}
        slopes = {
            label: {
                name: each.batched(source_of(label, stored.manifest))
                for name, each in effects.items()
            }
            for label in (*stored.manifest.labels, POOLED)
        }
        for row in rows_from(totals, stored.manifest):
            key, place = (
                (row["strategy"], row["word"]),
                list(stored.manifest.rules.words).index(row["word"]),
            )
            now = {name: each[place] for name, each in slopes[row["strategy"]].items()}
            first = now if row["note"] == NOT_IN_SET else self._first.setdefault(key, now)
            for name, each in now.items():
                row |= each.change_from(first[name]).fields(f"{name}_change")
            if isinstance(setting, int | float) and not isinstance(setting, bool):
                self._curves[key][setting] = estimate_in(row, "value", "")
            self._rows.append({"setting": setting, **row})

    def rows(self) -> list[WordRow]:
        """Those of `word_rows` for each setting, with the changes and the word's `break_even`."""
        keys = [(row["strategy"], row["word"]) for row in self._rows]
        zeros = {key: zero_crossing(self._curves[key]).fields("break_even") for key in set(keys)}
        return [row | zeros[key] for row, key in zip(self._rows, keys, strict=True)]


_OF_GAMES = {"win_rate": Share(pl.col("win"), parts=WIN_PARTS), "score": Mean(pl.col("score"))}
_OF_ROUNDS = {"turns": GAME_LENGTH, "blocked": Share(pl.col("blocked"))}
_OF_SEATS = {"round_score": Mean(pl.col("score"))}
#: Length and blocked rounds belong to the whole table, which stands in for a strategy.
_TABLE = ""
_GAMES_AT_ONCE = 50_000
_KEYS_OF_LENGTH = (
    "rounds",
    "max_pip",
    "minutes",
    "seconds_per_turn",
    "rules",
    "engines",
    "target_score",
)
_NO_CHANGE = Estimate(0.0, 0.0, 0.0)

#: The columns that an older sweep's table lacks, other than those of the words.
BALANCE_COLUMNS = tuple(
    f"{name}{change}{end}"
    for name in ("minutes", "skill", "luck", "round_score")
    for change in ("", "_change")
    for end in ("", "_low", "_high")
)

SweepRow = dict[str, Any]
#: The scorecard's measures that have no column with a change.
_OF_THE_CARD = [name for name in MEASURES if name not in ("minutes", "skill", "blocked")]
#: Between the keys of a crossed sweep, and between their values.
JOINT = " & "


def column_of(key: str) -> str:
    """A crossed key's column. The clock's would otherwise be that of the measure `minutes`."""
    return f"set_{key}" if key in MEASURES else key


def by_setting(results: pd.DataFrame) -> pd.DataFrame:
    """A sweep's table with each combination of a crossed one as a value of one key."""
    if "setting" not in results:
        return results
    return results.assign(key=results["keys"], value=results["setting"])


class SweepTable:
    """Takes a sweep's runs in order. All are whole, with one seed and the same number of games."""

    def __init__(self, key: str) -> None:
        self._key, self._words = key, WordsBySetting()
        self._rows: list[SweepRow] = []
        self._later_columns: list[SweepRow] = []
        self._first: tuple[StoredRun, Split] | None = None

    def add(self, value: object, stored: StoredRun) -> None:
        split = split_of(stored)
        first, first_split = self._first = self._first or (stored, split)
        rows, minutes = _strategy_rows(first, stored)
        balance = split.fields() | split.skill.change_from(first_split.skill).fields("skill_change")
        balance |= split.luck.change_from(first_split.luck).fields("luck_change")
        last = {"run": stored.path.name} | minutes | balance
        self._rows += [{"key": self._key, "value": value} | row | last for row in rows]
        card: SweepRow = {}
        for name, estimate in scorecard(stored, _OF_THE_CARD).items():
            card |= estimate.fields(name)
        self._later_columns += [row | card for row in _round_scores(first, stored, rows)]
        if stored.has("rounds"):
            self._words.add(value, stored)

    def frame(self) -> pd.DataFrame:
        """A row for each value and strategy."""
        words: dict[tuple[object, str], SweepRow] = defaultdict(dict)
        has_turns = self._first is not None and self._first[0].has("turns")
        for row in self._words.rows():
            words[row["setting"], row["strategy"]] |= _word_fields(row, has_turns)
        pairs = zip(self._rows, self._later_columns, strict=True)
        return pd.DataFrame(
            row | words[row["value"], row["strategy"]] | more for row, more in pairs
        )


def _word_fields(row: WordRow, has_turns: bool) -> SweepRow:
    fields = estimate_in(row, "value", "").fields(f"{row['word']}_value")
    for name in ("value_change", "break_even", *(("drawn", "drawn_change") if has_turns else ())):
        fields |= estimate_in(row, name).fields(f"{row['word']}_{name}")
    return fields


def rounds_differ(results: pd.DataFrame) -> bool:
    """Whether games have more rounds at one value than at another, so final scores mislead."""
    if results["round_score"].isna().all():
        return results["key"].iloc[0].split(JOINT)[0] in _KEYS_OF_LENGTH
    rounds = (results["mean_score"] / results["round_score"]).dropna()
    return bool(len(rounds)) and not math.isclose(rounds.min(), rounds.max())


def runs_of(folder: Path, results: pd.DataFrame) -> dict[Any, StoredRun]:
    """The run of each value in a sweep's table."""
    each = by_setting(results).drop_duplicates("run")
    pairs = zip(each["value"].tolist(), each["run"], strict=True)
    return {value: StoredRun(folder / name) for value, name in pairs}


def sweep_word_rows(runs: Iterable[tuple[object, StoredRun]], with_habits: bool) -> list[WordRow]:
    words = WordsBySetting(with_habits)
    for value, stored in runs:
        words.add(value, stored)
    return words.rows()


def _strategy_rows(first: StoredRun, stored: StoredRun) -> tuple[list[SweepRow], SweepRow]:
    """A row for each strategy, and the fields of the game's length in minutes."""
    play = Ratios([], **_OF_ROUNDS)
    of_games, of_rounds = Changes(**_OF_GAMES), Changes(**_OF_ROUNDS)
    runs = (first, stored)
    for start in range(0, min(run.game_count for run in runs), _GAMES_AT_ONCE):
        stop = start + _GAMES_AT_ONCE
        of_games.add(*(run.between("games", start, stop) for run in runs))
        if stored.has("rounds"):
            before, after = (_by_round(run.between("rounds", start, stop)) for run in runs)
            play.add(after)
            of_rounds.add(before, after)
    rows = []
    for rates in win_rate_rows(stored):
        changes = {name: of_games.estimate(name, rates["strategy"]) for name in _OF_GAMES}
        changes |= {name: of_rounds.estimate(name, _TABLE) for name in _OF_ROUNDS}
        row = rates | play.fields()
        for name, change in changes.items():
            row |= _if_exact(name, change, first, stored).fields(f"{name}_change")
        rows.append(row)
    pace_before, pace = (minutes_a_turn(run.manifest.rules) for run in runs)
    longer = of_rounds.estimate("turns", _TABLE, pace_before, pace)
    minutes = Estimate(*(pace * each for each in play.estimate("turns"))).fields("minutes")
    return rows, minutes | _if_exact("minutes", longer, first, stored).fields("minutes_change")


def _round_scores(first: StoredRun, stored: StoredRun, rows: list[SweepRow]) -> list[SweepRow]:
    """Each strategy's points a round. Only the rounds table says how many an uneven game had."""
    runs = (first, stored)
    has_uneven = any(is_uneven(run.manifest.rules) for run in runs)
    table = "rounds" if has_uneven else "games"
    before, after = (1 if has_uneven else 1 / run.manifest.rules.rounds for run in runs)
    scores, changes = Ratios(["strategy"], **_OF_SEATS), Changes(**_OF_SEATS)
    for start in range(0, min(run.game_count for run in runs) * stored.has(table), _GAMES_AT_ONCE):
        old, new = (run.between(table, start, start + _GAMES_AT_ONCE) for run in runs)
        scores.add(new)
        changes.add(old, new)
    found = []
    for label in (row["strategy"] for row in rows):
        level = Estimate(*(after * each for each in scores.estimate("round_score", label)))
        change = changes.estimate("round_score", label, before, after)
        change = _if_exact("round_score", change, first, stored)
        found.append(level.fields("round_score") | change.fields("round_score_change"))
    return found


def _by_round(rounds: pl.LazyFrame) -> pl.LazyFrame:
    return whole_rounds(rounds).with_columns(strategy=pl.lit(_TABLE)).collect().lazy()


def _if_exact(name: str, change: Estimate, first: StoredRun, stored: StoredRun) -> Estimate:
    """The change, or its exact value where that is known.

    A run does not differ from itself, and a strategy that plays only itself is at par.
    """
    if stored is first and change.value == 0:
        return _NO_CHANGE
    if name == "win_rate" and len(stored.manifest.labels) == 1:
        before, after = (
            par_of(run.manifest.rules, run.manifest.players) for run in (first, stored)
        )
        return Estimate(*[after - before] * 3)
    return change
