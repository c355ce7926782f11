"""`mtsim sweep`: how one rule, the rule set, the player count or a parameter changes the game."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import RunError
from mtsim._util.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, POOLED, read_games, read_seed
from mtsim._util.messages import as_text, command_line, counted
from mtsim._util.terminal import notify
from mtsim.analysis.words.notes import tuning_note
from mtsim.cli import options as opt
from mtsim.cli.output import (
    Columns,
    paragraph,
    print_data,
    print_notes,
    print_table,
    rows_of,
    say,
    with_interval,
)
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.sweep.findings import Movements, sweep_findings
from mtsim.experiments.sweep.settings import (
    KEYS_OF_ROUNDS,
    PLAYERS,
    RULES,
    Base,
    Setting,
    read_crossed,
    read_setting,
    words_of,
)
from mtsim.experiments.sweep.table import JOINT, SweepTable, by_setting, column_of, rounds_differ
from mtsim.experiments.words.tables import change_cell, print_by_setting
from mtsim.game.config import MatchConfig, Strategies
from mtsim.plugins.entrants import resolve_all
from mtsim.report.claims import unnamed
from mtsim.rules.files import RulesLike, Switches, rule_options
from mtsim.rules.switches import Value
from mtsim.runner.pool import Pool
from mtsim.runner.runs import check_space, estimated_bytes, new_manifest
from mtsim.runner.studies import StudyJob
from mtsim.store.forks import check_not_forked
from mtsim.store.layout import MANIFEST, choose_folder
from mtsim.store.manifest import Manifest, read_manifest
from mtsim.store.reader import StoredRun
from mtsim.store.studies import load_study
from mtsim.store.survey import survey

_LONGEST_NAME = 60
#: A long table is slow to make, so past this many values it is stored only once in as many.
_MANY_VALUES = 50


@shared_parameters
def sweep(
    setting: Setting,
    strategies: Strategies,
    games: int | float | str = DEFAULT_GAMES,
    players: int | None = None,
    seed: int | None = None,
    *,
    and_: Setting | Sequence[Setting] = (),
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    log: str = "rounds",
    out: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Play the same deals at each value of a rule, a table size or a parameter.

    Parameters
    ----------
    setting : str or dict
        Such as "count.wild=0,2,4", "points.twist=0:80:20" or {"count.wild": [0, 2, 4]}. The key
        is a rule, `rules`, `players` or `LABEL.PARAMETER`.
    {strategies}
    games : int or str
        How many games to play at each value.
    {players, seed}
    and_ : str, dict or list of them
        Further settings. Every combination is played, and each key has a column.
    {jobs, rules, set, log, out, timeout, scheduler}

    Returns
    -------
    DataFrame
        A row for each value and strategy. `attrs["path"]` is its folder, in which the `run`
        column names each value's games.

    Examples
    --------
    >>> list(mtsim.sweep("count.wild=0,4", "greedy", 20, seed=1).value)
    [0, 4]
    """
    count, pool = read_games(games), Pool(jobs, scheduler, timeout)
    check_not_forked()  # now, and not after the first value's games
    base = Base.of(resolve_all(strategies), players, read_seed(seed), rules, set)
    others = [and_] if isinstance(and_, str | Mapping) else and_
    (key, *more), crossed = read_crossed(setting, others, base)
    configs = read_setting(setting, base)[1]
    values, held = [as_text(value) for value in configs], base.held(key)
    options: dict[str, Any] = {"key": key, "values": values, "held": held, "log": log}
    if more:
        texts = [dict.fromkeys(map(as_text, column)) for column in zip(*crossed, strict=True)]
        options["and"] = [{name: list(each)} for name, each in zip(more, texts[1:], strict=True)]
        held |= {k: v for name in more for k, v in base.held(name).items()}
    if base.names_rounds and key in KEYS_OF_ROUNDS:
        options["names_rounds"] = True
        if len({each.rules.rounds for each in configs.values()}) == 1:
            held.setdefault("rounds", str(next(iter(configs.values())).rules.rounds))
    if key == RULES:  # so that it can go on without the files
        options["rule_sets"] = [config.rules.to_dict() for config in configs.values()]
    table = MatchConfig(
        tuple(base.entrants), base.rules, next(iter(configs.values())).players, base.seed
    )
    arguments = [f"{key}={','.join(values)}", *(entrant.spec for entrant in base.entrants)]
    flags = ["--seed", base.seed, "--log", log, *_table_flags(key, table, held)]
    for further in options.get("and", ()):
        flags += [word for k, v in further.items() for word in ("--and", f"{k}={','.join(v)}")]
    job = StudyJob.new(
        "sweep", table, count, pool, out, options=options, arguments=arguments, flags=flags
    )
    return _play(job, [key, *more], crossed, choose_folder(out, "sweep-"))


def resume_sweep(job: StudyJob) -> pd.DataFrame:
    assert job.path
    table, options = job.config, job.plan.options
    given = options.get("held"), options.get("names_rounds", False)
    base = Base(table.entrants, table.players, table.seed, table.rules, *given)
    values, rule_sets = options["values"], options.get("rule_sets")
    first = {options["key"]: rule_sets or values}
    keys, crossed = read_crossed(first, options.get("and", ()), base)
    if rule_sets:
        names = dict(zip(dict.fromkeys(each[0] for each in crossed), values, strict=True))
        crossed = {(names[each[0]], *each[1:]): config for each, config in crossed.items()}
    return _play(job, keys, crossed, job.path)


def _table_flags(key: str, table: MatchConfig, held: Mapping[str, str]) -> list[object]:
    options = [] if key == RULES else rule_options(table.rules)
    # A word's value from a rules file gives way to the sweep's. As a --set it would be held.
    pairs = [
        (flag, text)
        for flag, text in zip(options[::2], options[1::2], strict=True)
        if text.partition("=")[0] not in words_of(key, table.rules)
    ]
    pairs += [("--set", f"{name}={value}") for name, value in held.items()]
    players = [] if key == PLAYERS else ["--players", table.players]
    return [*players, *itertools.chain.from_iterable(pairs)]


def _play(
    job: StudyJob, keys: list[str], crossed: dict[tuple[Value, ...], MatchConfig], place: Path
) -> pd.DataFrame:
    """Play each value's run. `place` is where the sweep's folder is, or is likely to be."""
    games, options = job.plan.games, job.plan.options
    key, log = JOINT.join(keys), options["log"]
    configs: dict[Value, MatchConfig] = {
        JOINT.join(map(as_text, each)) if keys[1:] else each[0]: config
        for each, config in crossed.items()
    }
    names = [_run_name(number, key, value) for number, value in enumerate(configs)]
    manifests = [new_manifest(config, games, log) for config in configs.values()]
    check_space(place, sum(map(_bytes_to_come, manifests, (place / name for name in names))), log)
    table, is_plain = SweepTable(key), _fit_one_column(configs)
    study = {
        "rules": manifests[0].rules,
        "values": list(map(as_text, configs)),
        "held": options.get("held", {}),
    }
    with job.running(*configs.values()):
        notify(
            f"Playing {counted(games, 'game')} at each of {counted(len(configs), 'value')} with "
            f"seed {job.plan.seed}."
        )
        if caution := tuning_note(manifests):
            notify(caution)
        for number, (value, config) in enumerate(configs.items(), start=1):
            title = f"{key}={as_text(value)}"
            try:
                folder = job.run(names[number - 1], config, log, title)
            except BaseException:
                notify(f"The sweep stopped at {title}.")
                raise
            table.add(value if is_plain else as_text(value), StoredRun(folder))
            if number < len(configs) and (number < _MANY_VALUES or number % _MANY_VALUES == 0):
                job.store(_with_keys(table.frame(), keys, list(crossed)), **study)
        return job.finish(_with_keys(table.frame(), keys, list(crossed)), **study)


def _with_keys(
    results: pd.DataFrame, keys: list[str], combinations: list[tuple[Value, ...]]
) -> pd.DataFrame:
    """Give a crossed sweep a column for each key. `key` and `value` are then those of the first."""
    if not keys[1:]:
        return results
    places = pd.factorize(results["value"])[0]
    columns: dict[str, Any] = {"setting": results["value"]}
    for key, values in zip(keys, zip(*combinations, strict=True), strict=True):
        typed = values if _fit_one_column(values) else list(map(as_text, values))
        columns[column_of(key)] = pd.Series([typed[place] for place in places])
    first = columns[column_of(keys[0])]
    return results.assign(**columns, keys=JOINT.join(keys), key=keys[0], value=first)


def _bytes_to_come(manifest: Manifest, folder: Path) -> float:
    stored = survey(folder, read_manifest(folder)).chunks if (folder / MANIFEST).exists() else []
    return estimated_bytes(manifest, manifest.games - sum(chunk.games for chunk in stored))


def _run_name(number: int, key: str, value: Value) -> str:
    words = re.sub(r"[^\w.]+", "-", f"{key}-{as_text(value)}", flags=re.ASCII)
    return f"{number + 1}-{words[-_LONGEST_NAME:]}".rstrip(".-")


def _fit_one_column(values: Iterable[Value]) -> bool:
    """Whether every value is a number.

    A stored column has one type, so `hand_size=7,by_players` must be all text.
    """
    return all(isinstance(value, int | float) for value in values)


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


def print_sweep(results: pd.DataFrame, output: opt.Format) -> None:
    if not print_data(results, output):
        _print_tables(by_setting(results))
    if results.attrs["path"] is None:
        raise RunError("The table was printed, but could not be stored. Keep it from there.")
    if output == opt.Format.TABLE:
        _print_findings(Path(results.attrs["path"]))


def _print_tables(results: pd.DataFrame) -> None:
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
