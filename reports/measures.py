"""The study's tables."""

import numpy as np
import pandas as pd
import polars as pl
from card import LINES
from estimates import BATCH, ESTIMATE, MARGIN, added, first_zero, from_batches, named
from extra_tile import numbered_tile
from games import FORMATS, LEVELS, OTHER_READINGS, TABLE_SIZES, VARIATIONS, VERSIONS, WORDS

import mtsim


def rates(run, by=None):
    return run.win_rates(by).rename(columns={"win_rate": "value"})


def rate_of(run, strategy):
    return dict(rates(run).set_index("strategy").loc[strategy, ESTIMATE])


def stacked(name, tables):
    return pd.concat([table.assign(**{name: key}) for key, table in tables.items()])


def ladder(games):
    table = stacked("players", {size: rates(games.ladder(size)) for size in TABLE_SIZES})
    return table[["players", "strategy", "games", *ESTIMATE, "par"]]


def skill(games):
    """The share of the variance in score, against the table's mean, that the strategy explains."""

    def explained(rows, *unit):
        ahead = pl.col("score") - pl.col("score").mean().over(*unit)
        rows = rows.select("game", "strategy", ahead=ahead)
        rows = rows.with_columns(expected=pl.col("ahead").mean().over("strategy", BATCH))
        return from_batches(rows, pl.col("expected").var() / pl.col("ahead").var())

    run = games.ladder()
    shares = {"round": explained(run.rounds, "game", "round"), "game": explained(run.games, "game")}
    return pd.DataFrame({"over": over, **share} for over, share in shares.items())


def _dealt_and_drawn(games, run, strategy):
    table = games.words(run, strategy)
    return stacked("how", {"dealt": table[ESTIMATE], "drawn": named(table, "drawn")[ESTIMATE]})


def words(games):
    tables = {name: _dealt_and_drawn(games, games.alike(name), name) for name in LEVELS}
    return stacked("strategy", tables).reset_index()


def stages(games):
    """How far each value moved from `expert`'s earlier model."""
    now, before = (
        _dealt_and_drawn(games, run, "expert").set_index("how", append=True)
        for run in (games.alike("expert"), games.earlier())
    )
    return added(now, before, -1).reset_index()


def holders(games):
    tables = [
        games.words(games.holding(holder, opponent), holder)[ESTIMATE].assign(
            holder=holder, opponents=opponent
        )
        for opponent in LEVELS
        for holder in LEVELS
    ]
    return pd.concat(tables).reset_index()


def no_tile(games):
    """A numbered tile, and then each word, against holding one tile fewer."""
    tables = {}
    for name in LEVELS:
        run = games.alike(name)
        dealt = games.words(run, name)[ESTIMATE]
        numbered = numbered_tile(run, games.hunts(run), dealt.value)
        tables[name] = pd.concat([pd.DataFrame(numbered, ["numbered"]), added(dealt, numbered)])
    return stacked("strategy", tables).reset_index(names="word")


def penalties(games):
    printed = games.words(games.alike("expert"), "expert")[ESTIMATE].reset_index()
    tables = [printed.assign(penalty=[mtsim.Rules().points[word] for word in printed.word])]
    for word in WORDS:
        table = games.penalties(word).rename(columns={"value": "penalty"})
        tables.append(named(table, f"{word}_value")[["penalty", *ESTIMATE]].assign(word=word))
    return pd.concat(tables).sort_values(["word", "penalty"])


def break_evens(games):
    """The penalty at which each word's value, and each end of its interval, falls to zero."""
    numbered = no_tile(games).query("strategy == 'expert' and word == 'numbered'").iloc[0]
    return pd.DataFrame(
        {"word": word, "against": against}
        | {end: first_zero(rows.penalty.to_numpy(), worth[end].to_numpy()) for end in ESTIMATE}
        for word, rows in penalties(games).groupby("word")
        for against, worth in {"numbered": rows, "none": added(rows, numbered)}.items()
    )


def timing(games):
    table = games.timing().query("target == 'chosen' and stage != 'any'")
    return table.rename(columns={"gain": "value"})[["word", "stage", "games", *ESTIMATE]]


def card(games):
    return pd.DataFrame({"against": name, **rate_of(games.card(name), "card")} for name in LEVELS)


def card_lines(games):
    """What the card loses without each line, on the same deals."""

    def results(without):
        run = games.card(without=without)
        margin = (pl.col("score").sum().over("game") - 4 * pl.col("score")) / 3 / run.rules.rounds
        own = run.games.with_columns(margin=margin).filter(pl.col("strategy") == "card")
        return own.select("game", "win", "margin")

    whole = results(0)
    pairs = {line: whole.join(results(line), on="game") for line in LINES}
    return pd.DataFrame(
        {"line": line, "name": name, "measure": measure}
        | from_batches(pairs[line], (pl.col(measure) - pl.col(f"{measure}_right")).mean())
        for line, name in LINES.items()
        for measure in ("win", "margin")
    )


def seats(games):
    return rates(games.alike("expert"), "seat")[["seat", *ESTIMATE, "par"]]


def engine(games):
    """The margin of a player who is dealt the engine. Everyone's averages zero."""
    dealt = pl.col("dealt").list.contains(pl.format("{}-{}", "engine", "engine"))
    rounds = games.alike("expert").rounds.select("game", margin=MARGIN, dealt=dealt)
    return pd.DataFrame([from_batches(rounds.filter("dealt"), pl.col("margin").mean())])


def _character(run):
    rounds = run.rounds.group_by("game", "round").agg(
        pl.col("turns").first(), blocked=~pl.col("went_out").any()
    )
    ranked = rates(run).sort_values("value", ascending=False)
    is_clear = np.all(ranked.low.to_numpy()[:-1] > ranked.high.to_numpy()[1:])
    order = {"order": " > ".join(ranked.strategy) if is_clear else "unclear"}
    return pd.DataFrame(
        {"measure": name, **estimate, **order}
        for name, estimate in {
            "expert": rate_of(run, "expert"),
            "turns": from_batches(rounds, pl.col("turns").sum() / pl.col("game").n_unique()),
            "blocked": from_batches(rounds, pl.col("blocked").mean()),
        }.items()
    )


def rule_changes(games):
    changes = {"Default": {}} | VARIATIONS | OTHER_READINGS
    return stacked(
        "rules", {name: _character(games.ladder(4, each)) for name, each in changes.items()}
    )


def reading_words(games):
    readings = {"Default": {}} | OTHER_READINGS
    tables = {name: games.words(games.experts(each), "expert") for name, each in readings.items()}
    return stacked("rules", tables).reset_index()[["rules", "word", *ESTIMATE]]


def versions(games):
    """Each of the maker's other words, when dealt, in a set that is otherwise as printed."""
    printed, rows = games.words(games.alike("expert"), "expert"), []
    for name, (word, changes) in VERSIONS.items():
        switches = {f"words.{word}.{key}": value for key, value in changes.items()}
        changed = games.words(games.experts(switches, 6_000), "expert").loc[[word], ESTIMATE]
        figures = {"value": changed, "change": added(changed, printed.loc[[word]], -1)}
        rows.append(stacked("measure", figures).assign(version=name))
    return pd.concat(rows).reset_index()


def format_words(games):
    tables = {
        name: games.words(games.experts(each, 8_000), "expert") for name, each in FORMATS.items()
    }
    return stacked("format", tables).reset_index()[["format", "word", *ESTIMATE]]


def format_luck(games):
    """Two experts and two planners. With partners, each two are a team."""
    runs = {name: games.two_levels(each) for name, each in FORMATS.items()}
    tables = {
        name: mtsim.balance(run)[["measure", *ESTIMATE]].dropna() for name, run in runs.items()
    }
    for name, run in runs.items():
        seats = 1 if run.rules.partners else 2  # whose wins add up
        wins = {end: seats * rate for end, rate in rate_of(run, "expert").items()}
        tables[name] = pd.concat([tables[name], pd.DataFrame([{"measure": "expert", **wins}])])
    return stacked("format", tables)


def finalists(games):
    return games.design()[0]


def edition(games):
    """The scorecards of the printed game and of the finalists."""
    return mtsim.balance(games.design()[1])
