"""Figures about the game itself, whoever plays it."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.ticker import MaxNLocator

from mtsim.analysis.patterns import final_scores, round_endings, within_rounds
from mtsim.analysis.patterns.round_endings import BLOCKED, WENT_OUT
from mtsim.analysis.stats.intervals import estimate_in
from mtsim.base.limits import POOLED
from mtsim.base.messages import interval
from mtsim.report.drawing import marks, palette
from mtsim.report.drawing.canvas import Canvas
from mtsim.report.runs.run_subject import RunSubject
from mtsim.report.runs.section import RunSection

GAME_SECTION = RunSection(by_strategy=False)


def _one_round(run: RunSubject) -> str:
    return "Every game had only one round." if run.table(round_endings.leaders).empty else ""


def _along(canvas: Canvas, table: pd.DataFrame, x: str, estimate: str) -> None:
    places = table[x].astype(int)
    canvas.points(places, table[marks.with_ends(estimate)])
    canvas.ax.set_xlim(places.min() - 0.6, places.max() + 0.6)
    canvas.ax.xaxis.set_major_locator(
        MaxNLocator(round(2 * canvas.width), integer=True, min_n_ticks=1)
    )
    canvas.height = 2.1
    canvas.grid("y")


def _against_par(canvas: Canvas, run: RunSubject) -> None:
    canvas.legend([(canvas.reference(run.par), f"par, {run.par:.1%}")])
    marks.as_percent(canvas, "y")


@GAME_SECTION.chart(
    final_scores.seat_win_rates,
    "games",
    "Win rate by seat",
    "Strategies are seated at random, so any real gap from par is the seat's doing. The "
    "scale does not start at zero.",
)
def draw_seats(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _along(canvas, table, "seat", "win_rate")
    _against_par(canvas, run)
    canvas.label_axes("Seat (clockwise from round 1's first seat)", "Games won (%)")


@GAME_SECTION.chart(
    within_rounds.opener_advantage,
    "turns",
    "What opening a round is worth",
    "The table's mean score less the player's own, so higher is better. The opener is "
    "whoever has the round's first turn.",
)
def draw_opener(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _along(canvas, table, "after_opener", "saved")
    places = range(len(table))
    canvas.ax.set_xticks(places, [f"+{place}" if place else "opener" for place in places])
    canvas.reference(0)
    canvas.label_axes("Place (seats clockwise from the opener)", "Points saved a round")


@GAME_SECTION.chart(
    round_endings.length_histogram,
    "rounds",
    "How long rounds last, and how they end",
    "A round is blocked when the boneyard is empty and nobody can play. The two endings "
    "are stacked.",
)
def draw_round_lengths(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    overall = run.overall_rounds
    keys: list[tuple[Artist, str]] = []
    below = np.zeros(table["turns_from"].nunique())
    names = {
        WENT_OUT: "someone went out",
        BLOCKED: f"blocked: {interval(*estimate_in(overall, 'blocked'), '.1%')}",
    }
    for ending, colour in ((BLOCKED, palette.NEUTRAL), (WENT_OUT, palette.PALE_NEUTRAL)):
        own = table[table["ending"] == ending]
        if len(own):
            tops, edges = below + own["share"].to_numpy(), marks.bin_edges(own, "turns")
            area = canvas.ax.stairs(tops, edges, baseline=below, fill=True, color=colour)
            keys.append((area, names[ending]))
            below = tops
    canvas.ax.axvspan(
        overall["turns_low"], overall["turns_high"], color=palette.INK, alpha=0.15, lw=0
    )
    mean = canvas.reference(overall["turns"], across=True)
    canvas.legend([*keys, (mean, f"mean: {interval(*estimate_in(overall, 'turns'), '.1f')}")])
    canvas.ax.set_ylim(bottom=0)
    canvas.grid("y")
    marks.as_percent(canvas, "y")
    canvas.label_axes("Length of the round (turns)", "Share of rounds (%)")


@GAME_SECTION.chart(
    round_endings.round_summary,
    "rounds",
    "How often each round is blocked",
    "In a blocked round nobody goes out, and everyone scores what they hold.",
)
def draw_blocked_rounds(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    each = table[table["round"] != POOLED]
    _along(canvas, each, "round", "blocked")
    overall = f"all rounds, {run.overall_rounds['blocked']:.1%}"
    canvas.legend([(canvas.reference(run.overall_rounds["blocked"]), overall)])
    canvas.ax.set_ylim(0, min(1.03, each["blocked_high"].max() * 1.15))
    marks.as_percent(canvas, "y")
    canvas.label_axes("Round of the game", "Rounds blocked (%)")


@GAME_SECTION.chart(
    round_endings.leaders,
    "rounds",
    "How often the leader goes on to win",
    "The leader has the lowest total so far, and a shared win counts. Stronger strategies "
    "both lead and win more often, so this mixes skill with the lead itself.",
    _one_round,
)
def draw_leaders(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _along(canvas, table, "round", "wins")
    canvas.ax.plot(table["round"], table["wins"], color=palette.PALE_NEUTRAL)
    canvas.ax.set_ylim(0, 1.03)
    _against_par(canvas, run)
    canvas.label_axes("Rounds played", "Leader wins the game (%)")
