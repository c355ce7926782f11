"""The study that a report is about."""

import dataclasses
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from mtsim._util.errors import InputError
from mtsim._util.messages import counted
from mtsim.analysis.scorecard import Scorecard, scorecard
from mtsim.analysis.words.values import NOT_IN_SET, WordRow
from mtsim.experiments.sweep.table import (
    BALANCE_COLUMNS,
    JOINT,
    SweepTable,
    by_setting,
    runs_of,
    sweep_word_rows,
)
from mtsim.report.claims import MOST_SHOWN, rules_name
from mtsim.rules.ruleset import Rules, words_in
from mtsim.store.manifest import resume_command
from mtsim.store.plans import has_plan, read_plan
from mtsim.store.reader import StoredRun
from mtsim.store.studies import Study, load_study

#: In a design's folder.
PRINTED_RUN = "runs/printed"
_PRINTED_GAME = "Printed game"


def _edition_name(source: str) -> str:
    return _PRINTED_GAME if source == "deluxe" else Path(source).stem


def runs_in(folder: Path) -> dict[Any, StoredRun]:
    """A sweep's runs by value; or a design's by edition, after that of the printed game."""
    study = load_study(folder)
    if study.kind == "sweep":
        return runs_of(folder, study.results)
    if study.kind != "design":
        raise InputError(f"{folder} is from `mtsim {study.kind}`. Give a run, a sweep or a design.")
    places = {_PRINTED_GAME: PRINTED_RUN, **dict(study.results[["edition", "run"]].to_numpy())}
    return {name: StoredRun(folder / place) for name, place in places.items()}


class StudySubject:
    def __init__(self, study: Study, folder: Path) -> None:
        if "setting" in study.results:
            study = dataclasses.replace(study, results=by_setting(study.results))
        self.study, self.folder, self.name = study, folder, folder.resolve().name
        self.words = words_in(study.rules)
        self.labels = list(dict.fromkeys(study.results.get("strategy", ())))
        self.shown = self.labels[:MOST_SHOWN]

    @cached_property
    def results(self) -> pd.DataFrame:
        """The study's table. An older sweep gets the columns that it lacks from its runs."""
        stored = self.study.results
        lacking = [name for name in BALANCE_COLUMNS if name not in stored]
        if not self.swept_key or not lacking:
            return stored
        if not self.runs:
            return stored.reindex(columns=[*stored, *lacking])
        table = SweepTable(self.swept_key)
        for value, run in self.runs.items():
            table.add(value, run)
        return stored.join(table.frame()[lacking])

    @cached_property
    def records(self) -> list[dict[Any, Any]]:
        return self.results.to_dict("records")

    @cached_property
    def settings(self) -> list[Any]:
        """A sweep's values, in the order played."""
        return list(dict.fromkeys(row["value"] for row in self.records))

    @cached_property
    def runs(self) -> dict[Any, StoredRun]:
        """A sweep's, by value. None of them, if any was deleted: the table can stand alone."""
        stored = self.study.results
        is_whole = all((self.folder / name).is_dir() for name in stored["run"])
        if self.study.kind == "design":
            return runs_in(self.folder)
        return runs_of(self.folder, stored) if is_whole else {}

    @cached_property
    def editions(self) -> dict[str, StoredRun]:
        """What a page for a publisher compares, by name. The first is the one to compare with."""
        if self.study.kind == "design":
            return dict(list(self.runs.items())[:2])
        runs = self.runs if self.swept_key == "rules" else {}
        names = [
            run.manifest.rules.name or _edition_name(str(value)) for value, run in runs.items()
        ]
        distinct = names if len({*names}) == len(names) else map(str, runs)
        return dict(zip(distinct, runs.values(), strict=True))

    @cached_property
    def scorecards(self) -> dict[Any, Scorecard]:
        """By edition if it has them, and else by value."""
        return {name: scorecard(run) for name, run in (self.editions or self.runs).items()}

    @cached_property
    def word_rows(self) -> list[WordRow]:
        """A sweep's, for each setting, strategy and word of that setting's set."""
        runs = [(value, run) for value, run in self.runs.items() if run.has("rounds")]
        return [
            row for row in sweep_word_rows(runs, with_habits=False) if row["note"] != NOT_IN_SET
        ]

    @cached_property
    def base_rules(self) -> Rules | None:
        """The rules on which a sweep's values were set, if its folder has them."""
        if self.swept_key.split(JOINT)[0] in ("", "rules") or not has_plan(self.folder):
            return None
        return read_plan(self.folder).rules

    @property
    def swept_key(self) -> str:
        return str(self.study.results["key"].iloc[0]) if self.study.kind == "sweep" else ""

    @property
    def partial_note(self) -> str:
        """A sentence for a sweep that stopped early, and else nothing."""
        if not self.swept_key:
            return ""
        played, planned = self.study.results["value"].nunique(), len(self.study.values)
        if played < planned:
            return f"This sweep is partial: it has {played:,} of {planned:,} values."
        if any(run.manifest.games > self.study.games for run in self.runs.values()):
            return "This sweep is partial: it was being extended, and its figures may disagree."
        return ""

    @property
    def how_to_finish(self) -> str:
        if has_plan(self.folder):
            return f"To finish it: {resume_command(self.folder)}"
        return f"To play it all: {self.study.command}"

    @property
    def held(self) -> list[str]:
        return [f"{name} held at {value}" for name, value in self.study.held.items()]

    def lacks(self, log: str) -> str:
        """A sentence if a sweep's runs did not store this table, and else nothing."""
        if self.study.kind == "design":
            return ""
        if log != "games" and self.results["turns"].isna().all():
            return "This needs --log rounds, and the sweep was stored with --log games."
        if log == "turns" and not all(run.has("turns") for run in self.runs.values()):
            return "This needs --log turns, and the sweep was stored with --log rounds."
        return ""

    def scope(self, log: str = "games") -> str:
        study, key = self.study, self.swept_key
        games = counted(study.games, "game")
        if self.editions:
            return f"{games} of each edition · {study.players} players"
        parts = [f"{games} at each value" if key else games]
        if self.partial_note:
            parts.append("a partial sweep")
        if "players" not in key.split(JOINT):
            parts.append(f"{study.players} players")
        if "rules" not in key.split(JOINT):
            parts += [*self.held, rules_name(study.rules, but=key)]
        return " · ".join(parts)
