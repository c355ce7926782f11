"""How long a run's games are, and how much of them is skill, in plain sentences."""

import math

from mtsim.analysis.patterns.round_endings import game_lengths, minutes_a_turn
from mtsim.analysis.skill import round_wins, rounds_to_show, skill_and_luck
from mtsim.analysis.stats.intervals import Estimate, estimate_in
from mtsim.analysis.stats.regression import FEWEST_GAMES
from mtsim.base.messages import as_text, interval
from mtsim.report.pages.claims import named, scaled
from mtsim.report.runs.run_subject import RunSubject


def game_length(run: RunSubject) -> list[str]:
    rules, turns = run.stored.manifest.rules, estimate_in(run.table(game_lengths).iloc[0], "turns")
    minutes = interval(*scaled(turns, minutes_a_turn(rules)), ",.1f")
    return [f"A game lasts {minutes} minutes, at {as_text(rules.seconds_per_turn)} seconds a turn."]


def skill_findings(run: RunSubject, has_leaders: bool) -> list[str]:
    """`has_leaders` says whether the page has found that the strategies' win rates differ."""
    split = run.table(skill_and_luck).iloc[0]
    skill, luck = estimate_in(split, "skill"), estimate_in(split, "luck")
    if run.stored.game_count < FEWEST_GAMES or math.isnan(luck.value):
        return ["These games are too few, or too alike, to tell skill from luck."]
    swing = (
        f"Luck typically swings a player's final score by {interval(*luck, ',.1f')} points, "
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
    if not skill.low or (rules.minutes and not has_rounds):
        return []
    rounds = run.table(game_lengths)["rounds"].iloc[0] if has_rounds else rules.rounds
    needed = interval(*rounds_to_show(skill, rounds), ",.1f")
    return [
        f"It takes {needed} rounds for skill to show as strongly as luck does. A game has "
        f"{as_text(round(float(rounds), 1))}."
    ]
