"""Each figure of a report, as a function.

Each takes a Run or its folder, or the folder of a study. It draws on `ax`, or else on a new pyplot
figure, and returns the Axes. No display is needed.
"""

import os

import pandas as pd
from matplotlib.axes import Axes

from mtsim._util.errors import InputError
from mtsim._util.values import read_path
from mtsim.experiments.rank import page as rank_page
from mtsim.experiments.report import run_charts
from mtsim.experiments.report.run_subject import RunSubject
from mtsim.experiments.report.study_page import open_study
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.review.page import REVIEW_CHART, ReviewSubject
from mtsim.experiments.runs import Run
from mtsim.experiments.sweep import charts
from mtsim.experiments.timing import page as timing_page
from mtsim.report.charts import Chart, S
from mtsim.report.drawing import WIDE
from mtsim.store.studies import is_study

__all__ = [
    "blocked_rounds",
    "hand_sizes",
    "head_to_head",
    "leaders",
    "opener",
    "rank",
    "review",
    "round_lengths",
    "scores",
    "seats",
    "sweep",
    "sweep_blocked",
    "sweep_lengths",
    "sweep_luck",
    "sweep_scores",
    "sweep_skill",
    "sweep_words",
    "sweep_words_drawn",
    "timing",
    "timing_targets",
    "win_rates",
    "word_plays",
    "word_values",
    "words_caught",
    "words_drawn",
]

_RunLike = Run | str | os.PathLike[str]
#: A study's folder, or the table that `mtsim.sweep` or `mtsim.timing` returned.
_StudyLike = pd.DataFrame | str | os.PathLike[str]


def win_rates(run: _RunLike, ax: Axes | None = None) -> Axes:
    """Each strategy's win rate against par."""
    return _of_run(run_charts.draw_win_rates, run, ax)


def head_to_head(run: _RunLike, ax: Axes | None = None) -> Axes:
    """How often each strategy finishes ahead of each other one."""
    return _of_run(run_charts.draw_head_to_head, run, ax)


def scores(run: _RunLike, ax: Axes | None = None) -> Axes:
    """Each strategy's distribution of final scores, and its mean."""
    return _of_run(run_charts.draw_scores, run, ax)


def hand_sizes(run: _RunLike, ax: Axes | None = None) -> Axes:
    """Each strategy's mean hand size over a round. Needs the turn log."""
    return _of_run(run_charts.draw_hand_sizes, run, ax)


def word_values(run: _RunLike, ax: Axes | None = None) -> Axes:
    """What being dealt each word is worth to each strategy. Needs the round log."""
    return _of_run(run_charts.draw_word_values, run, ax)


def words_drawn(run: _RunLike, ax: Axes | None = None) -> Axes:
    """What each word is worth when drawn, beside when dealt. Needs the turn log."""
    return _of_run(run_charts.draw_words_drawn, run, ax)


def word_plays(run: _RunLike, ax: Axes | None = None) -> Axes:
    """How far through the round each strategy plays each word. Needs the turn log."""
    return _of_run(run_charts.draw_word_plays, run, ax)


def words_caught(run: _RunLike, ax: Axes | None = None) -> Axes:
    """How often each strategy ends a round holding each word. Needs the round log."""
    return _of_run(run_charts.draw_words_caught, run, ax)


def seats(run: _RunLike, ax: Axes | None = None) -> Axes:
    """Each seat's win rate against par."""
    return _of_run(run_charts.draw_seats, run, ax)


def opener(run: _RunLike, ax: Axes | None = None) -> Axes:
    """The points saved by opening a round, or by sitting after the opener. Needs the turn log."""
    return _of_run(run_charts.draw_opener, run, ax)


def round_lengths(run: _RunLike, ax: Axes | None = None) -> Axes:
    """The distribution of round lengths, by how the round ends. Needs the round log."""
    return _of_run(run_charts.draw_round_lengths, run, ax)


def blocked_rounds(run: _RunLike, ax: Axes | None = None) -> Axes:
    """How often each round is blocked. Needs the round log."""
    return _of_run(run_charts.draw_blocked_rounds, run, ax)


def leaders(run: _RunLike, ax: Axes | None = None) -> Axes:
    """How often the leader after each round wins the game. Needs the round log."""
    return _of_run(run_charts.draw_leaders, run, ax)


def rank(study: _StudyLike, ax: Axes | None = None) -> Axes:
    """The strategies of a ranking in order, with their margins and tiers."""
    return _of_study("rank", rank_page.RANKING, study, ax)


def sweep(study: _StudyLike, ax: Axes | None = None) -> Axes:
    """Win rates at each value of a sweep."""
    return _of_study("sweep", charts.WIN_RATES, study, ax)


def sweep_scores(study: _StudyLike, ax: Axes | None = None) -> Axes:
    """Mean scores at each value of a sweep."""
    return _of_study("sweep", charts.SCORES, study, ax)


def sweep_lengths(study: _StudyLike, ax: Axes | None = None) -> Axes:
    """The mean length of a game at each value of a sweep. Needs the round log."""
    return _of_study("sweep", charts.LENGTHS, study, ax)


def sweep_blocked(study: _StudyLike, ax: Axes | None = None) -> Axes:
    """The share of blocked rounds at each value of a sweep. Needs the round log."""
    return _of_study("sweep", charts.BLOCKED_ROUNDS, study, ax)


def sweep_words(study: _StudyLike, ax: Axes | None = None) -> Axes:
    """What being dealt each word is worth at each value of a sweep. Needs the round log."""
    return _of_study("sweep", charts.WORDS, study, ax)


def sweep_words_drawn(study: _StudyLike, ax: Axes | None = None) -> Axes:
    """What drawing each word is worth at each value of a sweep. Needs the turn log."""
    return _of_study("sweep", charts.WORDS_DRAWN, study, ax)


def sweep_skill(study: _StudyLike, ax: Axes | None = None) -> Axes:
    """Skill's share of the result at each value of a sweep. Needs two strategies."""
    return _of_study("sweep", charts.SKILL, study, ax)


def sweep_luck(study: _StudyLike, ax: Axes | None = None) -> Axes:
    """How far luck swings a game's margin at each value of a sweep."""
    return _of_study("sweep", charts.LUCK, study, ax)


def timing(study: _StudyLike, ax: Axes | None = None) -> Axes:
    """The gain from playing each word now, at each stage of a round."""
    return _of_study("timing", timing_page.BY_STAGE, study, ax)


def timing_targets(study: _StudyLike, ax: Axes | None = None) -> Axes:
    """The gain from playing each word now, on each kind of target."""
    return _of_study("timing", timing_page.BY_TARGET, study, ax)


def review(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """What each kind of choice costs, from the table that `mtsim.review` gave for a run."""
    if not isinstance(table, pd.DataFrame) or "worst" not in table.attrs:
        raise InputError("figures.review needs what mtsim.review returned for a whole run.")
    return _draw(REVIEW_CHART, ReviewSubject(table), ax)


def _of_run(chart: Chart[RunSubject], run: _RunLike, ax: Axes | None) -> Axes:
    if not isinstance(run, Run | str | os.PathLike):
        raise InputError(
            f"figures.{chart.name} needs a Run or its folder, not a {type(run).__name__}."
        )
    stored = (run if isinstance(run, Run) else Run(run))._stored
    return _draw(chart, RunSubject(stored), ax)


def _of_study(kind: str, chart: Chart[StudySubject], study: _StudyLike, ax: Axes | None) -> Axes:
    path = study.attrs.get("path") if isinstance(study, pd.DataFrame) else study
    folder = read_path(path) if isinstance(path, str | os.PathLike) else None
    tables = open_study(folder) if folder and is_study(folder) else None
    if tables is None or tables.study.kind != kind:
        raise InputError(
            f"figures.{chart.name} needs the folder of a `mtsim {kind}`, or what mtsim.{kind} "
            "returned."
        )
    return _draw(chart, tables, ax)


def _draw(chart: Chart[S], subject: S, ax: Axes | None) -> Axes:
    if reason := chart.obstacle(subject):
        raise InputError(f"Cannot draw figures.{chart.name}. {reason}")
    is_alone = ax is None
    if ax is None:
        from matplotlib import pyplot  # only now, as it picks a back end

        width = max(WIDE, chart.least_inches(subject))
        ax = pyplot.figure(figsize=(width, width), layout="constrained").add_subplot()
    chart.draw(subject, ax, is_alone)
    return ax
