"""`mtsim train`: a model for `expert`, learned from games."""

import dataclasses
import itertools
import os
import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError
from mtsim._util.limits import (
    DEFAULT_SELF_PLAY,
    DEFAULT_TRAINING_GAMES,
    DEFAULT_VARIETY,
    read_games,
    read_seed,
)
from mtsim._util.messages import counted
from mtsim._util.terminal import notify, progress
from mtsim._util.values import read_number, read_path
from mtsim.bots.expert import Expert
from mtsim.experiments.opponents import seated_opponents
from mtsim.experiments.train.curve import ModelCheckpointer
from mtsim.experiments.train.fitting import BATCH, Fitter, Layers, random_layers
from mtsim.experiments.train.self_play import BatchSpec, Examples, SelfPlay, Surveys
from mtsim.experiments.train.variety import varied_table
from mtsim.game.config import USUAL_PLAYERS, MatchConfig, Strategies, repeated
from mtsim.plugins.entrants import Entrant, resolve
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.rules.ruleset import read_players
from mtsim.runner.cores import read_jobs
from mtsim.runner.pool import Pool
from mtsim.store.layout import make_folder
from mtsim.strategy.weights import Block, Weights

_GAMES_A_BATCH, _BATCHES_AT_ONCE = 2, 24
#: How often each example is used, on average.
_REUSE = 1.3
_FRESH_RATE, _FURTHER_RATE, _LAST_SHARE_OF_RATE = 6e-4, 2e-4, 0.02
#: A shorter training takes smaller steps, as it has less time to settle after large ones.
_GAMES_AT_FULL_RATE = 300_000
#: One more thread fits, and can keep up with about this many.
_MOST_PLAYING_THREADS = 3


@shared_parameters
def train(
    out: str | os.PathLike[str],
    against: Strategies = (),
    games: int | float | str = DEFAULT_TRAINING_GAMES,
    players: int | None = None,
    seed: int | None = None,
    *,
    from_: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    self_play: float = DEFAULT_SELF_PLAY,
    variety: float = DEFAULT_VARIETY,
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
) -> pd.DataFrame:
    """Teach `expert`, and write the best model so far at each checkpoint.

    Parameters
    ----------
    out : path
        A new file for the model.
    {against, games, players, seed}
    from_ : path, optional
        The model to start from. By default, expert's own.
    fresh : bool
        Start from nothing.
    self_play : float
        With `against`, the share of games at that table that it plays against itself.
    variety : float
        The share of games against itself under other rules, and with other numbers of players.
    {jobs, rules, set}

    Returns
    -------
    DataFrame
        The learning curve. Each row's `strategy` is the STRATEGY string that plays the model.

    Examples
    --------
    >>> mtsim.train("mine.npz", games=4, seed=1, jobs=1).strategy[0]
    'expert,model=mine.npz'
    """
    count, pool, path = read_games(games), Pool(jobs), _free_file(out)
    ruleset, chosen_seed = load_rules(rules, set), read_seed(seed)
    seats = read_players(ruleset, USUAL_PLAYERS if players is None else players)
    if fresh and from_ is not None:
        raise InputError("--fresh starts from nothing, so it cannot go with --from. Drop one.")
    start = _starting_model(from_)
    field = seated_opponents(against, seats)
    judges = field or [resolve("builtin:planner") if fresh else start]
    table = MatchConfig((start, *repeated(judges, seats - 1)), ruleset, seats, chosen_seed)
    shares = read_number("self_play", self_play, 0, 1), read_number("variety", variety, 0, 1)
    rng = np.random.default_rng(chosen_seed)
    layers = random_layers(rng) if fresh else _layers_of(start)
    batches = _batches(table, count, shares[0] if field else 1, shares[1], rng.spawn(1)[0])
    rate = _FRESH_RATE if fresh else _FURTHER_RATE * min(count / _GAMES_AT_FULL_RATE, 1) ** 0.5
    with ModelCheckpointer(table, path, pool, count) as curve:
        curve.hold(path, leaves_lock=False)
        _free_file(path)  # another training may have written it meanwhile
        with (
            pool.ready_for(table),
            threadpool_limits(1),
            progress("Training", count) as advance,
            curve.explaining_stops(),
        ):
            notify(f"Training for {counted(count, 'game')} with seed {chosen_seed}. {curve.key}")
            curve.test(layers, 0)
            fitter = Fitter(layers, rng)
            for played in _learn(fitter, batches, field, table, rate, count, read_jobs(jobs)):
                advance(played - curve.played)
                curve.reach(layers, played)
    notify(curve.save_and_summarize())
    return pd.DataFrame(curve.rows)


def _free_file(out: str | os.PathLike[str]) -> Path:
    path = read_path(out)
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and mtsim never overwrites it. Choose another --out.")
    if "," in str(path) or str(path) != str(path).strip():
        raise InputError(
            "A comma in --out, or a space at its end, would break the strategy's name. Drop it."
        )
    make_folder(path.parent)
    return path


def _starting_model(path: str | os.PathLike[str] | None) -> Entrant:
    expert = resolve("builtin:expert")
    if path is None:
        return expert
    return dataclasses.replace(
        expert.with_parameters({"model": path}), label=f"expert,model={os.fspath(path)}"
    )


def _layers_of(entrant: Entrant) -> Layers:
    model: Any = entrant.parameters.get("model", Expert.model)
    return {name: array.copy() for name, array in model._block.arrays.items()}


def _batches(
    table: MatchConfig, games: int, self_play: float, variety: float, rng: np.random.Generator
) -> Iterator[BatchSpec]:
    for start in range(0, games, _GAMES_A_BATCH):
        stop = min(start + _GAMES_A_BATCH, games)
        if rng.random() < variety:
            yield BatchSpec(*varied_table(table.rules, table.players, rng), True, start, stop)
        else:
            yield BatchSpec(table.rules, table.players, rng.random() < self_play, start, stop)


def _learn(
    fitter: Fitter,
    batches: Iterator[BatchSpec],
    field: Sequence[Entrant],
    table: MatchConfig,
    rate: float,
    games: int,
    jobs: int,
) -> Iterator[int]:
    """Yields the games learned from so far. The next are played while the last are fitted."""
    model = Weights._of(Block(fitter.layers, writable=True))
    threads = min(jobs, _MOST_PLAYING_THREADS)
    tables: queue.SimpleQueue[SelfPlay] = queue.SimpleQueue()
    for _ in range(threads):
        tables.put(SelfPlay(model, field, table.seed))

    def play(batch: BatchSpec) -> tuple[list[Examples], Surveys]:
        self_play = tables.get()
        try:
            return self_play.play(batch)
        finally:
            tables.put(self_play)

    played, owed = 0, 0.0
    players = ThreadPoolExecutor(threads)
    try:
        while (some := list(itertools.islice(batches, _BATCHES_AT_ONCE))) or owed:
            for name, layer in fitter.layers.items():
                model._block.arrays[name][...] = layer
            coming = players.map(play, some)
            coming = iter(list(coming)) if jobs == 1 else coming
            for _ in range(round(owed / BATCH)):
                fitter.step(rate * max(_LAST_SHARE_OF_RATE, 1 - played / games))
            seen = fitter.seen
            for examples, surveys in coming:
                fitter.add(examples, surveys)
            owed = _REUSE * (fitter.seen - seen)
            if played:
                yield played
            played = some[-1].stop if some else played
    finally:
        players.shutdown(cancel_futures=True)
