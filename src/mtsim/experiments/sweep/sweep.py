"""`mtsim.sweep`: how one rule, the rule set, the player count or a parameter changes the game."""

import itertools
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from mtsim.analysis.sweep_rows import SweepTable
from mtsim.analysis.words.tuning import tuning_note
from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, read_games, read_seed
from mtsim.base.messages import as_text, counted
from mtsim.base.terminal import notify
from mtsim.experiments.sweep.settings import PLAYERS, RULES, Base, Setting, read_setting, words_of
from mtsim.rules.files import RulesLike, Switches, rule_options
from mtsim.rules.switches import Value
from mtsim.store.forks import check_not_forked
from mtsim.store.layout import MANIFEST, choose_folder
from mtsim.store.manifest import Manifest, read_manifest
from mtsim.store.reader import StoredRun
from mtsim.store.survey import survey
from mtsim.strategy.loading.entrants import resolve_all
from mtsim.tournament.keeping import LongJob
from mtsim.tournament.match.setup import Setup, Strategies
from mtsim.tournament.running import new_manifest
from mtsim.tournament.space import check_space, estimated_bytes
from mtsim.tournament.workers.pool import Pool

_LONGEST_NAME = 60
#: A long table is slow to make, so past this many values it is stored only once in as many.
_MANY_VALUES = 50


def sweep(
    setting: Setting,
    strategies: Strategies,
    games: int | float | str = DEFAULT_GAMES,
    players: int | None = None,
    seed: int | None = None,
    *,
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    log: str = "rounds",
    out: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Play `games` games at each value, with one seed. A row for each value and strategy.

    `setting` is `"count.wild=0,2,4"`, `"points.twist=0:80:20"` or `{"count.wild": [0, 2, 4]}`. Its
    key is a rule, `rules`, `players` or `LABEL.PARAMETER`. The other arguments are those of
    `mtsim.run`, but `log` is "rounds" by default. The table is stored in the folder named by its
    `attrs["path"]`, beside each value's games, which the `run` column names.
    """
    count, pool = read_games(games), Pool(jobs, scheduler, timeout)
    check_not_forked()  # now, and not after the first value's games
    base = Base.of(setting, resolve_all(strategies), players, read_seed(seed), rules, set)
    key, setups = read_setting(setting, base)
    values, held = [as_text(value) for value in setups], base.held(key)
    options: dict[str, Any] = {"key": key, "values": values, "held": held, "log": log}
    if base.names_rounds and key == "max_pip":
        options["names_rounds"] = True
        if len({each.rules.rounds for each in setups.values()}) == 1:
            held.setdefault("rounds", str(next(iter(setups.values())).rules.rounds))
    if key == RULES:  # so that it can go on without the files
        options["rule_sets"] = [setup.rules.to_dict() for setup in setups.values()]
    table = Setup(tuple(base.entrants), base.rules, next(iter(setups.values())).players, base.seed)
    arguments = [f"{key}={','.join(values)}", *(entrant.spec for entrant in base.entrants)]
    flags = ["--seed", base.seed, "--log", log, *_table_flags(key, table, held)]
    job = LongJob.new(
        "sweep", table, count, pool, out, options=options, arguments=arguments, flags=flags
    )
    return _play(job, setups, choose_folder(out, "sweep-"))


def resume_sweep(job: LongJob) -> pd.DataFrame:
    assert job.folder
    table, options = job.table, job.plan.options
    given = options.get("held"), options.get("names_rounds", False)
    base = Base(table.entrants, table.players, table.seed, table.rules, *given)
    values, rule_sets = options["values"], options.get("rule_sets")
    _, setups = read_setting({options["key"]: rule_sets or values}, base)
    named = dict(zip(values, setups.values(), strict=True)) if rule_sets else setups
    return _play(job, named, job.folder)


def _table_flags(key: str, table: Setup, held: Mapping[str, str]) -> list[object]:
    options = [] if key == RULES else rule_options(table.rules)
    # A word's value from a rules file gives way to the sweep's. As a --set it would be held.
    pairs = [
        (flag, text)
        for flag, text in zip(options[::2], options[1::2], strict=True)
        if text.partition("=")[0] not in words_of(key)
    ]
    pairs += [("--set", f"{name}={value}") for name, value in held.items()]
    players = [] if key == PLAYERS else ["--players", table.players]
    return [*players, *itertools.chain.from_iterable(pairs)]


def _play(job: LongJob, setups: dict[Value, Setup], place: Path) -> pd.DataFrame:
    """`place` is where its folder is, or is likely to be."""
    games, options = job.plan.games, job.plan.options
    key, log = options["key"], options["log"]
    names = [_run_name(number, key, value) for number, value in enumerate(setups)]
    manifests = [new_manifest(setup, games, log) for setup in setups.values()]
    check_space(place, sum(map(_bytes_to_come, manifests, (place / name for name in names))), log)
    table, is_plain = SweepTable(key), _fit_one_column(setups)
    study = {
        "rules": manifests[0].rules,
        "values": options["values"],
        "held": options.get("held", {}),
    }
    with job.underway(*setups.values()):
        notify(
            f"Playing {counted(games, 'game')} at each of {counted(len(setups), 'value')} with "
            f"seed {job.plan.seed}."
        )
        if caution := tuning_note(manifests):
            notify(caution)
        for number, (value, setup) in enumerate(setups.items(), start=1):
            title = f"{key}={as_text(value)}"
            try:
                folder = job.run(names[number - 1], setup, log, title)
            except BaseException:
                notify(f"The sweep stopped at {title}.")
                raise
            table.add(value if is_plain else as_text(value), StoredRun(folder))
            if number < len(setups) and (number < _MANY_VALUES or number % _MANY_VALUES == 0):
                job.store(table.frame(), **study)
        return job.finish(table.frame(), **study)


def _bytes_to_come(manifest: Manifest, folder: Path) -> float:
    stored = survey(folder, read_manifest(folder)).chunks if (folder / MANIFEST).exists() else []
    return estimated_bytes(manifest, manifest.games - sum(chunk.games for chunk in stored))


def _run_name(number: int, key: str, value: Value) -> str:
    words = re.sub(r"[^\w.]+", "-", f"{key}-{as_text(value)}", flags=re.ASCII)
    return f"{number + 1}-{words[-_LONGEST_NAME:]}".rstrip(".-")


def _fit_one_column(setups: dict[Value, Setup]) -> bool:
    """A stored column has one type, so `hand_size=7,by_players` must be all text."""
    return all(isinstance(value, int | float) for value in setups)
