"""Figures about the game itself, whoever plays it."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.ticker import MaxNLocator

from mtsim.analysis.intervals import estimate_in
from mtsim.analysis.patterns.rounds import BLOCKED, WENT_OUT
from mtsim.messages import interval
from mtsim.report import marks, palette
from mtsim.report.canvas import Canvas
from mtsim.report.subjects import RunTables
from mtsim.rules.limits import POOLED


def _along(canvas: Canvas, table: pd.DataFrame, x: str, estimate: str) -> None:
    places = table[x].astype(int)
    canvas.points(places, table[marks.with_ends(estimate)])
    canvas.ax.set_xlim(places.min() - 0.6, places.max() + 0.6)
    canvas.ax.xaxis.set_major_locator(
        MaxNLocator(round(2 * canvas.width), integer=True, min_n_ticks=1)
    )
    canvas.height = 2.1
    canvas.grid("y")


def _against_par(canvas: Canvas, run: RunTables) -> None:
    canvas.legend([(canvas.reference(run.par), f"par, {run.par:.1%}")])
    marks.as_percent(canvas, "y")


def seats(canvas: Canvas, run: RunTables) -> None:
    _along(canvas, run.seats, "seat", "win_rate")
    _against_par(canvas, run)
    canvas.label_axes("Seat (clockwise from round 1's first seat)", "Games won (%)")


def opener(canvas: Canvas, run: RunTables) -> None:
    _along(canvas, run.opener, "after_opener", "saved")
    places = range(len(run.opener))
    canvas.ax.set_xticks(places, [f"+{place}" if place else "opener" for place in places])
    canvas.reference(0)
    canvas.label_axes("Place (seats clockwise from the opener)", "Points saved a round")


def round_lengths(canvas: Canvas, run: RunTables) -> None:
    table, overall = run.round_lengths, run.overall_rounds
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


def blocked_rounds(canvas: Canvas, run: RunTables) -> None:
    each = run.blocked_rounds[run.blocked_rounds["round"] != POOLED]
    _along(canvas, each, "round", "blocked")
    overall = f"all rounds, {run.overall_rounds['blocked']:.1%}"
    canvas.legend([(canvas.reference(run.overall_rounds["blocked"]), overall)])
    canvas.ax.set_ylim(0, min(1.03, each["blocked_high"].max() * 1.15))
    marks.as_percent(canvas, "y")
    canvas.label_axes("Round of the game", "Rounds blocked (%)")


def leaders(canvas: Canvas, run: RunTables) -> None:
    _along(canvas, run.leaders, "round", "wins")
    canvas.ax.plot(run.leaders["round"], run.leaders["wins"], color=palette.PALE_NEUTRAL)
    canvas.ax.set_ylim(0, 1.03)
    _against_par(canvas, run)
    canvas.label_axes("Rounds played", "Leader wins the game (%)")
