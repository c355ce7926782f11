"""A page says no more than its figures show, and has one chance in twenty of any false claim."""

import re
import types
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mtsim.analysis.patterns import game_lengths, leaders, opener_advantage, seat_win_rates
from mtsim.analysis.skill import round_wins, skill_and_luck
from mtsim.analysis.stats.intervals import Estimate, Sums, Z, mean_interval
from mtsim.analysis.stats.regression import Fit
from mtsim.analysis.words.values import values_in_set
from mtsim.experiments.report import run_findings
from mtsim.experiments.report.run_findings import word_findings
from mtsim.experiments.report.study_subject import StudySubject
from mtsim.experiments.sweep.findings import sweep_findings
from mtsim.experiments.timing.table import ANY_STAGE, CHOSEN, STAGES, VERSUS, timing_advice
from mtsim.report.claims import NAME_END, NAME_START, against_par, side_of
from mtsim.rules.files import load_rules
from mtsim.rules.tiles import WORD_NAMES

LABELS = list("abcd")
RUN_CLAIMS = "wins most|par:|Seats differ|saves|costs|that help|that hurt|hurts|gap"


def plain(sentences):
    return re.sub(f"[{NAME_START}{NAME_END}]", "", " ".join(sentences))


def page_of(found):
    return plain(sentence for finding in found for sentence in finding.sentences)


def around(value, error=1.0):
    return Estimate(value, value - Z * error, value + Z * error)


def rate(won):
    return Sums.of(won, np.ones(len(won))).share()


def indistinct(values):
    pairs = Fit(np.array(values, float), np.eye(7), *np.full((2, 7), 1000)).indistinct_pairs()
    return [" ".join(WORD_NAMES[sum(p) - n] for p in pairs if n in p) for n in range(7)]


def run_with_words(values, games=1000):
    rows = [
        {"strategy": label, "word": word, **around(value)._asdict(), "indistinct_from": alike}
        for label, own in values.items()
        for word, value, alike in zip(WORD_NAMES, own, indistinct(own), strict=True)
    ]
    tables = {values_in_set: pd.DataFrame(rows)}
    stored = types.SimpleNamespace(game_count=games, has=lambda table: True)
    return types.SimpleNamespace(
        stored=stored, labels=LABELS, words=WORD_NAMES, tables=tables, table=tables.get
    )


def errs_about_equals(rng, games):
    """Whether the page claims anything of a run in which no strategy, seat or word matters."""
    run = run_with_words({label: rng.normal(size=7) for label in [*LABELS, "all"]}, games)
    scores, seat_of_winner = rng.random((4, games)), rng.integers(4, size=games)
    ranking = sorted((rate(scores.argmin(axis=0) == each) for each in range(4)), reverse=True)
    run.par, run.ranking = 0.25, pd.DataFrame(ranking, columns=["win_rate", "low", "high"])
    run.tables[seat_win_rates] = pd.DataFrame(
        rate(seat_of_winner == seat).fields("win_rate") for seat in range(4)
    )
    run.tables[opener_advantage] = pd.DataFrame(
        [mean_interval(rng.normal(size=games)).fields("saved")]
    )
    run.overall_rounds = around(70).fields("turns") | around(0.1).fields("blocked")
    run.stored.manifest = types.SimpleNamespace(rules=load_rules("deluxe"))
    run.ranking.index = LABELS
    run.tables[skill_and_luck] = pd.DataFrame(
        [Estimate(0.01, 0.001, 0.02).fields("skill") | around(90).fields("luck")]
    )
    run.tables[game_lengths] = pd.DataFrame([around(900).fields("turns") | {"rounds": 13}])
    run.tables[round_wins] = pd.DataFrame(
        {"strategy": label} | around(0.25, 0.01).fields("wins") for label in LABELS
    )
    run.tables[leaders] = pd.DataFrame()
    pairs = [rate(scores[one] < scores[other]) for one in range(4) for other in range(one)]
    is_shaded = any(side_of(pair, 0.5, len(pairs)) for pair in pairs)
    return is_shaded or bool(re.search(RUN_CLAIMS, page_of(run_findings.run_findings(run))))


@pytest.mark.parametrize("games", [20, 1000])
@pytest.mark.slow
def test_a_runs_page_seldom_errs(games):
    rng = np.random.default_rng(1)
    assert 0 < np.mean([errs_about_equals(rng, games) for _ in range(400)]) < 0.05


def sweep_of(changes, scores=(200, 200, 200), lacking=None, values=(0, 2, 4), rounds=(13,) * 3):
    """`changes` gives a change in standard errors each time that it is called."""
    rows, words = [], []
    for value, score, played in zip(values, scores, rounds, strict=True):
        game = {}
        for name in ("turns", "minutes", "blocked", "skill", "luck"):
            game |= around(0.5, 0.01).fields(name) | around(changes()).fields(f"{name}_change")
        for word in WORD_NAMES:
            row = {"setting": value, "strategy": "all", "word": word, "note": ""}
            row |= around(changes()).fields("value", "") | around(np.nan).fields("break_even")
            for name in ("value_change", "drawn", "drawn_change"):
                row |= around(changes()).fields(name)
            words.append(row)
        for label in LABELS:
            row = {
                "key": "count.wild",
                "value": value,
                "strategy": label,
                "games": 1000,
                "par": 0.25,
            }
            row |= around(0.25 + changes() / 100, 0.01).fields("win_rate", "")
            row |= around(changes()).fields("win_rate_change")
            row |= around(score).fields("mean_score", "score_")
            row |= around(score / played, 0.1).fields("round_score")
            row |= around(score / played - scores[0] / rounds[0], 0.1).fields("round_score_change")
            rows.append(row | game | around(score - scores[0] + changes()).fields("score_change"))
    study = types.SimpleNamespace(
        kind="sweep", results=pd.DataFrame(rows), rules=load_rules("deluxe"), games=1000
    )
    subject = StudySubject(study, Path("sweep"))
    subject.word_rows = [row for row in words if (row["setting"], row["word"]) != lacking]
    return page_of(sweep_findings(subject))


def test_a_sweeps_page_seldom_errs():
    rng = np.random.default_rng(1)
    pages = [sweep_of(rng.normal) for _ in range(120)]
    errors = [
        bool(re.search("wins most|rises|falls|improves|worsens|worse|Worth", page))
        for page in pages
    ]
    # Five topics share 5%. Each corrected alone, a fifth of pages would err.
    assert 0 < np.mean(errors) < 0.075


def test_a_word_is_not_called_worth_having_where_the_set_lacks_it():
    assert "Worth having at every value tried: Wild" in sweep_of(lambda: 9)
    page = sweep_of(lambda: 9, lacking=(0, "wild"))
    assert "Worth having at every value whose set has it: Wild." in page


def test_a_lower_score_is_an_improvement_and_has_its_levels():
    page = sweep_of(lambda: 0, scores=(209.6, 150, 111.3))
    assert "a's mean score improves from 209.6 to 111.3 points, by 98.3 (96.3 to 100.3)." in page


def test_a_turning_point_is_named():
    assert (
        "a's mean score worsens from 209.6 to 250.0 points at count.wild = 2, by 40.4 (38.4 to "
        "42.4); then improves to 111.3 points at count.wild = 4, by 138.7 (135.9 to 141.5)."
    ) in sweep_of(lambda: 0, scores=(209.6, 250, 111.3))


def test_games_of_different_lengths_are_compared_by_the_round_and_in_order():
    page = sweep_of(lambda: 0, scores=(260, 72, 88), values=(13, 3, 4), rounds=(13, 3, 4))
    assert "a's score improves from 24.0 to 20.0 points a round, by 4.0" in page
    assert "mean score" not in page


def test_nothing_is_called_steady_above_an_interval_that_excludes_zero():
    page = sweep_of(lambda: 2.1)
    assert "Reverse's value may differ at count.wild = 2 and 4" in page
    assert "The value of" not in page and "rises" not in page
    assert "A game's length, which is 0.5" in sweep_of(lambda: 0)


def test_the_best_word_is_set_apart_by_the_test_that_words_prints():
    def said(best):
        return plain(word_findings(run_with_words({"all": [10, 10, 10, 10, 10, 10, best]})))

    assert "Wild is clearly worth most." in said(14.5)  # the widened intervals overlap
    assert "Wild is" not in said(12)


def test_the_verdict_against_par_allows_for_the_rows():
    assert against_par(Estimate(0.5, 0.495, 0.505), 0.5, 2) == "level"
    assert against_par(Estimate(0.1213, 0.1181, 0.1245), 0.125, 8) == "level"
    assert against_par(Estimate(0.11, 0.107, 0.113), 0.125, 8) == "below"
    assert against_par(Estimate(0.53, 0.501, 0.559), 0.5, 2) == "unclear"


def advice_on(gains, edges=None):
    """`gains` has each strategy's estimates for Skip over the round, and then at each stage."""
    rows = [
        {"strategy": label, "stage": stage, "target": CHOSEN, **gain.fields("gain", "")}
        for label, own in gains.items()
        for stage, gain in zip((ANY_STAGE, *STAGES), own, strict=True)
    ]
    for target, edge in (edges or {}).items():
        aimed = {"target": target, "versus": VERSUS[target], **edge.fields("edge")}
        rows.append(rows[0] | aimed)
    table = pd.DataFrame(rows).assign(word="skip", games=1000)
    advice = timing_advice(table if edges else table.assign(edge=np.nan))
    return " ".join(text for texts in advice.values() for text in texts)


def test_a_timing_page_of_many_strategies_seldom_errs():
    rng = np.random.default_rng(1)
    pages = [
        advice_on({label: map(around, rng.normal(size=4)) for label in LABELS}) for _ in range(200)
    ]
    errors = [bool(re.search("play it|keep it", page)) for page in pages]
    assert 0 < np.mean(errors) < 0.09  # 5% and its sampling error; 19% with a budget for each


@pytest.mark.parametrize(
    ("early", "middle", "said"),
    [
        (around(5.9, 4), around(np.nan), "earlier, too few games to say"),
        (around(-3), around(5.9, 4), "early, keep it; mid-round, too few games to say"),
        (around(0, 0.1), around(0, 0.2), "earlier, it matters by less than 1 point"),
    ],
)
def test_an_unclear_stage_is_not_made_to_sound_worse(early, middle, said):
    gains = [around(3), early, middle, around(2.6, 0.3)]
    assert advice_on({"a": gains}) == f"Skip: late, play it; {said}."


def test_a_target_that_beats_only_one_other_is_not_called_the_best():
    edges = {"next": around(4), "fewest": around(-2), "leader": around(-2)}
    advice = advice_on({"a": [around(0)] * 4}, edges)
    assert "aim at" not in advice.lower()
    assert "No target is clearly best, but the next player is 4.0 points" in advice


def test_what_differs_between_strategies_takes_one_line():
    values = {label: [20] * 7 for label in [*LABELS, "all"]}
    assert "No word is clearly worth more" in plain(word_findings(run_with_words(values)))
    values["b"][WORD_NAMES.index("wild")], values["c"][WORD_NAMES.index("wild")] = 40, -10
    _, differences = word_findings(run_with_words(values))
    assert plain([differences]) == (
        "The clearest gap between strategies: Wild is worth +40.0 (+38.0 to +42.0) to b but "
        "-10.0 (-12.0 to -8.0) to c. Wild clearly hurts c."
    )
