"""`mtsim debug`: one game in this process, with every plugin uncompiled."""

import bdb
import contextlib
import dataclasses
import faulthandler
import pdb
import sys
import traceback
from collections.abc import Iterator

import pandas as pd

from mtsim._util.errors import StrategyError
from mtsim._util.limits import MAX_GAMES
from mtsim._util.terminal import notify
from mtsim._util.values import read_whole
from mtsim.cli import options as opt
from mtsim.cli.output import print_data, print_table
from mtsim.game.config import MatchConfig
from mtsim.game.match import Failure, Match, StrategyFailed
from mtsim.plugins.blame import own_line, own_lines, what_and_where
from mtsim.plugins.origins import Builtin


def play_alone(config: MatchConfig, game: object, post_mortem: bool = False) -> pd.DataFrame:
    """A row for each seat, as in a run's `games` table."""
    number = read_whole("game", game, 0, MAX_GAMES - 1)
    entrants = [
        each if isinstance(each.origin, Builtin) else each.uncompiled() for each in config.entrants
    ]
    config = dataclasses.replace(config, entrants=tuple(entrants))
    config.prepare()
    match = Match([config])
    notify(f"Playing game {number} of seed {config.seed}, with every plugin uncompiled.")
    try:
        with _crashes_explained():
            list(match.play(number, number + 1))
    except StrategyFailed as failed:
        error = failed.__cause__ or failed
        if isinstance(error, bdb.BdbQuit):
            raise KeyboardInterrupt from None
        message = _explanation(config, Failure.at(match.state, "failed"), error)
        if post_mortem:
            notify(message)
            pdb.post_mortem(error.__traceback__)
        raise StrategyError(message) from None
    except KeyboardInterrupt as stop:
        place = own_line(traceback.walk_tb(stop.__traceback__))
        notify(f"Interrupted in round {match.state.round}.\n  {place}".rstrip())
        raise
    return _results(config, match)


@contextlib.contextmanager
def _crashes_explained() -> Iterator[None]:
    """Have Python name the line that it was on, if a strategy crashes the process."""
    was_on = faulthandler.is_enabled()
    if not was_on and sys.__stderr__:
        faulthandler.enable(sys.__stderr__, all_threads=False)
    try:
        yield
    finally:
        if not was_on:
            faulthandler.disable()


def _explanation(config: MatchConfig, failure: Failure, error: BaseException) -> str:
    cls = failure.culprit(config).origin.load()
    *callers, _ = own_lines(traceback.walk_tb(error.__traceback__), cls) or [""]
    trail = [f"  called from {place}" for place in dict.fromkeys(reversed(callers))]
    return "\n".join([failure.headline(config), what_and_where(error, cls), *trail])


def _results(config: MatchConfig, match: Match) -> pd.DataFrame:
    log, seats = match.log.games, range(config.players)
    rows = [
        (seat, config.labels[log.entrant[seat]], log.score[seat], log.win[seat]) for seat in seats
    ]
    return pd.DataFrame(rows, columns=["seat", "strategy", "score", "win"])


def print_seats(seats: "pd.DataFrame", output: opt.Format) -> None:
    if not print_data(seats, output):
        columns = {
            "Seat": lambda row: row["seat"],
            "Strategy": lambda row: row["strategy"],
            "Score": lambda row: row["score"],
            "": lambda row: "won" if row["win"] else "",
        }
        print_table(seats, columns, left=(1, 3))
