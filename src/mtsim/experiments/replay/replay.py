"""`mtsim replay`: one game, turn by turn."""

import dataclasses
import errno
import os
import re
import tempfile
import textwrap

import polars as pl

from mtsim._util.errors import InputError, RunError
from mtsim._util.limits import MAX_GAMES
from mtsim._util.values import read_path, read_whole
from mtsim.cli.output import terminal_width
from mtsim.engine.loop import DEALT
from mtsim.experiments.replay.page import as_page
from mtsim.experiments.replay.scenes import Replay, stage
from mtsim.experiments.replay.text import as_story
from mtsim.game.following import EVERY_MOVE, Disagreement, follow
from mtsim.game.logged import changed_rules, explaining_disagreement, logs_of
from mtsim.game.state import GameState
from mtsim.runner.pool import Pool
from mtsim.runner.records import changes, restore_config
from mtsim.runner.trust import is_builtin
from mtsim.runner.work import Storing
from mtsim.store.layout import TABLES, Chunk
from mtsim.store.own_files import write_own
from mtsim.store.reader import StoredRun


def play_again(stored: StoredRun, game: int, rerun: bool) -> tuple[pl.DataFrame, list[str]]:
    """The game's turn log, and what the reader should know about it."""
    manifest = stored.manifest
    plugins = dict.fromkeys(
        each.target or each.name for each in manifest.entrants if not is_builtin(each)
    )
    if plugins and not rerun:
        raise InputError(
            f"{stored.path} has no turn log, so the game must be played again, and that runs the "
            f"code of {', '.join(plugins)}. If you trust it, add --rerun."
        )
    config = restore_config(manifest, strict=False)
    changed = changes(manifest, config) + changed_rules(manifest)
    pool, whole = Pool(jobs=1), dataclasses.replace(manifest, log=TABLES[-1], has_teams=True)
    with pool.ready_for(config):
        [(_, files)] = pool.play(Storing([config], whole, None), [Chunk(game, game + 1)])
    for table in filter(stored.has, TABLES):
        if not pl.read_parquet(files[table]).equals(stored.one_game(table, game)):
            cause = " ".join(changed) or "A strategy may use chance other than view.rng."
            raise RunError(
                f"Game {game} was played again, and does not match the stored scores. {cause} "
                "A run stored with --log turns can always be replayed."
            )
    doubt = ["Its moves may differ from those played then."] if changed else []
    checked = "Played again from the seed; the scores match the stored ones."
    return pl.read_parquet(files["turns"]), [checked, *changed, *doubt]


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
    manifest, [log] = stored.manifest, logs_of(stored, turns)
    state = GameState.new(manifest.rules, manifest.players, manifest.seed)
    with explaining_disagreement(manifest):
        steps = (state for status, _ in follow(state, log, EVERY_MOVE) if status != DEALT)
        rounds = stage(steps, seat)
        totals = tuple(player.total for player in rounds[-1].scenes[-1].players)
        if not stored.is_unfinished and totals != tuple(scores):
            raise Disagreement(game, "the final scores")
    shown = rounds if round is None else [rounds[read_whole("round", round, 1, len(rounds)) - 1]]
    # The seed would give away every hidden tile.
    detail = f"seed {stored.manifest.seed}" if seat is None else f"as seat {seat} saw it"
    title = f"Game {game} of {stored.path.resolve().name}, {detail}"
    if manifest.rules.partners:
        notes = ["Seats opposite each other are partners, and add their scores.", *notes]
    return Replay(
        title,
        labels,
        notes,
        shown,
        len(rounds),
        totals,
        manifest.rules.partners,
        stored.is_unfinished,
    )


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


_MARGIN = re.compile(r"\S+(?: \d+)? {2,}| *")  # "Turn 12   ", or a line's indent


def fitted(line: str) -> str:
    """The line, broken to fit the terminal and kept clear of the turn numbers."""
    hang = " " * (len(_MARGIN.findall(line)[0]) + 2)
    return textwrap.fill(line, terminal_width(), subsequent_indent=hang, break_on_hyphens=False)
