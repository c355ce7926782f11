"""The tables of the words' values."""

from __future__ import annotations

import math
from collections.abc import Callable
from operator import itemgetter
from typing import Any

from mtsim._util.limits import POOLED
from mtsim._util.messages import as_text
from mtsim.cli.output import (
    Columns,
    Row,
    print_notes,
    print_table,
    say,
    with_interval,
)

_NAME: Columns = {"Word": lambda row: row["word"].capitalize()}
_WORD: Columns = {"Strategy": itemgetter("strategy"), **_NAME}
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
_NO_TURNS = (
    "A run with --log turns also shows a word's value when drawn, how long it is held, and whom it "
    "targets."
)
_CHANGES_KEY = "A change is from the first setting that has the word, paired game by game."


def print_values(rows: list[dict[str, Any]], has_turns: bool, details: bool) -> None:
    """A run's word values."""
    say("What being dealt a word causes, with 95% intervals:\n")
    drawn, further = _DRAWN if has_turns else {}, _FURTHER_EFFECTS if details else {}
    print_table(rows, {**_WORD, **_VALUE, **drawn, **_OWN_SCORE, **further}, left=(0, 1))


def print_by_setting(key: str, rows: list[dict[str, Any]], details: bool = False) -> None:
    """A sweep's word values, in the order of strategy, word and setting."""
    groups: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for row in rows:
        groups.setdefault((row["strategy"], row["word"]), []).append(row)
    if not groups:
        return
    is_pooled = all(label == POOLED for label, _ in groups)
    names = {**(_NAME if is_pooled else _WORD), **_setting_column(key)}
    columns = {**names, **_VALUE, "Change": change_cell("value", "+.2f")}
    if any(row["drawn"] is not None for row in rows):
        columns |= {**_DRAWN, "Change when drawn": change_cell("drawn", "+.2f")}
    if details:
        columns |= {**_OWN_SCORE, **_FURTHER_EFFECTS}
    say("\nWhat being dealt a word gains, in points a round, with 95% intervals:\n")
    print_table([row for group in groups.values() for row in group], columns, range(len(names)))
    print_notes([_CHANGES_KEY])


def _setting_column(key: str) -> Columns:
    return {key: lambda row: as_text(row["setting"])}


def change_cell(name: str, form: str) -> Callable[[Row], str]:
    cell = with_interval(f"{name}_change", form)
    return lambda row: (
        "none" if row[f"{name}_change_low"] == row[f"{name}_change_high"] == 0 else cell(row)
    )


def print_habits(values: list[dict[str, Any]], has_turns: bool, key: str = "") -> None:
    """Print how the words were played. `key` is the sweep's, if they are from one."""
    names = {**_WORD, **(_setting_column(key) if key else {})}
    left = range(len(names))
    say("\nDescriptive only. These show what players did, and not what it caused:\n")
    print_table(values, {**names, **_HABITS, **(_TURN_HABITS if has_turns else {})}, left)
    print_notes([f"{_HABITS_KEY} {_TURN_HABITS_KEY if has_turns else _NO_TURNS}"])
    aimed = [row for row in values if not math.isnan(row["target_next"])]
    if aimed:
        say("\nWhom the words were aimed at (descriptive; players who tie share the count):\n")
        print_table(aimed, {**names, **_TARGETS}, left)
