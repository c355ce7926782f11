"""`mtsim review RUN GAME`: its table, and its page."""

import dataclasses
import math

import pandas as pd

from mtsim.base.messages import interval
from mtsim.base.values import read_path, read_whole
from mtsim.experiments.review.one_game import GUESSES, Critic, Verdict
from mtsim.game.logged import read_round, scripts_of, turns_of
from mtsim.replay.as_html import as_page
from mtsim.replay.replaying import rebuilt
from mtsim.replay.scenes import Mark
from mtsim.replay.wording import by_seat_number
from mtsim.rules.tiles import MEXICAN, NONE
from mtsim.runs import PathLike
from mtsim.store.own_files import check_replaceable, write_own
from mtsim.store.reader import StoredRun
from mtsim.strategy.loading.entrants import Entrant

#: A move is marked on the page if it gives up this many points.
COSTLY = 3.0
_COLUMNS = [
    *("round", "step", "seat", "strategy", "played", "best"),
    *("cost", "low", "high", "kind", "position"),
]


def review_game(
    stored: StoredRun,
    game: int,
    seat: int | None,
    round: int | None,
    html: PathLike | None,
    judge: Entrant,
    seed: int,
) -> pd.DataFrame:
    turns, players = turns_of(stored, game), stored.manifest.players
    seat = None if seat is None else read_whole("seat", seat, 0, players - 1)
    round = None if round is None else read_round(turns, round)
    page = None if html is None else read_path(html)
    if page:
        check_replaceable(page, "--html")
    [script] = scripts_of(turns, players).values()
    critic = Critic(stored.manifest, judge, seed)
    verdicts = critic.verdicts(
        script._replace(is_unfinished=stored.is_unfinished),
        lambda choice: seat in (None, choice.seat) and round in (None, choice.round),
    )
    method = _method(verdicts, critic, judge)
    if page:
        replay = rebuilt(stored, script.game, round, seat, rerun=False)
        marks = {each.choice[:2]: _mark(each, players) for each in verdicts if _is_costly(each)}
        note = f"Marked: each move that gives up {COSTLY:g} points or more. {method}"
        write_own(page, as_page(dataclasses.replace(replay, notes=[note], marks=marks)), "--html")
    labels = stored.seat_labels(script.game)
    rows = [
        (*choice[:3], labels[choice.seat], str(played), str(best), *map(float, cost), *words)
        for choice, played, best, cost, *words in verdicts
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table.attrs = {"judge": judge.label, "seed": seed, "players": players, "method": method}
    return table


def _method(verdicts: list[Verdict], critic: Critic, judge: Entrant) -> str:
    """A sentence that says what made the costs."""
    is_guessed = any(not math.isnan(each.cost.low) for each in verdicts)
    own = f"Costs are {judge.label}'s own estimates."
    if critic.has_values and not is_guessed:
        return own
    guessed = f"from playing {GUESSES} guesses at the hidden tiles out, with {critic.playout}"
    if critic.has_values:
        return f"{own} Those with a 95% interval come {guessed} in every seat."
    return (
        f"{judge.label} names the better move. Costs and their 95% intervals come {guessed} in "
        "every seat."
    )


def _is_costly(verdict: Verdict) -> bool:
    return verdict.cost.value >= COSTLY and not verdict.cost.low <= 0


def _mark(verdict: Verdict, players: int) -> Mark:
    """A page counts seats from 0, where a move counts them from its player."""

    def absolute(seat: int) -> int:
        return seat if seat in (NONE, MEXICAN) else (verdict.choice.seat + seat) % players

    best, cost = verdict.best, verdict.cost
    advice = f"Better: {by_seat_number(str(best), verdict.choice.seat, players)}."
    points = interval(*cost, ".1f") if cost.low > 0 else f"{cost.value:.1f}"
    aim = absolute(best.target if best.train == NONE else best.train)
    return Mark(
        cost.value, f"Cost {points} points: {verdict.kind}.", advice, best.tile, best.gave, aim
    )
