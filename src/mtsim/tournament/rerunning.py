"""Playing a game again, for a run that has no turn log."""

import polars as pl

from mtsim.base.errors import InputError, RunError
from mtsim.game.stepping import changed_rules
from mtsim.store.layout import TABLES, Chunk
from mtsim.store.reader import StoredRun
from mtsim.tournament.match.work import Storing
from mtsim.tournament.records import changes, restore_setup
from mtsim.tournament.trust import is_builtin
from mtsim.tournament.workers.pool import Pool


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
    setup = restore_setup(manifest, strict=False)
    changed = changes(manifest, setup) + changed_rules(manifest)
    pool = Pool(jobs=1)
    with pool.ready_for(setup):
        [(_, files)] = pool.play(Storing([setup], TABLES, "", None), [Chunk(game, game + 1)])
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
