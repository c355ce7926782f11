"""The result table of `timing`, and the advice that its intervals support."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtsim._util.messages import counted, in_words
from mtsim.analysis.stats.intervals import UNKNOWN, Estimate, Sums, estimate_in
from mtsim.analysis.teams import margin_scale
from mtsim.rules.ruleset import Rules, words_in

#: A round's stages, by the smallest hand at the table.
STAGES = ("early", "middle", "late")
ANY_STAGE = "any"
EARLY_TILES, MIDDLE_TILES = 6, 3
#: One choice in this many is played out, by stage. Late ones are rare, and quick to finish.
SAMPLING = (24, 8, 1)

#: Whom a word is aimed at: the strategy's own pick, and then three rules of thumb.
TARGETS = ("chosen", "next", "fewest", "leader")


def stage_of(smallest_hand: int) -> int:
    """A place in STAGES."""
    return (smallest_hand < EARLY_TILES) + (smallest_hand < MIDDLE_TILES)


#: A cell with positions from fewer games than this gets no estimate.
MIN_GAMES = 30
CHOSEN = TARGETS[0]
#: Whom each fixed target is set against. Going round in a ring covers every pair once.
VERSUS = dict(zip(TARGETS[1:], (*TARGETS[2:], TARGETS[1]), strict=True))


Cell = tuple[str, str, str, str]


class TimingTable:
    """Sums by game, all of whole numbers, so the order of adding them makes no difference."""

    def __init__(self, labels: Sequence[str], rules: Rules, players: int) -> None:
        """`labels` has each entrant's."""
        self._labels, self._words = np.array(labels, object), list(rules.words)
        self._scale = margin_scale(players, rules.partners)
        self._cells = [
            (label, word, stage, target)
            for label, word in itertools.product(dict.fromkeys(labels), words_in(rules))
            for stage in (ANY_STAGE, *STAGES)
            for target in (TARGETS if rules.words[word].targets_a_seat else [CHOSEN])
        ]
        self._positions: Counter[Cell] = Counter()
        self._gains: dict[Cell, Sums] = defaultdict(Sums)
        self._edges: dict[Cell, Sums] = defaultdict(Sums)

    def add(self, entrants: NDArray[Any], positions: NDArray[Any], gains: NDArray[Any]) -> None:
        """Take in some games; see `forks.Tallies`."""
        for label, cells in itertools.groupby(self._cells, key=lambda cell: cell[0]):
            seated = self._labels[entrants] == label
            counts, totals = (
                np.einsum("gs,gs...->g...", seated, each) for each in (positions, gains)
            )
            for cell in cells:
                _, name, stage, target = cell
                word = self._words.index(name)
                weights = _weights(stage)
                count, total = (
                    _by_stage(each, word, target) @ weights for each in (counts, totals)
                )
                self._positions[cell] += int(_by_stage(counts, word, target)[:, weights > 0].sum())
                self._gains[cell] = self._gains[cell].plus(Sums.of(total, count))
                if target in VERSUS:
                    edge = total - _by_stage(totals, word, VERSUS[target]) @ weights
                    self._edges[cell] = self._edges[cell].plus(Sums.of(edge, count))

    @property
    def totals(self) -> list[list[Any]]:
        """All that has been taken in, as JSON values."""
        return [[self._positions[c], self._gains[c], self._edges[c]] for c in self._cells]

    def restore(self, totals: Sequence[Sequence[Any]]) -> None:
        for cell, (positions, gains, edges) in zip(self._cells, totals, strict=True):
            self._positions[cell] = positions
            self._gains[cell], self._edges[cell] = Sums(*gains), Sums(*edges)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame([self._row(cell) for cell in self._cells])

    def _row(self, cell: Cell) -> dict[str, object]:
        sums = self._gains[cell]
        return {
            **dict(zip(("strategy", "word", "stage", "target"), cell, strict=True)),
            "positions": self._positions[cell],
            **self._estimate(sums).fields("gain", ""),
            "games": int(sums.games),
            "versus": VERSUS.get(cell[-1]),
            **self._estimate(self._edges[cell]).fields("edge"),
        }

    def _estimate(self, sums: Sums) -> Estimate:
        return sums.scaled(self._scale).mean() if sums.games >= MIN_GAMES else UNKNOWN


def _by_stage(tally: NDArray[Any], word: int, target: str) -> NDArray[Any]:
    return tally[:, word, :, TARGETS.index(target)]


def _weights(stage: str) -> NDArray[Any]:
    """Over a whole round, a position counts for all those that were passed over in its stage."""
    return np.array(SAMPLING if stage == ANY_STAGE else [int(each == stage) for each in STAGES])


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
    """Write a paragraph on each word, for each strategy.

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
    """Say at which stages to play the word.

    Each stage comes before its verdict: "play it late" would say that earlier is worse.
    """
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
    """Say which target is better.

    Only a target that beats all the rest is the one to aim at.
    """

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
