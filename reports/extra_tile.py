"""What one more numbered tile does to a hand, at a table of four equal players.

The hunt for the engine goes round the table until it turns up, so it mostly ends in mid-lap, and
those before the finder hold one tile more than those after. Where it ends is pure chance. Each seat
is compared with others at the same place in the order of play, in hunts that ended elsewhere.
"""

import polars as pl
from estimates import BATCH, MARGIN, from_batches

PLAYERS = 4
#: Hunts this short stand in for the rounds that have none, as their hands are about as small.
SHORT_HUNT = 2 * PLAYERS


def extra_tile(rounds, hunts, share_hunted):
    """The margin from a tile at random, words included. `hunts` has each round's `hunted`."""
    lap = (pl.col("seat").cast(int) - (pl.col("round").cast(int) - 1)) % PLAYERS
    finder = (pl.col("hunted").cast(int) - 1) % PLAYERS
    has_one = (lap < finder).cast(int)
    rows = rounds.select("game", "round", "seat", margin=MARGIN).join(hunts, on=["game", "round"])
    rows = rows.with_columns(
        place=(lap - finder) % PLAYERS,
        ahead=has_one - (finder - has_one) / (PLAYERS - 1),  # of the average opponent, in tiles
        is_short=pl.col("hunted") <= SHORT_HUNT,
    )
    ahead = pl.col("ahead")
    rows = rows.with_columns(luck=ahead - ahead.mean().over(BATCH, "place", "is_short"))

    def slope(which):
        luck = pl.col("luck") * which
        return (luck * pl.col("margin")).sum() / (luck * luck).sum()

    in_hunts, in_small_hands = slope(1), slope(pl.col("is_short"))
    return from_batches(rows, share_hunted * in_hunts + (1 - share_hunted) * in_small_hands)


def numbered_tile(run, hunts, word_values):
    """`extra_tile`, less what it owes to the chance of a word. That part's error is negligible."""
    rules = run.rules
    numbered = (rules.max_pip + 1) * (rules.max_pip + 2) // 2
    tiles = numbered + sum(rules.count[word] for word in word_values.index)
    from_words = sum(rules.count[word] * value for word, value in word_values.items()) / (tiles - 1)
    found = extra_tile(run.rounds, hunts, 1 - PLAYERS * rules.hand_size / tiles)
    return {field: figure - from_words for field, figure in found.items()}
