"""What a table of word values means, in sentences."""

import itertools
from collections.abc import Sequence

import pandas as pd

from mtsim.analysis.stats.regression import FEWEST_GAMES
from mtsim.analysis.words.worth import NOT_IN_SET, TOO_FEW_GAMES
from mtsim.base.limits import POOLED
from mtsim.base.messages import in_words
from mtsim.store.manifest import resume_command
from mtsim.store.reader import StoredRun

_GAMES_TO_HALVE = 4  # an interval shrinks with the square root of the games

MEANING = (
    "A word's value is how many points a player gains in a round, against the mean of their "
    "opponents, by being dealt it in place of a random numbered tile. Positive is good. It is net "
    "of the word's penalty, and holds against these opponents under these rules."
)


def word_notes(stored: StoredRun, values: pd.DataFrame) -> list[str]:
    """Paragraphs to show beside `values`, which is what `word_values(stored)` returned."""
    absent = list(dict.fromkeys(values["word"][values["note"] == NOT_IN_SET]))
    if len(absent) == values["word"].nunique():
        return ["This run's set has no words, so there is nothing to value."]
    notes = [MEANING]
    if absent:
        notes.append(f"Not in this set, so not valued: {_listed(absent)}.")
    if (values["note"] == TOO_FEW_GAMES).any():
        notes.append(
            f"Too few games for some values: each needs at least {FEWEST_GAMES} games in which "
            "that strategy was dealt that word. Play more, with `mtsim resume --games`."
        )
    known = shown_rows(values).dropna(subset="value")
    for label, rows in known.groupby("strategy", sort=False):
        if len(rows) > 1:
            notes.append(_contrasts(str(label), rows))
    if len(known):
        games = _GAMES_TO_HALVE * stored.game_count
        notes.append(
            f"About {games:,} games in all would halve the intervals: "
            f"{resume_command(stored.path, '--games', games)}"
        )
    return notes


def shown_rows(values: pd.DataFrame) -> pd.DataFrame:
    """Without the pooled rows, if they only repeat those of the one strategy."""
    is_pooled = values["strategy"] == POOLED
    return values[~is_pooled] if values["strategy"][~is_pooled].nunique() == 1 else values


def _contrasts(label: str, rows: pd.DataFrame) -> str:
    ranked = rows.sort_values("value", ascending=False)
    alike = dict(zip(ranked["word"], ranked["indistinct_from"].str.split(), strict=True))
    whose = "With all strategies pooled" if label == POOLED else f"For {label}"
    pairs = len(rows) * (len(rows) - 1) // 2
    allowing = f", allowing for {pairs} comparisons" if pairs > 1 else ""
    if groups := _largest_groups(alike):
        return (
            f"{whose}{allowing}, these cannot be told apart yet: {'; '.join(map(_listed, groups))}."
        )
    return f"{whose}{allowing}, every word can be told from every other."


def _largest_groups(alike: dict[str, list[str]]) -> list[tuple[str, ...]]:
    """Groups in which no two words can be told apart, and to which no word can be added."""
    groups: list[tuple[str, ...]] = []
    for size in range(len(alike), 1, -1):
        groups += [
            group
            for group in itertools.combinations(alike, size)
            if all(b in alike[a] for a, b in itertools.combinations(group, 2))
            and not any(set(group) <= set(larger) for larger in groups)
        ]
    return sorted(groups, key=lambda group: [list(alike).index(word) for word in group])


def _listed(words: Sequence[str]) -> str:
    return in_words(word.capitalize() for word in words)
