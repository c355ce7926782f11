"""The table of a run's win rates."""

import math
from collections.abc import Callable
from operator import itemgetter

from mtsim._util.messages import in_words
from mtsim.analysis.stats.intervals import estimate_in
from mtsim.analysis.win_rates import win_rate_rows
from mtsim.cli import options as opt
from mtsim.cli.output import Row, print_data, print_notes, print_table, with_interval
from mtsim.experiments.runs import Run
from mtsim.report.claims import against_par
from mtsim.store.manifest import Manifest


def print_win_rates(run: Run, output: opt.Format, by: str | None = None) -> None:
    rates = win_rate_rows(run._stored, by)
    if print_data(rates, output):
        return

    def verdict(row: Row) -> str:
        if not row["games"]:
            return "-"
        if row["low"] == row["high"]:
            return "at"
        return against_par(estimate_in(row, "win_rate", ""), row["par"], len(rates))

    columns: dict[str, Callable[[Row], object]] = {
        "Strategy": itemgetter("strategy"),
        **({"Seat": itemgetter("seat")} if by else {}),
        "Games": lambda row: f"{row['games']:,}",
        "Win rate": with_interval("win_rate", ".1%", ""),
        "Par": verdict,
        "Mean score": with_interval("mean_score", ".1f", "score_"),
    }
    if any(not math.isnan(row["went_out"]) for row in rates):
        columns["Goes out"] = with_interval("went_out", ".1%")
    print_table(rates, columns, left=(0, 1) if by else (0,))
    unit = "Rates are per seat"
    if run.rules.partners:
        unit = f"Teams: {in_words(team_names(run._stored.manifest))}. A seat wins with its team"
    print_notes(
        [
            f"Brackets hold 95% intervals. {unit}, so par is {rates[0]['par']:.1%}. "
            "The verdict allows for the number of rows, and level is within a point of par. "
            "A low score is good."
        ]
    )


def team_names(manifest: Manifest) -> list[str]:
    labels, teams = [entrant.label for entrant in manifest.entrants], manifest.players // 2
    return [f"{labels[team]} + {labels[team + teams]}" for team in range(teams)]
