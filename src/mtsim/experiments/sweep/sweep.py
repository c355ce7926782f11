"""`mtsim.sweep`: how one rule, the player count or a parameter changes the game."""

import dataclasses
import os
import re
from typing import Any

import pandas as pd

from mtsim.analysis.sweep_rows import sweep_rows
from mtsim.base.errors import RunError
from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_TIMEOUT, read_games, read_seed
from mtsim.base.messages import as_text, counted
from mtsim.base.terminal import notify
from mtsim.experiments.sweep.settings import Base, Setting, read_setting
from mtsim.rules.files import RulesLike, Switches, load_rules, rule_options
from mtsim.rules.switches import Value
from mtsim.store.layout import choose_folder, claim_folder
from mtsim.store.manifest import current_versions, strategy_command
from mtsim.store.reader import StoredRun
from mtsim.store.studies import Study, save_study
from mtsim.strategy.loading.entrants import resolve_all
from mtsim.tournament import running
from mtsim.tournament.match.setup import Setup, Strategies
from mtsim.tournament.space import check_space, estimated_bytes
from mtsim.tournament.workers.pool import Pool

_FOLDER_PREFIX = "sweep-"
_LONGEST_NAME = 60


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

    `setting` is `"count.wild=0,2,4"` or `{"count.wild": [0, 2, 4]}`. Its key is a rule, `players`
    or `LABEL.PARAMETER`. The other arguments are those of `mtsim.run`, but `log` is "rounds" by
    default. The table is stored in the folder named by its `attrs["path"]`, beside each value's
    games, which the `run` column names.
    """
    count, pool = read_games(games), Pool(jobs, scheduler, timeout)
    base = Base(resolve_all(strategies), players, read_seed(seed), load_rules(rules, set))
    key, setups = read_setting(setting, base)
    manifests = [running.new_manifest(setup, count, log) for setup in setups.values()]
    needed = sum(estimated_bytes(manifest, count) for manifest in manifests)
    check_space(choose_folder(out, _FOLDER_PREFIX), needed, log)
    rows: list[dict[str, Any]] = []
    first, study = None, _study(key, setups, base, count, log)
    with pool.ready_for(*setups.values()):
        folder = claim_folder(out, _FOLDER_PREFIX)
        notify(
            f"Playing {counted(count, 'game')} at each of {counted(len(setups), 'value')} with "
            f"seed {base.seed} into {folder}."
        )
        for number, (value, setup) in enumerate(setups.items()):
            name, title = _run_name(number, key, value), f"{key}={as_text(value)}"
            try:
                running.start_run(setup, manifests[number], folder / name, pool, title)
                stored = StoredRun(folder / name)
                first = first or stored
                shown = {"key": key, "value": value if _are_alike(setups) else as_text(value)}
                rows += [shown | row | {"run": name} for row in sweep_rows(first, stored)]
                save_study(folder, dataclasses.replace(study, results=pd.DataFrame(rows)))
            except (KeyboardInterrupt, RunError):
                kept = f" {folder} has the results of the values before it." if number else ""
                notify(
                    f"The sweep stopped at {title}.{kept} Resuming finishes only that value's "
                    f"run. For the whole table: {study.command}"
                )
                raise
    results = pd.DataFrame(rows)
    results.attrs["path"] = str(folder)
    return results


def _run_name(number: int, key: str, value: Value) -> str:
    words = re.sub(r"[^\w.]+", "-", f"{key}-{as_text(value)}", flags=re.ASCII)
    return f"{number + 1}-{words[-_LONGEST_NAME:]}".rstrip(".")


def _are_alike(setups: dict[Value, Setup]) -> bool:
    """A stored column has one type, so `hand_size=7,by_players` must be all text."""
    return len({isinstance(value, str) for value in setups}) == 1


def _study(key: str, setups: dict[Value, Setup], base: Base, games: int, log: str) -> Study:
    """With no results yet."""
    first = next(iter(setups.values()))
    specs = [entrant.spec for entrant in base.entrants]
    options = ["--games", games, "--seed", base.seed, "--log", log]
    options += [] if key == "players" else ["--players", first.players]
    options += rule_options(base.rules)
    values = [as_text(value) for value in setups]
    setting = f"{key}={','.join(values)}"
    return Study(
        kind="sweep",
        results=pd.DataFrame(),
        entrants=specs,
        rules=first.rules,
        players=first.players,
        games=games,
        seed=base.seed,
        command=strategy_command("sweep", [setting, *specs], options),
        versions=current_versions(),
        values=values,
    )
