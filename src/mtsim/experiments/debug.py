"""One game in this process, with every plugin uncompiled, for a debugger or print()."""

import bdb
import contextlib
import dataclasses
import faulthandler
import pdb
import sys
import traceback
from collections.abc import Iterator

import pandas as pd

from mtsim.base.errors import StrategyError
from mtsim.base.limits import MAX_GAMES
from mtsim.base.terminal import notify
from mtsim.base.values import read_whole
from mtsim.strategy.loading.blame import own_line, own_lines, what_and_where
from mtsim.strategy.loading.origins import Builtin
from mtsim.tournament.match.failures import Failure
from mtsim.tournament.match.host import Host, StrategyFailed
from mtsim.tournament.match.setup import Setup


def play_alone(setup: Setup, game: object, post_mortem: bool = False) -> pd.DataFrame:
    """A row for each seat, as in a run's `games` table."""
    number = read_whole("game", game, 0, MAX_GAMES - 1)
    entrants = [
        each if isinstance(each.origin, Builtin) else each.uncompiled() for each in setup.entrants
    ]
    setup = dataclasses.replace(setup, entrants=tuple(entrants))
    setup.prepare()
    host = Host([setup])
    notify(f"Playing game {number} of seed {setup.seed}, with every plugin uncompiled.")
    try:
        with _crashes_explained():
            list(host.play(number, number + 1))
    except StrategyFailed as failed:
        error = failed.__cause__ or failed
        if isinstance(error, bdb.BdbQuit):
            raise KeyboardInterrupt from None
        message = _explanation(setup, Failure.at(host.state, "failed"), error)
        if post_mortem:
            notify(message)
            pdb.post_mortem(error.__traceback__)
        raise StrategyError(message) from None
    except KeyboardInterrupt as stop:
        place = own_line(traceback.walk_tb(stop.__traceback__))
        notify(f"Interrupted in round {host.state.round}.\n  {place}".rstrip())
        raise
    return _results(setup, host)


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


def _explanation(setup: Setup, failure: Failure, error: BaseException) -> str:
    cls = failure.culprit(setup).origin.load()
    *callers, _ = own_lines(traceback.walk_tb(error.__traceback__), cls) or [""]
    trail = [f"  called from {place}" for place in dict.fromkeys(reversed(callers))]
    return "\n".join([failure.headline(setup), what_and_where(error, cls), *trail])


def _results(setup: Setup, host: Host) -> pd.DataFrame:
    log, seats = host.log.games, range(setup.players)
    rows = [
        (seat, setup.labels[log.entrant[seat]], log.score[seat], log.win[seat]) for seat in seats
    ]
    return pd.DataFrame(rows, columns=["seat", "strategy", "score", "win"])
