"""The habits that only the turn log shows: how long words are held, and whom they target."""

import numpy as np
import polars as pl

from mtsim.analysis.stats.intervals import WIN_PARTS, Array
from mtsim.analysis.words.dealt import DealtWords, names_a_word, word_index
from mtsim.analysis.words.habits import TARGET_HABITS, Tally
from mtsim.rules.tiles import WORD_KINDS, WORD_NAMES

_SKIP, _DRAW, _REVERSE, _TRADE = map(WORD_NAMES.index, ("skip", "draw", "reverse", "trade"))
_TILE_COLUMNS = ("tile", "gave", "got")


def turn_tallies(turns: pl.LazyFrame, hands: DealtWords, hand_size: int) -> dict[str, Tally]:
    """`hands` holds the same games. `hand_size` is how many tiles each player is dealt."""
    events = _word_events(turns, hands)
    plays = events.filter("is_play")
    aimed = plays.filter(pl.col("target").is_not_null())
    candidates = (
        _is_next(aimed, plays, turns, hands),
        _is_least(aimed, _hand_sizes(aimed, plays, turns, hands, hand_size)),
        _is_least(aimed, _totals_before(aimed, hands)),
    )
    target, count = aimed["target"].to_numpy(), _total(hands, aimed, "seat", "tile")
    tallies = {
        "plays": Tally(_total(hands, plays, "seat", "tile"), hands.rounds),
        "turns_held": _holding(events, hands),
    }
    for name, fits in zip(TARGET_HABITS, candidates, strict=True):
        # Seats that tie share the credit, so aiming at random scores one in P - 1 on each.
        credit = fits[np.arange(len(fits)), target] * WIN_PARTS // fits.sum(axis=1)
        tallies[name] = Tally(_total(hands, aimed, "seat", "tile", credit), count)
    return tallies


def _word_events(turns: pl.LazyFrame, hands: DealtWords) -> pl.DataFrame:
    """The rows in which a word changes hands or is played. `game` is a place in `hands`."""
    events = (
        turns.with_row_index("row")
        .filter(pl.any_horizontal(map(names_a_word, _TILE_COLUMNS)))
        .select(
            *("game", "round", "turn", "seat", "target"),
            *map(word_index, _TILE_COLUMNS),
            row=pl.col("row").cast(pl.Int64),
            first_row=pl.col("row").cast(pl.Int64) - pl.col("step"),
            is_play=pl.col("action").is_in(["word", "place"]),
            got_any=pl.col("got").is_not_null(),
        )
        .collect()
    )
    return events.with_columns(game=np.searchsorted(hands.games, events["game"].to_numpy()))


def _total(
    hands: DealtWords, rows: pl.DataFrame, seat: str, word: str, weights: Array | None = None
) -> Array:
    """Rows counted by game and by the columns that hold a seat and a word."""
    shape = (*hands.strategy.shape, WORD_KINDS)
    cells = np.ravel_multi_index([rows[name].to_numpy() for name in ("game", seat, word)], shape)
    return np.bincount(cells, weights, int(np.prod(shape))).reshape(shape)


def _holding(events: pl.DataFrame, hands: DealtWords) -> Tally:
    """Time held is the sum of the turns at which copies left, less those at which they came."""
    is_play, tile = pl.col("is_play"), pl.col("tile")
    is_trade, is_draw = is_play & (tile == _TRADE), is_play & (tile == _DRAW)
    arrivals = [
        (~is_play, "seat", "tile"),
        (is_draw, "target", "got"),
        (is_trade, "seat", "got"),
        (is_trade, "target", "gave"),
    ]
    exits = [(is_play, "seat", "tile"), (is_trade, "seat", "gave"), (is_trade, "target", "got")]
    copies = hands.dealt.sum(axis=1, dtype=int)
    held = (hands.left * hands.turns[:, :, None, None]).sum(axis=1, dtype=float)
    for sign, moves in ((-1, arrivals), (1, exits)):
        for condition, seat, word in moves:
            rows = events.filter(condition, pl.col(word) >= 0)
            held += sign * _total(hands, rows, seat, word, rows["turn"].to_numpy())
            if moves is arrivals:
                copies += _total(hands, rows, seat, word)
    return Tally(held, copies)


def _between(rows: pl.DataFrame, start: Array, stop: Array) -> Array:
    """How many of `rows` lie from each start up to each stop."""
    numbers = rows["row"].to_numpy()
    return np.asarray(np.searchsorted(numbers, stop) - np.searchsorted(numbers, start))


def _is_next(
    aimed: pl.DataFrame, plays: pl.DataFrame, turns: pl.LazyFrame, hands: DealtWords
) -> Array:
    """By play and seat: whether that seat is `timing`'s next player, who is `view.next_player`.

    When Skips bring the turn straight back to the player, it is their neighbour.
    """
    so_far = aimed["first_row"].to_numpy(), aimed["row"].to_numpy()
    players = hands.strategy.shape[1]
    seats = np.arange(players)
    laid = plays.filter(pl.col("tile") == _SKIP)
    served = turns.with_row_index("row").filter(action="skipped").select("row", "seat").collect()
    skips = np.column_stack(
        [
            _between(laid.filter(target=seat), *so_far)
            - _between(served.filter(seat=seat), *so_far)
            for seat in range(players)
        ]
    )
    turned = _between(plays.filter(pl.col("tile") == _REVERSE), *so_far)
    direction, actor = np.where(turned % 2, -1, 1), aimed["seat"].to_numpy().astype(int)
    seats_between = ((seats - actor[:, None]) * direction[:, None] - 1) % players
    soonest = np.argmin(seats_between + players * skips, axis=1)
    following = np.where(soonest == actor, (actor + direction) % players, soonest)
    return np.asarray(following[:, None] == seats)


def _is_least(aimed: pl.DataFrame, figures: Array) -> Array:
    """By play and seat: whether no opponent of the player has a lower figure than that one."""
    is_own = aimed["seat"].to_numpy()[:, None] == np.arange(figures.shape[1])
    others = np.where(is_own, np.inf, figures)
    return np.asarray(others == others.min(axis=1, keepdims=True))


def _totals_before(aimed: pl.DataFrame, hands: DealtWords) -> Array:
    totals = hands.score.cumsum(axis=1) - hands.score
    return np.asarray(totals[aimed["game"].to_numpy(), aimed["round"].to_numpy() - 1])


def _hand_sizes(
    aimed: pl.DataFrame, plays: pl.DataFrame, turns: pl.LazyFrame, hands: DealtWords, dealt: int
) -> Array:
    """By play and seat: its size after that seat last acted, plus what Draws have added since."""
    actor, size = (each.to_numpy() for each in turns.select("seat", "hand_size").collect())
    first_row, row = aimed["first_row"].to_numpy(), aimed["row"].to_numpy()
    sizes = []
    for seat in range(hands.strategy.shape[1]):
        own_rows = np.append(-1, np.flatnonzero(actor == seat))
        last = own_rows[np.searchsorted(own_rows, row) - 1]
        draws = plays.filter(pl.col("tile") == _DRAW, pl.col("target") == seat, "got_any")
        since = np.maximum(last + 1, first_row)
        sizes.append(np.where(last >= first_row, size[last], dealt) + _between(draws, since, row))
    return np.stack(sizes, axis=1)
