"""`mtsim sweep`."""

from __future__ import annotations

from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtsim
from mtsim.base.errors import RunError
from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, POOLED
from mtsim.base.messages import as_text, command_line
from mtsim.cli import options as opt
from mtsim.cli.output import (
    Columns,
    paragraph,
    print_data,
    print_notes,
    print_table,
    rows_of,
    with_interval,
)
from mtsim.cli.streams import say
from mtsim.cli.word_tables import change_cell, print_by_setting

if TYPE_CHECKING:
    import pandas as pd


_STRATEGY: Columns = {"Strategy": itemgetter("strategy")}
_WIN_RATES: Columns = {
    "Win rate": with_interval("win_rate", ".1%", ""),
    "Win rate change": change_cell("win_rate", "+.1%"),
}
_SCORES: Columns = {
    "Mean score": with_interval("mean_score", ".1f", "score_"),
    "Score change": change_cell("score", "+.1f"),
}
_ROUND_SCORES: Columns = {
    "Points a round": with_interval("round_score", ".1f"),
    "Change a round": change_cell("round_score", "+.1f"),
}
_LENGTH: Columns = {
    "Minutes a game": with_interval("minutes", ",.1f"),
    "Minutes change": change_cell("minutes", "+,.1f"),
    "Turns a game": with_interval("turns", ",.1f"),
    "Turns change": change_cell("turns", "+,.1f"),
    "Blocked rounds": with_interval("blocked", ".1%"),
    "Blocked change": change_cell("blocked", "+.1%"),
}
_SKILL: Columns = {
    "Skill": with_interval("skill", ".1%"),
    "Skill change": change_cell("skill", "+.1%"),
}
_LUCK: Columns = {
    "Luck": with_interval("luck", ",.1f"),
    "Luck change": change_cell("luck", "+,.1f"),
}
_RIVALS_KEY = (
    "Win rates are per seat, and a low score is good. Skill is the share of the variance in a "
    "game's margin that who is playing explains. Luck is the standard deviation of the rest, in "
    "points."
)
_FINDINGS_KEY = (
    "These sentences allow for all the comparisons together, so they can be more cautious than one "
    "interval alone."
)
_ALONE_KEY = (
    "Luck is the standard deviation of a game's margin, in points. Win rates and skill need two "
    "strategies that differ."
)


def sweep(
    setting: Annotated[
        str,
        typer.Argument(
            metavar="KEY=V1,V2,...",
            help="A rule, rules, players or LABEL.PARAMETER, with its values or FROM:TO:STEP.",
        ),
    ],
    strategies: opt.StrategyNames,
    games: opt.Games = str(DEFAULT_GAMES),
    log: opt.LogLevel = "rounds",
    out: opt.OutFolder = None,
    players: opt.Players = None,
    seed: opt.Seed = None,
    jobs: opt.Jobs = None,
    rules: opt.RulesName = "deluxe",
    set_: opt.Set = None,
    timeout: opt.Timeout = DEFAULT_TIMEOUT,
    scheduler: opt.Scheduler = None,
    output: opt.Output = opt.Format.TABLE,
) -> None:
    """Vary a rule, the player count or a parameter; show the effect."""
    opt.split_setting(setting, "mtsim sweep count.wild=0,2,4 greedy")  # a strategy put first
    shared = opt.playing(jobs, rules, set_, timeout, scheduler)
    results = mtsim.sweep(setting, strategies, games, players, seed, log=log, out=out, **shared)
    print_sweep(results, output)


def print_sweep(results: pd.DataFrame, output: opt.Format) -> None:
    if not print_data(results, output):
        _print_tables(results)
    if results.attrs["path"] is None:
        raise RunError("The table was printed, but could not be stored. Keep it from there.")
    if output == opt.Format.TABLE:
        _print_findings(Path(results.attrs["path"]))


def _print_tables(results: pd.DataFrame) -> None:
    from mtsim.analysis.sweep_rows import rounds_differ

    first, each_value = rows_of(results)[0], results.drop_duplicates("run")
    value: Columns = {first["key"]: lambda row: as_text(row["value"])}
    has_rivals = results["strategy"].nunique() > 1
    of_strategies = {**_STRATEGY, **(_WIN_RATES if has_rivals else {}), **_SCORES}
    if "round_score" in results and rounds_differ(results):
        of_strategies |= _ROUND_SCORES
    print_table(results, {**value, **of_strategies}, left=(0, 1))
    if first["turns"] is not None:
        say()
        print_table(each_value, {**value, **_LENGTH})
    say()
    print_table(each_value, {**value, **(_SKILL if has_rivals else {}), **_LUCK})
    print_notes(
        [
            f"Changes are from {first['key']}={as_text(first['value'])}, paired game by game. "
            f"Brackets hold 95% intervals. {_RIVALS_KEY if has_rivals else _ALONE_KEY}"
        ]
    )


def _print_findings(folder: Path) -> None:
    from mtsim.analysis.words.tuning import tuning_note
    from mtsim.report.pages.claims import unnamed
    from mtsim.report.studies.study_subject import StudySubject
    from mtsim.report.studies.sweep_findings import sweep_findings
    from mtsim.report.studies.sweep_movements import Movements
    from mtsim.store.studies import load_study

    study = StudySubject(load_study(folder), folder)
    notes = [_FINDINGS_KEY, f"For a page with figures: {command_line(['mtsim', 'report', folder])}"]
    if pooled := [row for row in rows_of(study.word_rows) if row["strategy"] == POOLED]:
        print_by_setting(study.swept_key, pooled)
        notes.append(f"For each strategy's words: {command_line(['mtsim', 'words', folder])}")
    print_notes([Movements(study).lead] if len(study.runs) > 1 else [])
    for topic, sentences in sweep_findings(study):
        say(f"\n{paragraph(topic)}")
        say("\n".join(paragraph(unnamed(sentence), "  ") for sentence in sentences))
    caution = tuning_note([run.manifest for run in study.runs.values()])
    print_notes([caution, *notes] if caution else notes)
