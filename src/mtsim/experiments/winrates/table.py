"""The table of a run's win rates."""

import math
from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Any

from mtsim._util.messages import as_text, in_words
from mtsim.analysis.stats.intervals import estimate_in
from mtsim.analysis.win_rates import win_rate_rows
from mtsim.cli import options as opt
from mtsim.cli.output import Row, print_data, print_notes, print_table, with_interval
from mtsim.experiments.runs import Run
from mtsim.report.claims import against_par
from mtsim.store.manifest import Manifest
from mtsim.store.reader import StoredRun


def print_win_rates(run: Run, output: opt.Format, by: str | None = None) -> None:
    print_rates({None: run._stored}, output, by)


def print_rates(runs: Mapping[Any, StoredRun], output: opt.Format, by: str | None) -> None:
    """Print the win rates of a study's runs by setting, or of one run under None."""
    rates = [
        row if setting is None else {"setting": setting, **row}
        for setting, stored in runs.items()
        for row in win_rate_rows(stored, by)
    ]
    if print_data(rates, output):
        return
    manifest = next(iter(runs.values())).manifest
    settings = {} if None in runs else {"Setting": lambda row: as_text(row["setting"])}
    has_rivals = bool(by) or len(manifest.labels) > 1

    def verdict(row: Row) -> str:
        if not row["games"]:
            return "-"
        if row["low"] == row["high"]:
            return "at"
        return against_par(estimate_in(row, "win_rate", ""), row["par"], len(rates))

    columns: dict[str, Callable[[Row], object]] = {
        **settings,
        "Strategy": itemgetter("strategy"),
        **({"Seat": itemgetter("seat")} if by else {}),
        "Games": lambda row: f"{row['games']:,}",
        "Win rate": with_interval("win_rate", ".1%", ""),
        "Par": verdict,
        "Mean score": with_interval("mean_score", ".1f", "score_"),
    }
    if not has_rivals:  # it wins its par, whatever happens
        del columns["Win rate"], columns["Par"]
    if any(not math.isnan(row["went_out"]) for row in rates):
        columns["Goes out"] = with_interval("went_out", ".1%")
    print_table(rates, columns, left=range(1 + bool(by) + len(settings)))
    pars, unit = (
        in_words(dict.fromkeys(f"{row['par']:.1%}" for row in rates), "or"),
        "Rates are per seat",
    )
    if manifest.rules.partners and None in runs:
        unit = f"Teams: {in_words(team_names(manifest))}. A seat wins with its team"
    of_wins = (
        f" {unit}, so par is {pars}: what each wins if all play equally well. The verdict allows "
        "for the number of rows, and level is within a point of par."
    )
    print_notes([f"Brackets hold 95% intervals.{of_wins * has_rivals} A low score is good."])


def team_names(manifest: Manifest) -> list[str]:
    labels, teams = [entrant.label for entrant in manifest.entrants], manifest.players // 2
    return [f"{labels[team]} + {labels[team + teams]}" for team in range(teams)]
