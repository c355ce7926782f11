"""A run's findings in plain sentences. None claims more than its intervals support."""

import itertools
import math

import pandas as pd

from mtsim._util.limits import POOLED
from mtsim._util.messages import as_text, counted, in_words, interval
from mtsim.analysis import patterns
from mtsim.analysis.patterns import game_lengths, minutes_a_turn
from mtsim.analysis.skill import round_wins, rounds_to_show, skill_and_luck
from mtsim.analysis.stats.intervals import Estimate, estimate_in
from mtsim.analysis.stats.regression import FEWEST_GAMES
from mtsim.analysis.words.values import values_in_set
from mtsim.experiments.report.run_subject import RunSubject
from mtsim.report.claims import Finding, cautious, close_rivals, named, scaled, side_of, some_of
from mtsim.rules.ruleset import is_uneven


def game_length(run: RunSubject) -> list[str]:
    rules, turns = run.stored.manifest.rules, estimate_in(run.table(game_lengths).iloc[0], "turns")
    minutes = interval(*scaled(turns, minutes_a_turn(rules)), ",.1f")
    return [f"A game lasts {minutes} minutes, at {as_text(rules.seconds_per_turn)} seconds a turn."]


def skill_findings(run: RunSubject, has_leaders: bool) -> list[str]:
    """Sentences on skill and luck. `has_leaders` says whether the win rates differ."""
    split = run.table(skill_and_luck).iloc[0]
    skill, luck = estimate_in(split, "skill"), estimate_in(split, "luck")
    if run.stored.game_count < FEWEST_GAMES or math.isnan(luck.value):
        return ["These games are too few, or too alike, to tell skill from luck."]
    swing = (
        "Luck typically swings a "
        f"{'team' if run.stored.manifest.rules.partners else 'player'}'s final score by "
        f"{interval(*luck, ',.1f')} points, "
        "against the mean of their opponents'."
    )
    if len(run.labels) == 1:
        return [swing, "To measure skill, play two strategies that differ."]
    share = (
        f"Skill is {interval(*skill, '.1%')} of the result: who is playing explains that share of "
        "the variance in a game's margin."
    )
    return [share, swing, *(_one_round(run) + _rounds_needed(run, skill) if has_leaders else [])]


def _one_round(run: RunSubject) -> list[str]:
    if not run.stored.has("rounds"):
        return []
    best = run.ranking.index[0]
    wins = estimate_in(run.table(round_wins).set_index("strategy").loc[best], "wins")
    return [
        f"{named(best)}, with the highest win rate, wins a single round {interval(*wins, '.1%')} "
        f"of the time per seat, where par is {run.par:.1%}."
    ]


def _rounds_needed(run: RunSubject, skill: Estimate) -> list[str]:
    rules, has_rounds = run.stored.manifest.rules, run.stored.has("rounds")
    if not skill.low or (is_uneven(rules) and not has_rounds):
        return []
    rounds = run.table(game_lengths)["rounds"].iloc[0] if has_rounds else rules.rounds
    needed = interval(*rounds_to_show(skill, rounds), ",.1f")
    return [
        f"It takes {needed} rounds for skill to show as strongly as luck does. A game has "
        f"{as_text(round(float(rounds), 1))}."
    ]


#: By strategy, and then by word.
ByStrategy = dict[str, dict[str, Estimate]]


def word_findings(run: RunSubject) -> list[str]:
    if not run.words:
        return ["These rules have no word dominoes."]
    if not run.stored.has("rounds"):
        return ["To measure the words, play the run again with --log rounds."]
    known = run.table(values_in_set).dropna(subset="value").sort_values("value", ascending=False)
    if len(run.labels) == 1:
        known = known[known["strategy"] == POOLED]
    # The `sure` intervals all hold together.
    shown: ByStrategy = {}
    sure: ByStrategy = {}
    for row in known.to_dict("records"):
        label, word, value = (
            row["strategy"],
            row["word"].capitalize(),
            estimate_in(row, "value", ""),
        )
        shown.setdefault(label, {})[word] = value
        sure.setdefault(label, {})[word] = cautious(value, len(known), run.stored.game_count)
    if POOLED not in shown:
        return ["There are too few games to value any word."]
    pooled = sure.pop(POOLED)
    whose = " over all strategies" if len(run.labels) > 1 else ""
    sentences = _effects(shown[POOLED], pooled, whose) + _best_word(
        known[known["strategy"] == POOLED]
    )
    if len(sure) > 1:
        sentences.append(" ".join([_widest_gap(shown, sure), *_exceptions(sure, pooled)]))
    return sentences


def _effects(shown: dict[str, Estimate], sure: dict[str, Estimate], whose: str) -> list[str]:
    helping = [word for word, value in sure.items() if value.low > 0]
    hurting = [word for word, value in reversed(sure.items()) if value.high < 0]
    sentences = [
        f"Words that {verb} when dealt in place of a numbered tile, in points a round{whose}: "
        + in_words(f"{word} {interval(*shown[word], '+.1f')}" for word in words)
        + "."
        for verb, words in (("help", helping), ("hurt", hurting))
        if words
    ]
    others = [word for word in sure if word not in helping + hurting]
    if unsure := [word for word in others if shown[word].low > 0 or shown[word].high < 0]:
        figures = in_words(f"{word} {interval(*shown[word], '+.1f')}" for word in unsure)
        sentences.append(f"Not yet sure, among so many comparisons{whose}: {figures}.")
    if unclear := [word for word in others if word not in unsure]:
        sentences.append(f"No clear effect{whose}: {in_words(unclear)}.")
    return sentences


def _best_word(ranked: pd.DataFrame) -> list[str]:
    """A sentence on the best word, by the test of each difference that `words` prints."""
    best, *others = ranked["word"].str.capitalize()
    alike = [word for word in others if word.lower() in ranked["indistinct_from"].iloc[0].split()]
    if alike == others:
        return []
    if alike:
        return [f"{best} is highest, but cannot be told from {in_words(alike)}."]
    return [f"{best} is clearly worth most."]


def _widest_gap(shown: ByStrategy, sure: ByStrategy) -> str:
    gaps = [
        (sure[more][word].low - sure[less][word].high, word, more, less)
        for more, less in itertools.permutations(sure, 2)
        for word in sure[more].keys() & sure[less].keys()
    ]
    if not gaps or max(gaps)[0] <= 0:
        return "No word is clearly worth more to one strategy than to another."
    _, word, *labels = max(gaps)
    worths = (f"{interval(*shown[label][word], '+.1f')} to {named(label)}" for label in labels)
    return f"The clearest gap between strategies: {word} is worth {in_words(worths, 'but')}."


def _exceptions(sure: ByStrategy, pooled: dict[str, Estimate]) -> list[str]:
    """Harm that the pooled figures hide."""
    sentences = []
    for word, overall in pooled.items():
        hurt = [named(label) for label, own in sure.items() if word in own and own[word].high < 0]
        if hurt and overall.high >= 0:
            sentences.append(f"{word} clearly hurts {some_of(hurt)}.")
    return sentences


def run_findings(run: RunSubject) -> list[Finding]:
    found = [Finding("Who wins", who_wins(run))] * (len(run.labels) > 1)
    found.append(Finding("Which words matter", word_findings(run)))
    found.append(Finding("Skill and luck", skill_findings(run, _has_leaders(run))))
    found.append(Finding("Where you sit", _seats(run) + _opener(run)))
    if run.stored.has("rounds"):
        found.append(Finding("How it goes", game_length(run) + _rounds(run) + _leader(run)))
    return found


def _rates(run: RunSubject) -> dict[str, Estimate]:
    return {named(label): estimate_in(row, "win_rate", "") for label, row in run.ranking.iterrows()}


def _has_leaders(run: RunSubject) -> bool:
    """Whether `who_wins` finds any difference."""
    rates = _rates(run)
    return len(rates) > 1 and (not close_rivals(rates) or bool(_against_par(rates, run.par)))


def who_wins(run: RunSubject) -> list[str]:
    rates = _rates(run)
    best, *rivals = rates
    if not rivals:
        return [f"Only {best} played, so each seat wins its fair share, {run.par:.1%}."]
    close = close_rivals(rates)
    record = f"{interval(*rates[best], '.1%')} of games per seat, where par is {run.par:.1%}"
    if not close:
        second = f"{rivals[0]}, the next best," if len(rivals) > 1 else rivals[0]
        sentences = [
            f"{best} wins most: {record}.",
            f"That is clearly ahead of {second} at {interval(*rates[rivals[0]], '.1%')}.",
        ]
    else:
        games = counted(run.stored.game_count, "game")
        sentences = [
            f"There is no clear winner in {games}.",
            f"{best} wins {record}, but cannot be told apart from {some_of(close)}.",
        ]
    return [" ".join(sentences)] + (_against_par(rates, run.par) if len(rivals) > 1 else [])


def _against_par(rates: dict[str, Estimate], par: float) -> list[str]:
    sides = {label: side_of(rate, par, len(rates)) for label, rate in rates.items()}
    groups = [
        f"{heading} par: {some_of(labels)}."
        for heading, wanted in (("Above", 1), ("Below", -1))
        if (labels := [label for label, side in sides.items() if side == wanted])
    ]
    return [" ".join(groups)] if groups else []


def _seats(run: RunSubject) -> list[str]:
    rates = [
        estimate_in(row, "win_rate") for _, row in run.table(patterns.seat_win_rates).iterrows()
    ]
    unusual = [
        f"seat {seat} wins {interval(*rate, '.1%')}"
        for seat, rate in enumerate(rates)
        if side_of(rate, run.par, len(rates))
    ]
    if not unusual:
        return ["No seat wins clearly more or less than par."]
    return [f"Seats differ from the par of {run.par:.1%}: {in_words(unusual)}."]


def _opener(run: RunSubject) -> list[str]:
    if not run.stored.has("turns"):
        return []
    saved = estimate_in(run.table(patterns.opener_advantage).iloc[0], "saved")
    side = side_of(saved, 0, among=1, games=run.stored.game_count)
    if not side:
        return ["Opening a round has no clear effect on the score."]
    effect = f"{'saves' if side > 0 else 'costs'} {interval(*scaled(saved, side), '.1f')}"
    return [f"Opening a round {effect} points against the table's mean."]


def _rounds(run: RunSubject) -> list[str]:
    turns, blocked = (estimate_in(run.overall_rounds, name) for name in ("turns", "blocked"))
    return [
        f"A round lasts {interval(*turns, '.1f')} turns on average, and "
        f"{interval(*blocked, '.1%')} of rounds are blocked."
    ]


def _leader(run: RunSubject) -> list[str]:
    leaders = run.table(patterns.leaders)
    if leaders.empty:
        return []
    halfway = leaders.iloc[(len(leaders) - 1) // 2]
    wins = interval(*estimate_in(halfway, "wins"), ".1%")
    return [f"The leader after round {halfway['round']:.0f} goes on to win {wins} of games."]
