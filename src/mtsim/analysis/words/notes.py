"""What a table of word values means, in sentences."""

import itertools
import math
from collections.abc import Sequence
from operator import itemgetter

from mtsim._util.limits import POOLED
from mtsim._util.messages import in_words
from mtsim.analysis.stats.crossing import limit_text
from mtsim.analysis.stats.intervals import Estimate, estimate_in
from mtsim.analysis.stats.regression import FEWEST_GAMES
from mtsim.analysis.words.values import NOT_IN_SET, TOO_FEW_GAMES, WordRow
from mtsim.rules.files import differences
from mtsim.rules.ruleset import PRESETS, Rules, words_in
from mtsim.store.manifest import Manifest, resume_command
from mtsim.store.plans import Plan
from mtsim.store.reader import StoredRun

#: Their weights suit `deluxe`. `random` and `greedy` have none, and the others read the rules.
_TUNED = ("planner", "hoarder", "blocker")
#: These only say when the game stops.
_NOT_OF_PLAY = ("rounds", "minutes", "seconds_per_turn", "engines", "target_score")


def tuning_note(runs: Sequence[Manifest | Plan]) -> str:
    """A line of warning if any of these runs values words with such a bot, and else empty."""
    targets = {each.target for run in runs if _is_unusual(run.rules) for each in run.entrants}
    bots = [name for name in _TUNED if f"builtin:{name}" in targets]
    if not bots:
        return ""
    return (
        f"{in_words(bots)} {'is' if len(bots) == 1 else 'are'} tuned for the deluxe rules, so the "
        "words' values under other rules can mislead. The bot expert adapts to the rules."
    )


def _is_unusual(rules: Rules) -> bool:
    changed = set(differences(rules, PRESETS["deluxe"]))
    return bool(words_in(rules) and changed.difference(_NOT_OF_PLAY))


_GAMES_TO_HALVE = 4  # an interval shrinks with the square root of the games

MEANING = (
    "A word's value is how many points a player gains in a round, against the mean of their "
    "opponents, by being dealt it in place of a random numbered tile. Positive is good. It is net "
    "of the word's penalty, and holds against these opponents under these rules."
)
TEAM_MEANING = "With partners, the gain is in the mean of the team's two scores."
DRAWN_MEANING = (
    "Its value when drawn is the same gain, when a player draws on their turn and the tile is that "
    "word and not one of the boneyard's numbered tiles."
)


def word_notes(stored: StoredRun, rows: Sequence[WordRow]) -> list[str]:
    """Paragraphs to show beside `rows`, which is what `word_rows(stored)` returned."""
    absent = list(dict.fromkeys(row["word"] for row in rows if row["note"] == NOT_IN_SET))
    if len(absent) == len(stored.manifest.rules.words):
        return ["This run's set has no words, so there is nothing to value."]
    notes = [MEANING, DRAWN_MEANING] if stored.has("turns") else [MEANING]
    if stored.manifest.rules.partners:
        notes.append(TEAM_MEANING)
    if absent:
        notes.append(f"Not in this set, so not valued: {_listed(absent)}.")
    if any(row["note"] == TOO_FEW_GAMES for row in rows):
        notes.append(
            f"Too few games for some values: each needs at least {FEWEST_GAMES} games in which "
            "that strategy was dealt that word. Play more, with `mtsim resume --games`."
        )
    known = [row for row in shown_rows(rows) if not math.isnan(row["value"])]
    for label, group in itertools.groupby(known, itemgetter("strategy")):
        if len(its := list(group)) > 1:
            notes.append(_contrasts(label, its))
    if known:
        games = _GAMES_TO_HALVE * stored.game_count
        notes.append(
            f"About {games:,} games in all would halve the intervals: "
            f"{resume_command(stored.path, '--games', games)}"
        )
    return notes


def break_even_notes(key: str, rows: Sequence[WordRow]) -> list[str]:
    """For a sweep's rows: where each word's value reaches zero, if it does."""
    zeros = {(row["strategy"], row["word"]): estimate_in(row, "break_even") for row in rows}
    curves: dict[tuple[str, str], dict[float, Estimate]] = {each: {} for each in zeros}
    for row in rows:
        curves[row["strategy"], row["word"]][row["setting"]] = estimate_in(row, "value", "")
    return [
        f"{_whose(label)}, {word.capitalize()}'s value is negative "
        f"{limit_text(key, curves[label, word], at)}."
        for (label, word), at in zeros.items()
        if not math.isnan(at.value)
    ]


def _whose(label: str) -> str:
    return "With all strategies pooled" if label == POOLED else f"For {label}"


def shown_rows(rows: Sequence[WordRow]) -> list[WordRow]:
    """Without the pooled rows, if they only repeat those of the one strategy."""
    own = [row for row in rows if row["strategy"] != POOLED]
    return own if len({row["strategy"] for row in own}) == 1 else list(rows)


def _contrasts(label: str, rows: Sequence[WordRow]) -> str:
    ranked = sorted(rows, key=itemgetter("value"), reverse=True)
    alike = {row["word"]: row["indistinct_from"].split() for row in ranked}
    whose = _whose(label)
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
