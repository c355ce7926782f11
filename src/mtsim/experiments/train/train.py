"""`mtsim.train`: a model for `expert`, learned from games."""

import contextlib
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

from mtsim.base.errors import InputError
from mtsim.base.limits import (
    DEFAULT_SELF_PLAY,
    DEFAULT_TRAINING_GAMES,
    DEFAULT_VARIETY,
    read_games,
    read_seed,
)
from mtsim.base.messages import counted
from mtsim.base.terminal import notify, progress
from mtsim.base.values import read_number, read_path
from mtsim.bots.expert import Expert
from mtsim.experiments.opponents import seated_opponents
from mtsim.experiments.train.curve import Curve
from mtsim.experiments.train.fitting import BATCH, Fitter, Layers, random_layers
from mtsim.experiments.train.practice import Examples, Lesson, Practice
from mtsim.experiments.train.variety import varied_table
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.rules.ruleset import read_players
from mtsim.store.layout import make_folder
from mtsim.store.writer import locked
from mtsim.strategy.loading.entrants import Entrant, resolve
from mtsim.strategy.weights import Block, Weights
from mtsim.tournament.match.setup import USUAL_PLAYERS, Setup, Strategies, repeated
from mtsim.tournament.workers.jobs import read_jobs
from mtsim.tournament.workers.pool import Pool

_GAMES_A_LESSON, _LESSONS_AT_ONCE = 2, 24
#: How often each example is used, on average.
_REUSE = 1.3
_FRESH_RATE, _FURTHER_RATE, _LAST_SHARE_OF_RATE = 6e-4, 2e-4, 0.02
_MOST_PLAYING_THREADS = 3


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
    """Teach `expert`, and write the best model so far to `out` at each checkpoint.

    It starts from the model in `from_`, from nothing if `fresh`, or else from its own. The rows are
    the learning curve, and each one's `strategy` is the STRATEGY string that plays the model.
    """
    count, pool, path = read_games(games), Pool(jobs), _free_file(out)
    ruleset, chosen_seed = load_rules(rules, set), read_seed(seed)
    seats = read_players(ruleset, USUAL_PLAYERS if players is None else players)
    if fresh and from_ is not None:
        raise InputError("--fresh starts from nothing, so it cannot go with --from. Drop one.")
    start = _starting_model(from_)
    field = seated_opponents(against, seats)
    judges = field or [resolve("builtin:planner") if fresh else start]
    table = Setup((start, *repeated(judges, seats - 1)), ruleset, seats, chosen_seed)
    shares = read_number("self_play", self_play, 0, 1), read_number("variety", variety, 0, 1)
    luck = np.random.default_rng(chosen_seed)
    layers = random_layers(luck) if fresh else _layers_of(start)
    curve = Curve(table, path, pool, count)
    with (
        _reserved(path),
        pool.ready_for(table),
        threadpool_limits(1),
        progress("Training", count) as advance,
    ):
        notify(f"Training for {counted(count, 'game')} with seed {chosen_seed}. {curve.key}")
        try:
            curve.test(layers, 0)
            lessons = _lessons(table, count, shares[0] if field else 1, shares[1], luck.spawn(1)[0])
            rate = _FRESH_RATE if fresh else _FURTHER_RATE
            for played in _learn(
                Fitter(layers, luck), lessons, field, table, rate, count, read_jobs(jobs)
            ):
                advance(played - curve.played)
                curve.reach(layers, played)
        except KeyboardInterrupt:
            notify(f"Interrupted. {curve.kept}")
            raise
    notify(curve.kept)
    return pd.DataFrame(curve.rows)


def _free_file(out: str | os.PathLike[str]) -> Path:
    path = read_path(out)
    if os.path.lexists(path):
        raise _taken(path)
    if "," in str(path) or str(path) != str(path).strip():
        raise InputError(
            "A comma in --out, or a space at its end, would break the strategy's name. Drop it."
        )
    make_folder(path.parent)
    return path


def _taken(path: Path) -> InputError:
    return InputError(f"{path} exists, and mtsim never overwrites it. Choose another --out.")


@contextlib.contextmanager
def _reserved(path: Path) -> Iterator[None]:
    """Keep any other training from the file."""
    with locked(path, leaves_file=False):
        if os.path.lexists(path):
            raise _taken(path)
        yield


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


def _lessons(
    table: Setup, games: int, self_play: float, variety: float, luck: np.random.Generator
) -> Iterator[Lesson]:
    for start in range(0, games, _GAMES_A_LESSON):
        rules, players = table.rules, table.players
        if luck.random() < variety:
            rules, players = varied_table(rules, players, luck)
        stop = min(start + _GAMES_A_LESSON, games)
        yield Lesson(rules, players, luck.random() < self_play, start, stop)


def _learn(
    fitter: Fitter,
    lessons: Iterator[Lesson],
    field: Sequence[Entrant],
    table: Setup,
    rate: float,
    games: int,
    jobs: int,
) -> Iterator[int]:
    """Yields the games learned from so far. The next are played while the last are fitted."""
    model = Weights._of(Block(fitter.layers, writable=True))
    # This thread fits, which takes about as long as one other takes to play.
    threads = min(max(1, jobs - 1), _MOST_PLAYING_THREADS)
    tables: queue.SimpleQueue[Practice] = queue.SimpleQueue()
    for _ in range(threads):
        tables.put(Practice(model, field, table.seed))

    def play(lesson: Lesson) -> Examples:
        practice = tables.get()
        try:
            return practice.play(lesson)
        finally:
            tables.put(practice)

    played, owed = 0, 0.0
    players = ThreadPoolExecutor(threads)
    try:
        while (some := list(itertools.islice(lessons, _LESSONS_AT_ONCE))) or owed:
            for name, layer in fitter.layers.items():
                model._block.arrays[name][...] = layer
            coming = players.map(play, some)
            coming = iter(list(coming)) if jobs == 1 else coming
            for _ in range(round(owed / BATCH)):
                fitter.step(rate * max(_LAST_SHARE_OF_RATE, 1 - played / games))
            owed = 0
            for examples in coming:
                fitter.add(examples)
                owed += _REUSE * len(examples.inputs)
            if played:
                yield played
            played = some[-1].stop if some else played
    finally:
        players.shutdown(cancel_futures=True)
