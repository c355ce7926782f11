"""`mtsim replay`."""

import errno
import os
import tempfile

import polars as pl

from mtsim.base.errors import RunError
from mtsim.base.limits import MAX_GAMES
from mtsim.base.values import read_path, read_whole
from mtsim.game.stepping import Disagreement, explained, step_through
from mtsim.replay.as_html import as_page
from mtsim.replay.as_text import as_story
from mtsim.replay.scenes import Replay
from mtsim.replay.staging import stage
from mtsim.store.own_files import write_own
from mtsim.store.reader import StoredRun
from mtsim.tournament.rerunning import play_again


def replay(
    stored: StoredRun,
    game: int,
    round: int | None,
    seat: int | None,
    html: str | os.PathLike[str] | None,
    rerun: bool,
) -> str:
    game = read_whole("game", game, 0, MAX_GAMES)
    if seat is not None:
        seat = read_whole("seat", seat, 0, stored.manifest.players - 1)
    told = rebuilt(stored, game, round, seat, rerun)
    if html is not None:
        write_own(read_path(html), as_page(told), "--html")
    return as_story(told)


def rebuilt(
    stored: StoredRun, game: int, round: int | None, seat: int | None, rerun: bool
) -> Replay:
    labels, scores = stored.seat_labels(game), stored.one_game("games", game).sort("seat")["score"]
    turns, notes = _turns(stored, game, rerun)
    try:
        rounds = stage(step_through(stored.manifest, game, turns.to_dicts()), seat)
        totals = tuple(player.total for player in rounds[-1].scenes[-1].players)
        if not stored.is_unfinished and not (rounds[-1].scores and totals == tuple(scores)):
            raise Disagreement(game, "the final scores")
    except Disagreement as disagreement:
        raise explained(disagreement, stored.manifest) from None
    shown = rounds if round is None else [rounds[read_whole("round", round, 1, len(rounds)) - 1]]
    # The seed would give away every hidden tile.
    detail = f"seed {stored.manifest.seed}" if seat is None else f"as seat {seat} saw it"
    title = f"Game {game} of {stored.path.resolve().name}, {detail}"
    return Replay(title, labels, notes, shown, len(rounds), totals, stored.is_unfinished)


def _turns(stored: StoredRun, game: int, rerun: bool) -> tuple[pl.DataFrame, list[str]]:
    """The game's turn log, and any notes on where it came from."""
    if stored.has("turns"):
        return stored.one_game("turns", game), []
    try:
        return play_again(stored, game, rerun)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise RunError(
            f"Cannot play game {game} again in {tempfile.gettempdir()}: {error.strerror}. "
            "Free some space, or set TMPDIR to another folder."
        ) from None
