"""A ranking in words, for the terminal and the page."""

from collections.abc import Callable

import pandas as pd

from mtsim.base.messages import counted

RANKING_NOTES = (
    "Strategies in one tier could not be told apart. Below tier 1, each is clearly behind at "
    "least one in the tier above.",
    "The margin is the mean of the opponents' points in a round less one's own, with its 95% "
    "interval. More is better.",
    "Two games in three decide the order. The figures come from the others, so that being picked "
    "does not flatter the winner. Neighbours whose margins went against the order share one.",
)


def first_place(results: pd.DataFrame, named: Callable[[str], str] = str) -> str:
    best, against = (named(results[column].iloc[0]) for column in ("strategy", "against"))
    if len(results) == 1:
        return f"Only {best} was ranked, against {against}."
    if rivals := int((results["tier"] == 1).sum()) - 1:
        return (
            f"{best} came first against {against}, but could not be told from "
            f"{counted(rivals, 'other')} in tier 1."
        )
    return f"{best} is the best against {against}: each of the others is clearly behind."
