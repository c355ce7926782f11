"""The figures of a run."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.ticker import MaxNLocator

from mtsim._util.limits import POOLED
from mtsim._util.messages import interval
from mtsim.analysis import patterns
from mtsim.analysis.patterns import BLOCKED, WENT_OUT
from mtsim.analysis.stats.intervals import Estimate, estimate_in
from mtsim.analysis.win_rates import win_rates
from mtsim.analysis.words.notes import DRAWN_MEANING, MEANING
from mtsim.analysis.words.values import effects_in_sample, values_in_set
from mtsim.experiments.report.run_subject import RunSubject, of_run
from mtsim.report import drawing, palette
from mtsim.report.charts import FEW_DOTS, Section
from mtsim.report.claims import side_of
from mtsim.report.drawing import SMALL_SIZE, WIDE, Canvas
from mtsim.store.reader import StoredRun

_ROW_INCHES, _RIDGE_INCHES, _CELL_INCHES = 0.38, 0.55, 0.44
_RIDGE_HEIGHT = 0.75
_EVEN = 0.5
_BEHIND_TO_AHEAD = LinearSegmentedColormap.from_list("ahead", ["#dba56b", "#ffffff", "#9d94c9"])
#: Up to this many strategies, names fit under the columns and cells have room for decimals.
_ROOMY_GRID = 3
_GRID_NAMES_INCHES = 2.2


STRATEGY_SECTION = Section[RunSubject]("Strategies")


def _no_rival(run: RunSubject) -> str:
    return "Only one strategy played." if len(run.ranking) == 1 else ""


@STRATEGY_SECTION.chart(
    of_run(win_rates),
    "Win rates against par",
    "Par is what each seat would win if all were equally strong. A tie shares the win.",
    says_nothing=_no_rival,
)
def draw_win_rates(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    canvas.rows(canvas.names(run.shown, drawing.folded), _ROW_INCHES)
    rates = run.ranking[["win_rate", "low", "high"]]
    for row, strategy in enumerate(run.shown):
        rate, look = rates["win_rate"][strategy], canvas.look(strategy)
        canvas.ax.barh(row, rate, height=0.62, color=look["color"], alpha=0.25)
        canvas.points([row], rates.loc[[strategy]], across=True, **look)
        canvas.remark(row, f"{rate:.1%}", 1.015, "left")
    canvas.legend([(canvas.reference(run.par, across=True), f"par, {run.par:.1%}")])
    canvas.ax.set_xlim(0, max(run.par, rates["high"].max()) * 1.04)
    drawing.as_percent(canvas, "x")
    canvas.label_axes("Games won, per seat (%)", "Strategy")


def grid_inches(run: RunSubject) -> float:
    """The least width at which `head_to_head` can be read."""
    return _GRID_NAMES_INCHES + _CELL_INCHES * len(run.shown)


@STRATEGY_SECTION.chart(
    of_run(patterns.head_to_head),
    "Who finishes ahead of whom",
    "How often the row's strategy ends a game with fewer points than the column's; a tie "
    "counts half. Purple is clearly above 50% and brown clearly below, allowing for the "
    "number of pairs.",
    _no_rival,
    least_inches=grid_inches,
)
def draw_head_to_head(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    shown, ax = run.shown, canvas.ax
    table = table.set_index(["strategy", "opponent"])
    pairs = table.reindex(pd.MultiIndex.from_product([shown, shown]))[drawing.with_ends("ahead")]
    ahead, low, high = (pairs[column].to_numpy(float).reshape(len(shown), -1) for column in pairs)
    among = math.comb(len(shown), 2)
    sides = [side_of(Estimate(*cell), _EVEN, among) for cell in pairs.to_numpy(float).tolist()]
    shades = np.where(np.reshape(sides, ahead.shape) | np.isnan(ahead), ahead, _EVEN)
    edges = np.arange(len(shown) + 1) - 0.5
    colours = _BEHIND_TO_AHEAD.with_extremes(bad=palette.BAND)
    ax.pcolormesh(edges, edges, shades, cmap=colours, vmin=0, vmax=1, ec=palette.RULE, lw=0.5)
    is_roomy = len(shown) <= _ROOMY_GRID or canvas.width > 2 * grid_inches(run) - _GRID_NAMES_INCHES
    for row, column in np.argwhere(~np.isnan(ahead)):
        cell = Estimate(*(100 * each[row, column] for each in (ahead, low, high)))
        _write_cell(canvas, (column, row), cell, decimals=int(is_roomy))
    names = canvas.names(shown, drawing.folded, min(canvas.name_letters, 18))
    if len(shown) > _ROOMY_GRID or canvas.width < WIDE:
        names = [f"{name} [{place}]" for place, name in enumerate(names, start=1)]
        headings = [f"[{place}]" for place in range(1, len(shown) + 1)]
    else:
        headings = names
    canvas.rows(names, _CELL_INCHES * (1.25 if is_roomy else 1))
    ax.set_xticks(range(len(shown)), headings, **canvas.plain)
    ax.grid(visible=False)
    ax.tick_params(length=0)
    ax.spines["bottom"].set_visible(False)
    canvas.label_axes("Opponent (cells: % of meetings finished ahead of it)", "Strategy")


def _write_cell(canvas: Canvas, at: tuple[int, int], cell: Estimate, decimals: int) -> None:
    value, low, high = cell
    style: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "color": palette.INK}
    ends = f"{low:.{decimals}f}\N{EN DASH}{high:.{decimals}f}"
    canvas.ax.annotate(f"{value:.{decimals}f}", at, (0, 1), weight="bold", size=10, **style)
    canvas.ax.annotate(ends, at, (0, -9.5), size=SMALL_SIZE if decimals else 7, **style)


@STRATEGY_SECTION.chart(
    of_run(patterns.score_histogram),
    "How final scores are spread",
    "Each shape is a histogram of one strategy's scores. The dot marks its mean.",
)
def draw_scores(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    canvas.rows(canvas.names(run.shown, drawing.folded), _RIDGE_INCHES)
    table = table[table["strategy"].isin(run.shown)]
    means = run.ranking[["mean_score", "score_low", "score_high"]]
    for row, strategy in enumerate(run.shown):
        own, look = table[table["strategy"] == strategy], canvas.look(strategy)
        tops = row - own["share"] / table["share"].max() * _RIDGE_HEIGHT
        fill = to_rgba(look["color"], 0.35)
        canvas.ax.stairs(tops, drawing.bin_edges(own, "score"), baseline=row, fill=True, fc=fill)
        canvas.points([row], means.loc[[strategy]], across=True, **look)
        canvas.remark(row, f"{means['mean_score'][strategy]:,.0f}", 1.015, "left")
    canvas.ax.set_ylim(len(run.shown) - _RIDGE_HEIGHT, -1)
    canvas.label_axes("Final score (points; lower is better), with its mean", "Strategy")


@STRATEGY_SECTION.chart(
    of_run(patterns.hand_sizes),
    "Hand size over a round",
    "Tiles held after a turn, any drawn in the hunt for the engine included. "
    "Rounds differ in length, so each is divided into tenths.",
    log="turns",
)
def draw_hand_sizes(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    for strategy in run.shown:
        own = table[table["strategy"] == strategy]
        tiles = own[drawing.with_ends("tiles")]
        drawing.line_with_band(canvas, own["progress"], tiles, **canvas.look(strategy))
    canvas.ax.set_xlim(0, 1)
    canvas.ax.set_ylim(bottom=0)
    canvas.height = 3.2
    canvas.grid("y")
    drawing.as_percent(canvas, "x")
    canvas.legend(canvas.strategy_keys(run.shown))
    canvas.label_axes("Way through the round (% of its turns)", "Mean hand size (tiles)")


_NO_WORDS = "These rules have no word dominoes."

WORD_SECTION = Section[RunSubject]("Words", obstacle=lambda run: "" if run.words else _NO_WORDS)


def _by_word(
    canvas: Canvas, run: RunSubject, table: pd.DataFrame, estimate: list[str], pooled: bool = False
) -> None:
    words = {word: word.title() for word in run.words}
    strategies = [*run.shown, POOLED] if pooled else run.shown
    drawing.dots_by_strategy(canvas, table.set_index("word"), estimate, words, strategies)


@WORD_SECTION.chart(
    of_run(values_in_set, "^(strategy|word|value|low|high|indistinct_from|note)$"),
    "What each word is worth to each strategy",
    f"{MEANING} A strategy that was dealt a word in too few games has no dot.",
    log="rounds",
)
def draw_word_values(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _by_word(canvas, run, table, ["value", "low", "high"], pooled=len(run.labels) > 1)
    canvas.reference(0, across=True)
    canvas.label_axes("Gain from being dealt it (points a round)", "Word")


def _dealt_and_drawn(stored: StoredRun) -> pd.DataFrame:
    return effects_in_sample(stored, patterns.SAMPLE_GAMES)


@WORD_SECTION.chart(
    of_run(_dealt_and_drawn, "^(strategy|word|value|low|high)$|drawn"),
    "What each word is worth, dealt and drawn",
    f"A word's value when dealt is the points that it gains in a round. {DRAWN_MEANING}",
    log="turns",
)
def draw_words_drawn(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    estimate, keys = ["value", "low", "high"], ["strategy", "word"]
    drawn = table[[*keys, *drawing.with_ends("drawn")]].set_axis([*keys, *estimate], axis=1)
    both = pd.concat(
        part.set_index(part["word"].str.title() + f", {how}")
        for how, part in (("dealt", table), ("drawn", drawn))
    )
    names = [f"{word.title()}, {how}" for word in run.words for how in ("dealt", "drawn")]
    drawing.dots_by_strategy(
        canvas, both, estimate, dict(zip(names, names, strict=True)), run.shown, band=2
    )
    canvas.reference(0, across=True)
    canvas.label_axes("Gain from getting it (points a round)", "Word")


@WORD_SECTION.chart(
    of_run(patterns.word_plays),
    "When words are played",
    "A word that is drawn late can only be played late, so compare the strategies within a "
    "row. This describes what they do; mtsim timing measures what is best.",
    log="turns",
)
def draw_word_plays(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _by_word(canvas, run, table, drawing.with_ends("progress"))
    canvas.ax.set_xlim(0, 1)
    drawing.as_percent(canvas, "x")
    canvas.label_axes("Mean moment of play (% of the way through the round)", "Word")


@WORD_SECTION.chart(
    of_run(values_in_set, "^(strategy|word)$|caught"),
    "Who is caught holding words",
    "A word that is still in hand when the round ends counts against its holder.",
    log="rounds",
)
def draw_words_caught(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _by_word(canvas, run, table, drawing.with_ends("caught"))
    canvas.ax.set_xlim(left=0)
    drawing.as_percent(canvas, "x")
    canvas.label_axes("Rounds ended with the word in hand (%)", "Word")


GAME_SECTION = Section[RunSubject]("The game", by_strategy=False)


def _two_seats(run: RunSubject) -> str:
    return "There are only two seats." if run.stored.manifest.players <= FEW_DOTS else ""


def _few_rounds(run: RunSubject, less: int = 0) -> str:
    return (
        "There are too few rounds." if run.stored.manifest.rules.rounds - less <= FEW_DOTS else ""
    )


def _one_round(run: RunSubject) -> str:
    return "Every game had only one round." if run.table(patterns.leaders).empty else ""


def _along(canvas: Canvas, table: pd.DataFrame, x: str, estimate: str) -> None:
    places = table[x].astype(int)
    canvas.points(places, table[drawing.with_ends(estimate)])
    canvas.ax.set_xlim(places.min() - 0.6, places.max() + 0.6)
    canvas.ax.xaxis.set_major_locator(
        MaxNLocator(round(2 * canvas.width), integer=True, min_n_ticks=1)
    )
    canvas.height = 2.1
    canvas.grid("y")


def _against_par(canvas: Canvas, run: RunSubject) -> None:
    canvas.legend([(canvas.reference(run.par), f"par, {run.par:.1%}")])
    drawing.as_percent(canvas, "y")


@GAME_SECTION.chart(
    of_run(patterns.seat_win_rates),
    "Win rate by seat",
    "Strategies are seated at random, so any real gap from par is the seat's doing. The "
    "scale does not start at zero.",
    says_nothing=_two_seats,
)
def draw_seats(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _along(canvas, table, "seat", "win_rate")
    _against_par(canvas, run)
    canvas.label_axes("Seat (clockwise from round 1's first seat)", "Games won (%)")


@GAME_SECTION.chart(
    of_run(patterns.opener_advantage),
    "What opening a round is worth",
    "The table's mean score less the player's own, so higher is better. The opener is "
    "whoever has the round's first turn.",
    log="turns",
    says_nothing=_two_seats,
)
def draw_opener(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _along(canvas, table, "after_opener", "saved")
    places = range(len(table))
    canvas.ax.set_xticks(places, [f"+{place}" if place else "opener" for place in places])
    canvas.reference(0)
    canvas.label_axes("Place (seats clockwise from the opener)", "Points saved a round")


@GAME_SECTION.chart(
    of_run(patterns.length_histogram),
    "How long rounds last, and how they end",
    "A round is blocked when the boneyard is empty and nobody can play. The two endings "
    "are stacked.",
    log="rounds",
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
            tops, edges = below + own["share"].to_numpy(), drawing.bin_edges(own, "turns")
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
    drawing.as_percent(canvas, "y")
    canvas.label_axes("Length of the round (turns)", "Share of rounds (%)")


@GAME_SECTION.chart(
    of_run(patterns.round_summary),
    "How often each round is blocked",
    "In a blocked round nobody goes out, and everyone scores what they hold.",
    log="rounds",
    says_nothing=_few_rounds,
)
def draw_blocked_rounds(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    each = table[table["round"] != POOLED]
    _along(canvas, each, "round", "blocked")
    overall = f"all rounds, {run.overall_rounds['blocked']:.1%}"
    canvas.legend([(canvas.reference(run.overall_rounds["blocked"]), overall)])
    canvas.ax.set_ylim(0, min(1.03, each["blocked_high"].max() * 1.15))
    drawing.as_percent(canvas, "y")
    canvas.label_axes("Round of the game", "Rounds blocked (%)")


@GAME_SECTION.chart(
    of_run(patterns.leaders),
    "How often the leader goes on to win",
    "The leader has the lowest total so far, and a shared win counts. Stronger strategies "
    "both lead and win more often, so this mixes skill with the lead itself.",
    _one_round,
    log="rounds",
    says_nothing=lambda run: _few_rounds(run, less=1),
)
def draw_leaders(canvas: Canvas, run: RunSubject, table: pd.DataFrame) -> None:
    _along(canvas, table, "round", "wins")
    canvas.ax.plot(table["round"], table["wins"], color=palette.PALE_NEUTRAL)
    canvas.ax.set_ylim(0, 1.03)
    _against_par(canvas, run)
    canvas.label_axes("Rounds played", "Leader wins the game (%)")


RUN_SECTIONS = [STRATEGY_SECTION, WORD_SECTION, GAME_SECTION]
