"""The figures of a run's report, in the page's order."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from mtsim.analysis.word_notes import MEANING
from mtsim.report import game_plots, strategy_plots
from mtsim.report.canvas import Canvas
from mtsim.report.charts import Chart
from mtsim.report.subjects import RunTables

Obstacle = Callable[[RunTables], str]


def _no_rival(run: RunTables) -> str:
    return "Only one strategy played." if len(run.ranking) == 1 else ""


def _no_words(run: RunTables) -> str:
    return "" if run.words else "These rules have no word dominoes."


def _one_round(run: RunTables) -> str:
    return "Every game had only one round." if run.leaders.empty else ""


def _chart(
    plot: Callable[[Canvas, RunTables], None],
    log: str,
    title: str,
    caption: str,
    obstacle: Obstacle = lambda run: "",
    **more: Any,
) -> Chart[RunTables]:
    def any_obstacle(run: RunTables) -> str:
        if run.stored.has(log) or (obstacle is _no_words and not run.words):
            return obstacle(run)
        return (
            f"This needs --log {log}, and the run was stored with --log {run.stored.manifest.log}."
        )

    name, by_strategy = plot.__name__, plot.__module__ == strategy_plots.__name__
    more |= {"obstacle": any_obstacle, "log": log, "by_strategy": by_strategy}
    return Chart(name, title, caption, plot, attrgetter(name), **more)


RUN_SECTIONS = {
    "Strategies": [
        _chart(
            strategy_plots.win_rates,
            "games",
            "Win rates against par",
            "Par is what each seat would win if all were equally strong. A tie shares the win.",
        ),
        _chart(
            strategy_plots.head_to_head,
            "games",
            "Who finishes ahead of whom",
            "How often the row's strategy ends a game with fewer points than the column's; a tie "
            "counts half. Purple is clearly above 50% and brown clearly below, allowing for the "
            "number of pairs.",
            _no_rival,
            least_inches=strategy_plots.grid_inches,
        ),
        _chart(
            strategy_plots.scores,
            "games",
            "How final scores are spread",
            "Each shape is a histogram of one strategy's scores. The dot marks its mean.",
        ),
        _chart(
            strategy_plots.hand_sizes,
            "turns",
            "Hand size over a round",
            "Tiles held after a turn, any drawn in the hunt for the engine included. "
            "Rounds differ in length, so each is divided into tenths.",
        ),
    ],
    "Words": [
        _chart(
            strategy_plots.word_values,
            "rounds",
            "What each word is worth to each strategy",
            f"{MEANING} A strategy that was dealt a word in too few games has no dot.",
            _no_words,
        ),
        _chart(
            strategy_plots.word_plays,
            "turns",
            "When words are played",
            "A word that is drawn late can only be played late, so compare the strategies within a "
            "row. This describes what they do; mtsim timing measures what is best.",
            _no_words,
        ),
        _chart(
            strategy_plots.words_caught,
            "rounds",
            "Who is caught holding words",
            "A word that is still in hand when the round ends counts against its holder.",
            _no_words,
        ),
    ],
    "The game": [
        _chart(
            game_plots.seats,
            "games",
            "Win rate by seat",
            "Strategies are seated at random, so any real gap from par is the seat's doing. The "
            "scale does not start at zero.",
        ),
        _chart(
            game_plots.opener,
            "turns",
            "What opening a round is worth",
            "The table's mean score less the player's own, so higher is better. The opener is "
            "whoever has the round's first turn.",
        ),
        _chart(
            game_plots.round_lengths,
            "rounds",
            "How long rounds last, and how they end",
            "A round is blocked when the boneyard is empty and nobody can play. The two endings "
            "are stacked.",
        ),
        _chart(
            game_plots.blocked_rounds,
            "rounds",
            "How often each round is blocked",
            "In a blocked round nobody goes out, and everyone scores what they hold.",
        ),
        _chart(
            game_plots.leaders,
            "rounds",
            "How often the leader goes on to win",
            "The leader has the lowest total so far, and a shared win counts. Stronger strategies "
            "both lead and win more often, so this mixes skill with the lead itself.",
            _one_round,
        ),
    ],
}
