"""What a run shows about the words, in plain sentences."""

import itertools

import pandas as pd

from mtsim.analysis.stats.intervals import Estimate, estimate_in
from mtsim.analysis.words.worth import values_in_set
from mtsim.base.limits import POOLED
from mtsim.base.messages import in_words, interval
from mtsim.report.pages.claims import cautious, named, some_of
from mtsim.report.runs.run_subject import RunSubject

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
        label, word, value = row["strategy"], row["word"].title(), estimate_in(row, "value", "")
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
    """By the test of each difference that `words` prints."""
    best, *others = ranked["word"].str.title()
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
