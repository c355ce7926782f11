"""`mtsim review RUN GAME`: its table, and its page."""

import dataclasses
import re

import pandas as pd

from mtsim.base.messages import interval
from mtsim.base.values import read_path, read_whole
from mtsim.experiments.review.one_game import Critic, Verdict
from mtsim.game.logged import read_round, scripts_of, turns_of
from mtsim.replay.as_html import as_page
from mtsim.replay.replaying import rebuilt, write_page
from mtsim.replay.scenes import Mark
from mtsim.rules.tiles import MEXICAN, NONE
from mtsim.runs import PathLike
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
    [script] = scripts_of(turns, players).values()
    verdicts = Critic(stored.manifest, judge, seed).verdicts(
        script, lambda choice: seat in (None, choice.seat) and round in (None, choice.round)
    )
    if page:
        replay = rebuilt(stored, script.game, round, seat, rerun=False)
        marks = {each.choice[:2]: _mark(each, players) for each in verdicts if _is_costly(each)}
        note = f"Marked: each move that gives up {COSTLY:g} points or more, by {judge.label}."
        write_page(page, as_page(dataclasses.replace(replay, notes=[note], marks=marks)))
    labels = stored.one_game("games", script.game).sort("seat")["strategy"]
    rows = [
        (*choice[:3], labels[choice.seat], str(played), str(best), *map(float, cost), *words)
        for choice, played, best, cost, *words in verdicts
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table.attrs = {"judge": judge.label, "seed": seed}
    return table


def _is_costly(verdict: Verdict) -> bool:
    return verdict.cost.value >= COSTLY and not verdict.cost.low <= 0


def _mark(verdict: Verdict, players: int) -> Mark:
    """A page counts seats from 0, where a move counts them from its player."""

    def absolute(seat: int) -> int:
        return seat if seat in (NONE, MEXICAN) else (verdict.choice.seat + seat) % players

    best, cost = verdict.best, verdict.cost
    text = re.sub(r"opponent (\d)", lambda seat: f"seat {absolute(int(seat[1]))}", str(best))
    text = text.replace("myself", "themselves").replace("my train", "their own train")
    points = interval(*cost, ".1f") if cost.low > 0 else f"{cost.value:.1f}"
    aim = absolute(best.target if best.train == NONE else best.train)
    return Mark(f"Cost {points} points: {verdict.kind}.", f"Better: {text}.", best.tile, aim)
