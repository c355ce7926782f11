"""The tables behind the figures, against plain Python over the same rows."""

from collections import Counter, defaultdict
from statistics import mean

import pytest
from scipy import stats

import mtsim
from mtsim.analysis import patterns
from mtsim.store import reader

GAMES, PLAYERS = 60, 4


@pytest.fixture(scope="module", params=[{"minutes": 25}, {"engine": "placed", "rounds": 4}])
def run(request, tmp_path_factory):
    """Small tiles make ties common. It is stored in two parts, and timed games differ in length."""
    out = tmp_path_factory.mktemp("patterns") / "run"
    rules = {"max_pip": 6, "hand_size": 4, **request.param}
    mtsim.run(["greedy", "random", "again=greedy"], 25, PLAYERS, 3, jobs=1, set=rules, out=out)
    return mtsim.resume(out, GAMES, jobs=1)


@pytest.fixture
def stored(run, monkeypatch):
    monkeypatch.setattr(reader, "_GAMES_A_PIECE", dict.fromkeys(("games", "rounds", "turns"), 10))
    monkeypatch.setattr(patterns, "_GAMES_PAIRED_AT_ONCE", 7)
    return reader.StoredRun(run.path)


def grouped(table, *keys):
    groups = defaultdict(list)
    for row in table.collect().to_dicts():
        groups[tuple(row[key] for key in keys)].append(row)
    return groups


def assert_means(table, keys, column, samples):
    found = table.set_index(keys)[column].to_dict()
    assert found == pytest.approx({key: mean(values) for key, values in samples.items()})
    assert (table[f"{column}_low"] <= table[column]).all()
    assert (table[column] <= table[f"{column}_high"]).all()


def test_head_to_head(run, stored):
    ahead = defaultdict(list)
    for seats in grouped(run.games, "game").values():
        for me in seats:
            for you in (each for each in seats if each["strategy"] != me["strategy"]):
                result = 0.5 if me["score"] == you["score"] else me["score"] < you["score"]
                ahead[me["strategy"], you["strategy"]].append(float(result))
    assert_means(patterns.head_to_head(stored), ["strategy", "opponent"], "ahead", ahead)


def test_seats(run, stored):
    wins = {
        seat: [row["win"] for row in rows] for (seat,), rows in grouped(run.games, "seat").items()
    }
    assert_means(patterns.seat_win_rates(stored), "seat", "win_rate", wins)


def test_every_score_is_in_its_bin(run, stored):
    table, seats = patterns.score_histogram(stored), grouped(run.games, "strategy")
    assert table["count"].sum() == GAMES * PLAYERS
    for each in table.to_dict("records"):
        rows = seats[(each["strategy"],)]
        count = sum(each["score_from"] <= row["score"] <= each["score_to"] for row in rows)
        assert (each["count"], each["share"]) == (count, count / len(rows))


def test_round_lengths_and_blocking(run, stored):
    blocked, lengths, endings = defaultdict(list), defaultdict(list), Counter()
    for (_, round), seats in grouped(run.rounds, "game", "round").items():
        is_blocked = not any(seat["went_out"] for seat in seats)
        endings["blocked" if is_blocked else "went out"] += 1
        for key in (round, "all"):
            blocked[key].append(float(is_blocked))
            lengths[key].append(seats[0]["turns"])
    table = patterns.round_summary(stored)
    assert_means(table, "round", "blocked", blocked)
    assert_means(table, "round", "turns", lengths)
    assert patterns.length_histogram(stored).groupby("ending")["count"].sum().to_dict() == endings


def test_leaders(run, stored):
    wins, finals = defaultdict(list), grouped(run.games, "game")
    for game, rows in grouped(run.rounds, "game").items():
        totals = [0] * PLAYERS
        for round in range(1, rows[-1]["round"]):
            for row in (each for each in rows if each["round"] == round):
                totals[row["seat"]] += row["score"]
            leading = [row for row in finals[game] if totals[row["seat"]] == min(totals)]
            wins[round].append(mean(float(row["win"] > 0) for row in leading))
    assert_means(patterns.leaders(stored), "round", "wins", wins)


def test_word_plays_and_hand_sizes(run, stored):
    seats, words = grouped(run.rounds, "game", "round", "seat"), set(map(str, mtsim.Word))
    moments, sizes = defaultdict(list), defaultdict(list)
    for (*where, turn), rows in grouped(run.turns, "game", "round", "seat", "turn").items():
        [seat] = seats[tuple(where)]
        for row in rows:
            if row["action"] in ("word", "place") and row["tile"] in words:
                moments[seat["strategy"], row["tile"]].append(turn / seat["turns"])
        if turn:
            tenth = next(each for each in range(10) if 10 * turn <= (each + 1) * seat["turns"])
            sizes[seat["strategy"], (tenth + 0.5) / 10].append(rows[-1]["hand_size"])
    assert_means(patterns.word_plays(stored), ["strategy", "word"], "progress", moments)
    assert_means(patterns.hand_sizes(stored), ["strategy", "progress"], "tiles", sizes)


def test_the_opener_has_an_interval_by_game_over_the_sample(run, stored, monkeypatch):
    sample = 31
    monkeypatch.setattr(patterns, "SAMPLE_GAMES", sample)
    actions, saved = grouped(run.turns, "game", "round", "turn"), defaultdict(list)
    for (game, round), seats in grouped(run.rounds, "game", "round").items():
        if game < sample:
            opener = actions[game, round, 1][0]["seat"]
            saved[game].append(mean(seat["score"] for seat in seats) - seats[opener]["score"])
    table = patterns.opener_advantage(stored)
    first = table.iloc[0]
    assert first["games"] == sample
    assert first["saved"] == pytest.approx(mean(each for game in saved.values() for each in game))
    assert table["saved"].sum() == pytest.approx(0, abs=1e-9)
    if not run.rules.minutes:
        known = stats.ttest_1samp(list(map(mean, saved.values())), 0).confidence_interval()
        assert (first["saved_low"], first["saved_high"]) == pytest.approx(known)
