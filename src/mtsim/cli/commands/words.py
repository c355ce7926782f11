"""`mtsim words`."""

import math
from operator import itemgetter
from typing import Any

from mtsim.cli import options as opt
from mtsim.cli.output import Columns, print_data, print_notes, print_table, with_interval
from mtsim.cli.streams import say

_WORD: Columns = {"Strategy": itemgetter("strategy"), "Word": lambda row: row["word"].capitalize()}
_VALUE: Columns = {"Value": lambda row: row["note"] or with_interval("value", "+.2f", "")(row)}
_DRAWN: Columns = {"Value when drawn": with_interval("drawn", "+.2f")}
_OWN_SCORE: Columns = {"Own score": with_interval("own_score", "+.2f")}
_FURTHER_EFFECTS: Columns = {
    "Going out": with_interval("going_out", "+.1%"),
    "Winning the game": with_interval("winning", "+.2%"),
}
_HABITS: Columns = {
    "Played": with_interval("played", ".1%"),
    "Caught": with_interval("caught", ".1%"),
    "Cost": with_interval("caught_cost", ".2f"),
}
_TURN_HABITS: Columns = {
    "Plays": with_interval("plays", ".2f"),
    "Turns held": with_interval("turns_held", ".1f"),
}
_TARGETS: Columns = {
    "Next player": with_interval("target_next", ".1%"),
    "Fewest tiles": with_interval("target_fewest", ".1%"),
    "Leader": with_interval("target_leader", ".1%"),
}
_HABITS_KEY = (
    "Played: copies dealt that had left the hand by the round's end. Caught: rounds that a player "
    "ended holding one. Cost: the points that this added to their average round."
)
_TURN_HABITS_KEY = "Plays: by a player in a round. Turns held: everyone's turns, for each copy."
_MORE = "--details adds the effects on going out and winning, and how the words were played."
_NO_TURNS = (
    "A run with --log turns also shows a word's value when drawn, how long it is held, and whom it "
    "targets."
)


def words(
    run: opt.RunFolder, details: opt.Details = False, output: opt.Output = opt.Format.TABLE
) -> None:
    """Print what each word domino is worth, with intervals."""
    from mtsim.analysis.words.notes import shown_rows, word_notes
    from mtsim.analysis.words.worth import NOT_IN_SET, word_rows
    from mtsim.store.reader import StoredRun

    stored = StoredRun(run)
    values = word_rows(stored)
    if print_data(values, output):
        return
    shown = shown_rows([row for row in values if row["note"] != NOT_IN_SET])
    if shown:
        say("What being dealt a word causes, with 95% intervals:\n")
        drawn = _DRAWN if stored.has("turns") else {}
        further = _FURTHER_EFFECTS if details else {}
        print_table(shown, {**_WORD, **_VALUE, **drawn, **_OWN_SCORE, **further}, left=(0, 1))
    print_notes(word_notes(stored, values))
    if shown and details:
        _print_habits(shown, stored.has("turns"))
    elif shown:
        print_notes([_MORE])


def _print_habits(values: list[dict[str, Any]], has_turns: bool) -> None:
    say("\nDescriptive only. These show what players did, and not what it caused:\n")
    print_table(values, {**_WORD, **_HABITS, **(_TURN_HABITS if has_turns else {})}, left=(0, 1))
    print_notes([f"{_HABITS_KEY} {_TURN_HABITS_KEY if has_turns else _NO_TURNS}"])
    aimed = [row for row in values if not math.isnan(row["target_next"])]
    if aimed:
        say("\nWhom the words were aimed at (descriptive; players who tie share the count):\n")
        print_table(aimed, {**_WORD, **_TARGETS}, left=(0, 1))
