"""Whether a word's value was measured with a bot that was made for other rules."""

from collections.abc import Sequence

from mtsim.base.messages import in_words
from mtsim.rules.ruleset import PRESETS, Rules, words_in
from mtsim.store.manifest import Manifest
from mtsim.store.plans import Plan

#: Their weights suit `deluxe`. `random` and `greedy` have none, and the others read the rules.
_TUNED = ("planner", "hoarder", "blocker")
#: These only say when the game stops.
_NOT_OF_PLAY = ("rounds", "minutes", "seconds_per_turn")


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
    usual = PRESETS["deluxe"]
    changed = {key for key, value in rules.to_dict().items() if value != usual[key]}
    return bool(words_in(rules) and changed.difference(_NOT_OF_PLAY))
