"""Invented words, partners and uneven games go through every command."""

import io

import polars as pl
import pytest

import mtsim
from harness import EVERY_EFFECT, word
from mtsim import InputError, Kind
from mtsim.analysis import patterns
from mtsim.testing import position

HOUSE = {"partners": True, "after_double": "anywhere", "draws": 2, "target_score": 250}
RULES = mtsim.Rules(EVERY_EFFECT | HOUSE)
WORDS = list(RULES.words)
ONE = {"seed": 1, "jobs": 1}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("house") / "run"
    return mtsim.run(["planner", "greedy"], 120, rules=RULES, log="turns", out=out, **ONE)


def test_pairs_sit_opposite_and_win_together(run):
    games = run.games.collect()
    teams = games.group_by("game", "team").agg(
        pl.col("strategy", "win").n_unique(), won=pl.col("win").first(), sum=pl.col("score").sum()
    )
    assert games["team"].to_list() == [0, 1, 0, 1] * 120
    assert set(teams["strategy"]) == set(teams["win"]) == {1}
    lowest = pl.col("sum") == pl.col("sum").min().over("game")
    assert teams.select((pl.col("won") == lowest / lowest.sum().over("game")).all()).item()
    assert 40 < games.filter(seat=0, strategy="planner").height < 80


def test_a_team_is_one_observation(run):
    rates = run.win_rates()
    assert list(rates.par) == [0.5, 0.5] and rates.win_rate.sum() == pytest.approx(1)
    rate, width = rates.win_rate[0], rates.high[0] - rates.low[0]
    assert rate > 0.6 and width == pytest.approx(
        2 * 1.96 * (rate * (1 - rate) / 120) ** 0.5, rel=0.15
    )


def test_totals_run_up_to_the_target(run):
    last = run.rounds.group_by("game", "seat").agg(pl.col("total").last()).sort("game", "seat")
    assert last.collect()["total"].equals(run.games.collect()["score"], check_names=False)
    assert run.rounds.select("round").collect().n_unique() > 3
    assert patterns.leaders(run._stored).wins.between(0, 1).all()


def test_the_log_alone_accounts_for_every_tile(run):
    dealt = {
        row[:3]: row[3]
        for row in run.rounds.select("game", "round", "seat", "dealt").collect().rows()
    }
    for row in run.turns.collect().iter_rows(named=True):
        hand, other = (dealt.get((row["game"], row["round"], row[n])) for n in ("seat", "target"))
        if row["action"] in ("open", "place", "word"):
            hand.remove(row["tile"])
        elif row["action"] in ("hunt", "draw", "gain"):
            hand.append(row["tile"])
            if other is not None:
                other.remove(row["tile"])
        if row["got"] and row["gave"]:
            other.remove(row["got"]), hand.remove(row["gave"])
            other.append(row["gave"]), hand.append(row["got"])
        elif row["got"]:
            other.append(row["got"])
        assert len(hand) == row["hand_size"]
    left = run.rounds.select("left").collect()["left"]
    assert list(map(sorted, dealt.values())) == [sorted(each) for each in left]


def test_states_and_decisions_are_rebuilt(run):
    states = run.states.filter(pl.col("game") < 3).collect()
    assert (states["hand"].list.len() == states["hand_size"]).all()
    assert {"gain", "give"} <= set(states["action"])
    row = (
        run.decisions.filter(game=0)
        .collect()
        .filter(pl.col("legal").list.len() > 3)
        .row(0, named=True)
    )
    game = run.position(0, row["round"], row["step"])
    assert row["observation"] == mtsim.rl.v2.observe(game.view()).tolist()
    assert row["legal"] == list(map(mtsim.rl.v2.action_of, game.moves))
    with pytest.raises(InputError, match="Version 1"):
        mtsim.rl.observe(game.view())


def test_habits_agree_with_the_engines_own_views(run):
    words = run.word_values().set_index(["strategy", "word"])
    assert list(words.loc["planner"].index) == WORDS and words.loc["planner", "drawn"].notna().all()
    plays = (
        run.states.filter(action="word", tile="ambush", strategy="planner")
        .select("game", "round", "step", "seat", "target")
        .collect()
    )
    hits = fewest = 0
    for row in plays.iter_rows(named=True):
        view = run.position(row["game"], row["round"], row["step"]).view()
        target, sizes = (row["target"] - row["seat"]) % 4, view.hand_sizes[1::2]
        hits += target == (view.next_player or view.direction % 4)
        fewest += (view.hand_sizes[target] == min(sizes)) / sizes.count(min(sizes))
    ambush = words.loc["planner", "ambush"]
    assert [ambush.target_next, ambush.target_fewest] == pytest.approx(
        [hits / len(plays), fewest / len(plays)]
    )


def test_an_invented_twin_gets_the_same_value(here):
    twins = {
        "words.twin": word("opponent", "you take", "you give", points=30),
        "words.copy": word("opponent", "target draws 1", points=30),
    }
    words = (
        mtsim.run("planner", 4000, set=twins, log="turns", **ONE)
        .word_values()
        .groupby("word")
        .first()
    )
    for twin, printed in (("twin", "trade"), ("copy", "draw")):
        for name, high in (
            ("value", "high"),
            ("drawn", "drawn_high"),
            ("turns_held", "turns_held_high"),
        ):
            one, other = words.loc[twin], words.loc[printed]
            assert abs(one[name] - other[name]) < 2 * (one[high] - one[name])


def test_a_replay_tells_effects_and_hides_what_a_seat_did_not_see(run):
    whole, seen = (" ".join(run.replay(game, seat=seat) for game in range(3)) for seat in (None, 0))
    assert "everyone hands their neighbour" in whole and "as partners" in whole
    assert "gets a tile from" in seen and "gets a tile" not in whole


def test_the_report_prices_every_word(run, here):
    page = run.report(here / "page").read_text()
    assert "Switcheroo" in page and "par is 50.0%" in page


def test_timing_and_sweep_take_an_invented_word(here):
    timing = mtsim.timing("greedy", 3, rules=RULES, **ONE)
    assert list(timing.word.unique()) == WORDS
    assert set(timing[timing.word == "carousel"].target) == {"chosen"}
    sweep = mtsim.sweep("points.ambush=0,400", "greedy", 60, rules=RULES, **ONE)
    assert sweep.ambush_value.notna().all() and list(sweep.par) == [0.5, 0.5]
    sweep = mtsim.sweep(
        "words.skip.effects=[target skips 1],[you skip 2, you draw]", "greedy", 9, **ONE
    )
    assert list(sweep.value) == ["[target skips 1]", "[you skip 2,you draw 1]"]


def test_rank_seats_a_strategy_as_a_whole_team(here):
    ranked = mtsim.rank(["planner", "greedy"], games=600, rules="partners", **ONE)
    assert ranked.win_rate[0] == pytest.approx(0.5, abs=0.12) and ranked.win_rate[1] < 0.3


@pytest.mark.parametrize("name", ["random", "greedy", "hoarder", "blocker", "planner"])
def test_no_built_in_aims_at_its_partner_when_it_has_a_choice(here, name):
    turns = mtsim.run(
        name, 10, rules="partners", set={"self_target": True}, log="turns", **ONE
    ).turns
    aimed = turns.filter(pl.col("tile").is_in(["skip", "draw"]), action="word").collect()
    assert len(aimed) > 100 and not ((aimed["target"] - aimed["seat"]) % 4 == 2).any()


def test_advice_takes_words_partners_and_a_gift():
    seen = {"hand": "barter 9-4", "me": {"end": 9}}
    seen |= {f"opponent{seat}": {"end": seat, "hand_size": 3, "owes": 1} for seat in (1, 2, 3)}
    advice = mtsim.advise(seen, 1, rollouts=200, rules=RULES, judge="planner")
    assert "Barter with your partner, giving 9-4" in list(advice.move)
    game = position(["barter 1-0", "2-0 12-11", "3-0", "4-0"], rules=RULES)
    game.play("Barter with opponent 1, giving 1-0")
    assert mtsim.advise(game, 1, rollouts=400, judge="planner").move.str.startswith("give").all()


def test_a_person_plays_a_round_and_hands_over_tiles(here, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("help\nrules\n" + "1\n" * 900))
    played = mtsim.play("greedy", seed=3, rules=RULES, set={"count.carousel": 8, "rounds": 1})
    told = " ".join(capsys.readouterr().out.split())
    assert "You play with greedy 2 against" in told and "Give which tile?" in told
    assert played.turns.filter(action="give", seat=0).collect().height > 0


def test_the_environments_use_version_2():
    env = mtsim.rl.solo_env(lambda rng: [rng.choice(["greedy", "random"]).item()] * 3, RULES)
    kinds = set()
    for seed in range(3):
        (observation, info), is_over = env.reset(seed=seed), False
        env.action_space.seed(seed)
        while not is_over:
            kinds |= {move.kind for move in env.moves}
            assert observation.tolist() == mtsim.rl.v2.observe(env.view()).tolist()
            assert info["action_mask"].sum() == len(env.moves)
            observation, _, is_over, _, info = env.step(
                env.action_space.sample(info["action_mask"])
            )
        assert "illegal_action" not in info
    assert {Kind.WORD, Kind.GIVE} <= kinds
    assert mtsim.rl.env(4, "word_play").metadata["name"] == "mexican_train_v2"
