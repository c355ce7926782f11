"""The result table of `timing`, as advice that claims only what its intervals support."""

import pandas as pd

from mtsim.analysis.intervals import Estimate, estimate_in
from mtsim.analysis.timing import CHOSEN, MIN_GAMES, VERSUS
from mtsim.messages import in_words
from mtsim.rules.stages import ANY_STAGE, EARLY_TILES, MIDDLE_TILES, STAGES

WHEN = {
    ANY_STAGE: "over the whole round",
    "early": "early",
    "middle": "mid-round",
    "late": "late",
}
WHOM = {
    "next": "the next player",
    "fewest": "the opponent with fewest tiles",
    "leader": "the leader",
}
#: What a reader needs beside the advice.
TIMING_NOTES = (
    "Gain is the points that playing a word now wins in the round, against the mean of the "
    "opponents, over making the strategy's best other move and playing on normally. So keeping a "
    "word means waiting one move, not holding it for good. It holds against these opponents.",
    f"Early, every hand has {EARLY_TILES} tiles or more; mid-round, the smallest has "
    f"{MIDDLE_TILES} to {EARLY_TILES - 1}; late, someone is down to {MIDDLE_TILES - 1} or fewer. "
    "The leader is the opponent with the lowest total.",
    "Intervals in the tables are 95%, each taken alone. The advice allows for the number of "
    "comparisons, so its intervals are wider and it can be more cautious. A figure needs positions "
    f"from {MIN_GAMES} games.",
)

#: Estimates by stage, and then by the target that gains and the one that it is set against.
Edges = dict[str, dict[str, dict[str, Estimate]]]


def timing_advice(results: pd.DataFrame) -> dict[str, list[str]]:
    """For each strategy, a paragraph on each word.

    By Bonferroni's correction, the chance that any claim about one strategy is false is under 5%.
    """
    advice = {}
    for strategy, rows in results.groupby("strategy", sort=False):
        claims = rows.gain[rows.target == CHOSEN].count() + rows.edge.count()
        advice[str(strategy)] = [
            _on_word(str(word), cells, claims) for word, cells in rows.groupby("word", sort=False)
        ]
    return advice


def _on_word(word: str, cells: pd.DataFrame, claims: int) -> str:
    gains: dict[str, Estimate] = {}
    edges: Edges = {}
    for row in cells.dropna(subset="gain").to_dict("records"):
        stage, target = row["stage"], row["target"]
        if target == CHOSEN:
            gains[stage] = estimate_in(row, "gain", "").widened(claims, row["games"])
            continue
        edge = estimate_in(row, "edge").widened(claims, row["games"])
        pairs = edges.setdefault(stage, {each: {} for each in VERSUS})
        pairs[target][row["versus"]] = edge
        pairs[row["versus"]][target] = Estimate(-edge.value, -edge.high, -edge.low)
    if not gains:
        return f"{word.title()}: too few positions to say anything. Play more games."
    return " ".join([f"{word.title()}: {_when(gains)}.", *_whom(edges)])


def _verdict(gain: Estimate | None) -> str:
    if gain is None:
        return "too few positions"
    return "play it" if gain.low > 0 else "keep it" if gain.high < 0 else "no clear difference"


def _when(gains: dict[str, Estimate]) -> str:
    stages: dict[str, list[str]] = {"play it": [], "keep it": []}
    for stage in STAGES:
        stages.setdefault(_verdict(gains.get(stage)), []).append(WHEN[stage])
    if not stages["play it"] and not stages["keep it"]:
        overall = _verdict(gains[ANY_STAGE])
        if overall in ("play it", "keep it"):
            return f"on average, {overall}; no one stage of the round gives a clear answer"
        return "no clear difference between playing it and keeping it"
    return "; ".join(
        f"{verdict} {'at every stage' if len(names) == len(STAGES) else in_words(names)}"
        for verdict, names in stages.items()
        if names
    )


def _whom(edges: Edges) -> list[str]:
    if ANY_STAGE not in edges:
        return []
    overall = edges[ANY_STAGE]
    if not any(any(edge) for others in overall.values() for edge in others.values()):
        return []  # with one opponent, say, every rule picks the same
    usual = _beaten(overall)
    sentences = [f"Aim at {_preference(usual, overall)}."] if usual else []
    for stage in STAGES:
        found = _beaten(edges.get(stage, {}))
        # A stage is worth a sentence only where it shows something that the whole round does not.
        if any(set(losers) - set(usual.get(winner, ())) for winner, losers in found.items()):
            opening = WHEN[stage].capitalize()
            sentences.append(f"{opening}, aim at {_preference(found, edges[stage])}.")
    return sentences or ["No target is clearly better than another."]


def _beaten(pairs: dict[str, dict[str, Estimate]]) -> dict[str, list[str]]:
    """Each target that clearly beats another, and whom it beats. An outright best is alone."""
    wins = {
        target: losers
        for target, others in pairs.items()
        if (losers := [other for other, edge in others.items() if edge.low > 0])
    }
    outright = {target: losers for target, losers in wins.items() if len(losers) == len(pairs) - 1}
    return outright or wins


def _preference(wins: dict[str, list[str]], pairs: dict[str, dict[str, Estimate]]) -> str:
    def lead(target: str, other: str) -> str:
        value, low, high = pairs[target][other]
        return f"{value:.1f} points ({low:.1f} to {high:.1f}) better than {WHOM[other]}"

    return "; or at ".join(
        f"{WHOM[target]}, which is {in_words([lead(target, other) for other in losers])}"
        for target, losers in wins.items()
    )
