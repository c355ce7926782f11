"""The result table of `timing`, as advice that claims only what its intervals support."""

import pandas as pd

from mtsim.analysis.stats.intervals import UNKNOWN, Estimate, estimate_in
from mtsim.analysis.timing.gains import CHOSEN, MIN_GAMES, VERSUS
from mtsim.analysis.timing.stages import ANY_STAGE, EARLY_TILES, MIDDLE_TILES, STAGES
from mtsim.base.messages import counted, in_words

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

#: A gain that is surely smaller than this many points, either way, is said not to matter.
_SLIGHT_GAIN = 1
_PLAY, _KEEP, _UNCLEAR = "play it", "keep it", "too few games to say"
_SLIGHT = f"it matters by less than {counted(_SLIGHT_GAIN, 'point')}"

#: Estimates by stage, and then by the target that gains and the one that it is set against.
Edges = dict[str, dict[str, dict[str, Estimate]]]


def timing_advice(results: pd.DataFrame) -> dict[str, list[str]]:
    """For each strategy, a paragraph on each word.

    By Bonferroni's correction, the chance that any claim about any of them is false is under 5%.
    """
    claims = results.gain[results.target == CHOSEN].count() + results.edge.count()
    advice = {}
    for strategy, rows in results.groupby("strategy", sort=False):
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


def _verdict(gain: Estimate) -> str:
    if gain.low > 0:
        return _PLAY
    if gain.high < 0:
        return _KEEP
    return _SLIGHT if gain.low > -_SLIGHT_GAIN and gain.high < _SLIGHT_GAIN else _UNCLEAR


def _when(gains: dict[str, Estimate]) -> str:
    """Each stage comes before its verdict: "play it late" would say that earlier is worse."""
    stages: dict[str, list[str]] = {_PLAY: [], _KEEP: [], _SLIGHT: [], _UNCLEAR: []}
    for stage in STAGES:
        stages[_verdict(gains.get(stage, UNKNOWN))].append(stage)
    overall = _verdict(gains[ANY_STAGE])
    if overall in (_PLAY, _KEEP) and not stages[_PLAY] and not stages[_KEEP]:
        return f"on average, {overall}; no one stage of the round gives a clear answer"
    clauses: list[str] = []
    for verdict, names in stages.items():
        if len(names) == len(STAGES):
            return f"at every stage, {verdict}"
        if clauses and names == list(STAGES[:-1]):
            clauses.append(f"earlier, {verdict}")
        elif names:
            clauses.append(f"{in_words(WHEN[name] for name in names)}, {verdict}")
    return "; ".join(clauses)


def _sentence(clause: str) -> str:
    return f"{clause.capitalize()}."


def _whom(edges: Edges) -> list[str]:
    if ANY_STAGE not in edges:
        return []
    overall = edges[ANY_STAGE]
    if not any(any(edge) for others in overall.values() for edge in others.values()):
        return []  # with one opponent, say, every rule picks the same
    usual = _beaten(overall)
    sentences = [_sentence(_preference(usual, overall))] if usual else []
    for stage in STAGES:
        found = _beaten(edges.get(stage, {}))
        # A stage is worth a sentence only where it shows something that the whole round does not.
        if any(set(losers) - set(usual.get(winner, ())) for winner, losers in found.items()):
            sentences.append(_sentence(f"{WHEN[stage]}, {_preference(found, edges[stage])}"))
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
    """Only a target that beats all the rest is the one to aim at."""

    def lead(target: str, other: str) -> str:
        value, low, high = pairs[target][other]
        return f"{value:.1f} points ({low:.1f} to {high:.1f}) better than {WHOM[other]}"

    clauses = []
    for target, losers in wins.items():
        leads = in_words(lead(target, other) for other in losers)
        if len(losers) == len(pairs) - 1:
            return f"aim at {WHOM[target]}, which is {leads}"
        clauses.append(f"{WHOM[target]} is {leads}")
    return f"no target is clearly best, but {in_words(clauses)}"
