"""Reports, their findings, and the figure functions."""

import errno
import html
import os
import re
import shutil
import subprocess
import sys
import tempfile
import types
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager, pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from rich.cells import cell_len

import mtsim
from browser import page  # noqa: F401
from mtsim._util.messages import interval
from mtsim.analysis.stats.intervals import Sums
from mtsim.cli.application import app
from mtsim.experiments.report import run_findings
from mtsim.experiments.report.run_charts import RUN_SECTIONS
from mtsim.experiments.report.run_subject import RunSubject
from mtsim.report import charts, drawing, folder
from mtsim.report.claims import NAME_END, NAME_START

# A missing glyph or a collapsed layout is only a warning to matplotlib.
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

LONG = "a label that goes on and on, well past any margin, and ends in "
ODD = ["<b>$x$", "=1+1", "$\\frac{$", "_under", "列车大师", "Жадный", LONG + "1", LONG + "2"]
LABELS = [*ODD, "a", "b", "c", "d"]
OF_GAMES = ["win_rates", "head_to_head", "scores", "seats"]
OF_ROUNDS = ["round_lengths", "blocked_rounds", "leaders"]
OF_TURNS = ["hand_sizes", "opener"]
OF_WORDS = ["word_values", "words_drawn", "word_plays", "words_caught"]
EVERY_FIGURE = OF_GAMES + OF_ROUNDS + OF_TURNS + OF_WORDS


def play(out, strategies=("greedy", "random"), games=20, **options):
    return mtsim.run(list(strategies), games, seed=1, jobs=1, out=out, **options)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("reports")


@pytest.fixture(scope="module")
def crowd(home):
    named = [f"{label}=greedy" for label in LABELS]
    return play(home / "crowd", named, 200, set={"rounds": 4, "count.trade": 0})


@pytest.fixture(scope="module")
def crowd_page(crowd, home):
    return crowd.report(home / "crowd-report")


@pytest.fixture(scope="module")
def pair(home):
    return play(home / "pair", games=200, log="games")


@pytest.fixture(autouse=True)
def no_open_figures():
    yield
    pyplot.close("all")


def words_of(source):
    source = source.read_text("utf-8") if isinstance(source, Path) else source
    return html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", source, flags=re.DOTALL))


def files_of(names):
    kinds = ("png", "svg", "csv")
    return {"index.html", *(f"{name}.{kind}" for name in names for kind in kinds)}


def listing(path):
    return {file.name for file in path.iterdir() if not file.name.startswith(".")}


def texts_of(ax):
    ax.figure.draw_without_rendering()
    return [text for text in ax.figure.findobj(Text) if text.get_text() and text.get_visible()]


def assert_fits_a_small_phone(tab):
    tab.set_viewport_size({"width": 320, "height": 600})
    assert tab.evaluate("document.documentElement.scrollWidth") == 320
    flags = tab.locator("pre span", has_text=re.compile("^--")).all()
    assert len({round(flag.bounding_box()["height"]) for flag in flags}) == 1  # none is broken


def test_a_report_has_every_figure_and_ends_with_its_recipe(crowd, crowd_page):
    assert listing(crowd_page.parent) == files_of(EVERY_FIGURE)
    assert crowd_page.stat().st_size < 5_000_000
    words = words_of(crowd_page)
    assert words.index("Findings") < words.index("Strategies") < words.index("Seed 1")
    assert words.strip().endswith(crowd._stored.manifest.command)
    assert "no clear winner" in words  # they are all greedy
    table = pd.read_csv(crowd_page.with_name("win_rates.csv"))
    assert list(table["strategy"]) == [label.replace("=1", "'=1") for label in LABELS]
    assert list(table["low"]) == pytest.approx(list(crowd.win_rates()["low"]))
    values = pd.read_csv(crowd_page.with_name("word_values.csv"))["value"].dropna()
    assert list(values) == pytest.approx(list(crowd.word_values()["value"].dropna()))


@pytest.mark.slow
def test_the_page_works_offline_on_a_phone_and_in_print(crowd_page, tmp_path, page):  # noqa: F811
    alone = Path(shutil.copy(crowd_page, tmp_path))
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    drawn = "[...document.images].map(image => [image.naturalWidth, image.width])"
    for width in (1200, 360):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(alone.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        sizes = page.evaluate(drawn)
        assert len(sizes) == len(EVERY_FIGURE)
        assert all(0.75 * natural < shown < 1.25 * natural for natural, shown in sizes)
    assert {url for url in fetched if not url.startswith("data:")} == {alone.as_uri()}
    assert set(page.locator(".standings bdi").all_inner_texts()) == set(LABELS)
    assert page.locator("b, script").count() == 0
    with page.expect_download() as download:
        page.click("#scores a")
    assert download.value.suggested_filename == "scores.csv"
    assert download.value.path().read_bytes() == crowd_page.with_name("scores.csv").read_bytes()
    assert_fits_a_small_phone(page)
    page.emulate_media(media="print")
    assert page.evaluate(
        "[...document.querySelectorAll('picture')].every(p => p.scrollWidth <= p.clientWidth)"
    )


@pytest.mark.parametrize("name", EVERY_FIGURE)
def test_each_figure_is_titled_and_labelled_within_its_edges(crowd, name):
    ax = getattr(mtsim.figures, name)(crowd)
    assert ax.has_data()
    shown = texts_of(ax)
    edges = ax.figure.bbox.padded(1)
    names = [text for text in shown if text.get_text().startswith("a label")]
    for text in (ax.title, ax.xaxis.label, ax.yaxis.label, *names):
        assert text in shown
        assert all(edges.contains(*corner) for corner in text.get_window_extent().corners())


def test_only_clear_leads_are_shaded(crowd, pair):
    def shades(run):
        return set(mtsim.figures.head_to_head(run).collections[0].get_array().compressed())

    assert shades(crowd) == {0.5}
    assert 0.5 not in shades(pair)


def test_a_heavy_figure_is_lighter_in_the_page(crowd, monkeypatch):
    monkeypatch.setattr(charts, "_MOST_PAGE_BYTES", 1000)
    images = charts.render(RUN_SECTIONS[0].charts[0], RunSubject(crowd._stored))
    assert len(images.wide_svg) < len(images.svg) / 2
    assert "<b>$x$" in ElementTree.fromstring(images.wide_svg).itertext()


def test_a_figure_draws_on_the_axes_given_and_leaves_the_rest_alone(pair):
    figure = Figure((9, 3))
    left, right = figure.subplots(1, 2)
    assert mtsim.figures.win_rates(str(pair.path), right) is right
    assert right.has_data()
    assert not left.has_data()
    assert list(figure.get_size_inches()) == [9, 3]
    assert not pyplot.get_fignums()
    drawn = [bars.lines[2][0].get_segments()[0][:, 0] for bars in right.containers[1::2]]
    assert np.allclose(drawn, pair.win_rates()[["low", "high"]])


def test_labels_stay_text_and_keep_their_own_colours(crowd):
    rates = mtsim.figures.win_rates(crowd)
    names = [text.get_text() for text in rates.get_yticklabels()]
    colours = [to_hex(bars.lines[0].get_color()) for bars in rates.containers[1::2]]
    assert len(set(names)) == len(set(colours)) == len(LABELS)
    assert set(ODD[:4]) <= set(names)
    [legend] = mtsim.figures.hand_sizes(crowd).figure.legends
    assert set(ODD[:4]) <= {text.get_text() for text in legend.get_texts()}
    assert [to_hex(key.get_color()) for key in legend.legend_handles] == colours
    assert not any(text.get_parse_math() for text in legend.get_texts() + rates.get_yticklabels())


def test_a_label_that_no_font_can_draw_goes_by_its_number(crowd, monkeypatch):
    bundled = [font for font in font_manager.fontManager.ttflist if "DejaVu" in font.name]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", bundled)
    names = {text.get_text() for text in texts_of(mtsim.figures.win_rates(crowd))}
    assert {"strategy #5", "Жадный"} <= names


def test_a_non_latin_label_uses_an_installed_font(crowd):
    if not any("CJK" in font.name for font in font_manager.fontManager.ttflist):
        pytest.skip("no CJK font is installed")
    assert "列车大师" in {text.get_text() for text in texts_of(mtsim.figures.win_rates(crowd))}


@pytest.mark.parametrize("text", [LONG, "列车" * 40, "x" * 200, "planner,chain_bonus=12,depth=3"])
def test_a_long_label_is_folded_and_keeps_its_end(text):
    lines = drawing.folded(text, 16).split("\n")
    assert len(lines) == 2
    assert max(map(cell_len, lines)) <= 16
    assert lines[1].endswith(text[-3:])


def test_a_second_report_replaces_only_its_own_files(crowd_page, pair, here, cli):
    out = Path(shutil.copytree(crowd_page.parent, here / "reports" / "pair"))
    (out / "notes.txt").write_text("mine")
    (out / "opener.csv").write_text("edited")
    done = cli("report", pair.path, DISPLAY="", MPLBACKEND="TkAgg")
    assert Path(done.stdout.strip()) == Path("reports/pair/index.html")
    assert listing(out) == files_of(OF_GAMES) | {"notes.txt", "opener.csv"}
    words = words_of(out / "index.html")
    assert "greedy wins most" in words
    for text in (words, done.stderr):
        assert "needs --log rounds" in text
        assert "needs --log turns" in text


@pytest.mark.parametrize("name", ["index.html", "scores.png"])
def test_a_file_of_the_users_is_never_overwritten(pair, here, name):
    (here / name).write_text("mine")
    for out, message in ((here, name), (here / name / "deeper", "in the way")):
        with pytest.raises(mtsim.InputError, match=message):
            pair.report(out)
    assert [file.read_text() for file in here.iterdir()] == ["mine"]


def test_an_interrupted_report_is_tidied_by_the_next(here, monkeypatch):
    folder.publish(here, {"a": b"1", "b": b"1", "stale": b"1"})
    write = folder.write_whole

    def stop_at_b(path, content):
        if path.name == "b":
            raise KeyboardInterrupt
        write(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder, "write_whole", stop_at_b)
        folder.publish(here, {"a": b"2", "b": b"2"})
    folder.publish(here, {"b": b"3"})
    assert listing(here) == {"b"}


def test_a_full_disk_is_named(pair, crowd, here, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(mtsim.RunError, match=r"in elsewhere: No space.*Free some space"):
        pair.report("elsewhere")
    with pytest.raises(mtsim.InputError, match=r"game\.html: No space.*Free some space"):
        crowd.replay(0, html="game.html")
    with pytest.raises(mtsim.RunError, match=re.escape(f"{tempfile.gettempdir()}: No space")):
        pair.replay(0)  # it has no turn log
    assert not [path for path in here.rglob("*") if path.is_file()]


def test_classic_rules_have_no_word_figures(here):
    path = play("run", rules="classic", log="rounds").report()
    assert listing(path.parent) == files_of(OF_GAMES + OF_ROUNDS)
    assert "no word dominoes" in words_of(path)


def test_one_game_of_one_strategy_still_makes_a_report(here):
    words = words_of(play("run", ["random"], 1, set={"rounds": 1}).report())
    assert "Who wins" not in words
    assert "too few games to value" in words
    assert not re.search(r"\bnan\b", words)


@pytest.mark.parametrize(
    ("name", "message"), [("hand_sizes", "--log turns"), ("sweep", "mtsim sweep")]
)
def test_a_figure_that_cannot_be_drawn_says_why(pair, name, message):
    with pytest.raises(mtsim.InputError, match=message):
        getattr(mtsim.figures, name)(pair.path)
    assert not pyplot.get_fignums()


def test_a_notebook_shows_the_standings(crowd):
    summary = crowd._repr_html_()
    assert "<b>" not in summary
    for row in crowd.win_rates().to_dict("records"):
        assert row["strategy"] in words_of(summary)
        assert f"({row['low']:.1%} to {row['high']:.1%})" in summary


def test_a_narrow_interval_gets_the_decimals_that_it_needs():
    assert interval(0.2131, 0.2129, 0.2133, ".1%") == "21.31% (21.29% to 21.33%)"
    assert interval(0.25, 0.25, 0.25, ".1%") == "25.0% (25.0% to 25.0%)"


def test_figures_need_only_a_plain_import_and_no_engine():
    code = "import mtsim, sys; mtsim.figures.win_rates; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def verdict(wins):
    """The findings on who wins, for strategies with a seat each and so many wins."""
    games = sum(wins)
    rates = [Sums(games, won, games, won, won, games).share() for won in sorted(wins, reverse=True)]
    run = types.SimpleNamespace(
        ranking=pd.DataFrame(rates, columns=["win_rate", "low", "high"]),
        par=1 / len(wins),
        stored=types.SimpleNamespace(game_count=games),
    )
    return re.sub(f"[{NAME_START}{NAME_END}]", "", " ".join(run_findings.who_wins(run)))


@pytest.mark.parametrize("strategies", [2, 8])
def test_equal_strategies_are_seldom_told_apart(strategies):
    trials = np.random.default_rng(1).multinomial(1000, [1 / strategies] * strategies, 400)
    claims = [bool(re.search("wins most|par:", verdict(wins))) for wins in trials.tolist()]
    assert 0 < np.mean(claims) <= 0.065


def test_a_real_lead_is_claimed_and_a_close_one_is_not():
    assert "0 wins most: 40.0%" in verdict([400, 300, 200, 100])
    close = verdict([400, 390, 110, 100])
    assert "cannot be told apart from 1." in close
    assert "Above par: 0 and 1. Below par: 2 and 3." in close


def test_a_sweep_has_a_report(here, page):  # noqa: F811
    table = mtsim.sweep("players=2,4", ["greedy", "random"], 100, seed=1, jobs=1, out="sweep")
    path = Path("report/index.html")
    app(["report", "sweep", "--out", "report"], standalone_mode=False)
    names = ["sweep", "sweep_scores", "sweep_lengths", "sweep_blocked"]
    names += ["sweep_words", "sweep_skill", "sweep_luck", "sweep_seats"]
    assert listing(path.parent) == files_of(names)
    words, shorter = words_of(path), -table["minutes_change"].iloc[-1]
    assert "greedy clearly wins most at players = 2 and 4" in words
    assert re.search(rf"A game's length falls from .* minutes, by {shorter:.1f}", words)
    for name in names:
        assert getattr(mtsim.figures, name)(table).get_xlabel() == "Value of players"
    page.goto(path.resolve().as_uri())
    scores = page.locator("#sweep_scores + div tbody tr").all_inner_texts()
    for shown, row in zip(
        scores, table.sort_values(["strategy", "value"]).itertuples(), strict=True
    ):
        level = interval(row.mean_score, row.score_low, row.score_high, ",.1f")
        assert f"{row.strategy} {row.value} {level}" in " ".join(shown.split())
    assert_fits_a_small_phone(page)


def test_a_sweep_of_one_strategy_leads_with_the_word_and_where_it_breaks_even(here):
    options = {"seed": 1, "jobs": 1, "out": "sweep"}
    table = mtsim.sweep("points.wild=0:600:300", "planner,urgency=0", 400, **options)
    app(["report", "sweep", "--title", "<b>Wild</b> & $x$"], standalone_mode=False)
    source = Path("reports/sweep/index.html").read_text("utf-8")
    assert "<h1>&lt;b&gt;Wild&lt;/b&gt; &amp; $x$</h1>" in source
    assert re.findall('<figure id="(.*)"', source)[0] == "sweep_words"
    words, (first, _, last) = words_of(source), table["wild_value"]
    assert "win rate" not in words.lower()
    fall = f"Wild's value falls from {first:+.1f} to {last:+.1f} points a round"
    assert words.partition("The words")[2].strip().startswith(fall)
    zero = table["wild_break_even"][0]
    assert f"Wild stops being worth having above points.wild = {int(zero)} (" in words
    assert mtsim.figures.sweep(table).has_data()  # though the page leaves it out


def test_a_runs_page_says_how_long_it_takes_for_skill_to_show(here):
    run = play("run", games=400, players=4, log="rounds", set={"seconds_per_turn": 30})
    text = " ".join(
        each for found in run_findings.run_findings(RunSubject(run._stored)) for each in found[1]
    )
    rounds = run.rounds.collect().to_pandas()
    by_round = rounds.groupby(["game", "round"])
    assert f"lasts {by_round.turns.first().sum() / 400 / 2:.1f} (" in text
    lowest = rounds.score == by_round.score.transform("min")
    wins = lowest / lowest.groupby([rounds.game, rounds["round"]]).transform("sum")
    assert f"wins a single round {wins[rounds.strategy == 'greedy'].mean():.1%} (" in text
    # From single rounds: luck's variance over skill's.
    margin = by_round.score.transform("mean") - rounds.score
    edge = margin.groupby(rounds.strategy).transform("mean")
    low, high = re.search(r"It takes \S+ \((\S+) to (\S+)\) rounds", text).groups()
    assert float(low) < (margin - edge).var() / edge.var() < float(high) < 3 * float(low)


@pytest.mark.parametrize(
    ("setting", "gap"), [("points.wild=0,10,20,50,1000", 10), ("minutes=10,10.5,90", 0.5)]
)
def test_a_sweeps_dots_stay_by_their_values(here, setting, gap):
    strategies = [f"{label}=greedy" for label in "abcd"]
    table = mtsim.sweep(setting, strategies, 2, seed=1, jobs=1, log="games")
    for figure in (mtsim.figures.sweep, mtsim.figures.sweep_scores):
        drawn = np.array([bars.lines[0].get_xdata() for bars in figure(table).containers], float)
        assert np.abs(drawn - table["value"].unique()).max() < gap / 8
        assert len(np.unique(drawn)) == drawn.size


def test_a_sweep_of_a_rule_that_changes_nothing_claims_nothing(here):
    options = {"seed": 1, "jobs": 1, "out": "sweep", "log": "games", "rules": "classic"}
    mtsim.sweep("self_target=false,true", ["greedy", "random"], 30, **options)
    app(["report", "sweep"], standalone_mode=False)
    words = words_of(Path("reports/sweep/index.html"))
    assert "Each strategy's win rate." in words.partition("No clear change")[2]
    assert not re.search("rises|falls|improves|worsens", words)
    assert "needs --log rounds" in words


def test_a_timing_study_has_a_report(here):
    table = mtsim.timing(["random"], 60, 3, seed=1, jobs=1, out="timing")
    app(["report", "timing"], standalone_mode=False)
    assert listing(Path("reports/timing")) == files_of(["timing", "timing_targets"])
    assert "Wild: " in words_of(Path("reports/timing/index.html"))
    drawn = mtsim.figures.timing("timing").containers[0].lines[0].get_xdata()
    wanted = table.query("target == 'chosen' and stage != 'any'")["gain"]
    assert wanted.notna().any()
    assert np.allclose(np.asarray(drawn, float), wanted, equal_nan=True)
    assert mtsim.figures.timing_targets(table).has_data()
