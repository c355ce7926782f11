"""Fit the network behind `search`'s hunches to rollouts of positions from `planner`'s games.

    python tools/train_hunch.py

Run it again after changing planner or the features. Its games have seeds from FIRST_SEED up, which
no benchmark or study uses.
"""

import random
from collections import defaultdict
from pathlib import Path

import joblib
import numpy as np
import typer

import mtsim
from mtsim.bots import _features
from mtsim.bots._hunch import WEIGHTS_FILE
from mtsim.bots.planner import Planner

FIRST_SEED = 7_000_000
#: Players and rules, in the proportions trained on.
TABLES = [(4, "deluxe")] * 12 + [(2, "deluxe"), (3, "deluxe"), (8, "deluxe"), (4, "classic")]
MOST_MOVES, GUESSES, SHARE_OF_POSITIONS = 6, 12, 0.5
HIDDEN, EPOCHS, BATCH, STEP, DECAY, HELD_OUT = 96, 30, 256, 8e-3, 0.03, 0.05


def candidates(view, moves, planner, luck):
    """Planner's favourite of each kind of move, then other tiles and a random word of each kind."""
    by_kind = defaultdict(list)
    for move in sorted(moves, key=lambda move: -planner.score(view, move)):
        by_kind[move.kind].append(move)
    best = [kind[0] for kind in by_kind.values()]
    others = by_kind.pop(mtsim.Kind.PLACE, [])[1:]
    for kind in by_kind.values():
        if len(kind) > 1:
            others += {luck.choice(kind[1:5]), luck.choice(kind[1:])}
    others.sort()
    luck.shuffle(others)
    return (best + others)[:MOST_MOVES]


def positions_of(number):
    """One game's positions, each as the features and mean margin of some of its moves."""
    players, rules = TABLES[number % len(TABLES)]
    game = mtsim.Game(players, FIRST_SEED + number, rules=rules)
    planner, luck, found = Planner(), random.Random(number), []
    while not game.over:
        moves = game.moves
        if len(moves) > 1:
            view = game.view()
            moves = candidates(view, moves, planner, luck)
            if luck.random() < SHARE_OF_POSITIONS:
                found.append(measure(view, moves))
        game.play(moves[0])
    return np.array(found, np.float32)


def measure(view, moves):
    """A row for each move: 1, its margin and its features. Spare rows are zero."""
    guesses = [view.sample() for _ in range(GUESSES)]
    margins = np.array([[guess.rollout(move) for guess in guesses] for move in moves])
    rows = [
        [1, margin, *_features.as_row(view, move)]
        for move, margin in zip(moves, margins.mean(axis=1), strict=True)
    ]
    return np.pad(rows, ((0, MOST_MOVES - len(rows)), (0, 0)))


def errors(weights, rows):
    """Prediction less margin, each taken from its position's mean, and the hidden layer."""
    present, margins, features = rows[..., 0], rows[..., 1], rows[..., 2:]
    hidden = np.maximum(features @ weights["inner"] + weights["bias"], 0)
    wrong = (hidden @ weights["outer"] - margins) * present
    centre = wrong.sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True)
    return (wrong - centre) * present, hidden


def gradients(weights, rows):
    wrong, hidden = errors(weights, rows)
    wrong, hidden = wrong.reshape(-1, 1), hidden.reshape(-1, HIDDEN)
    back = wrong * weights["outer"] * (hidden > 0)
    features = rows[..., 2:].reshape(len(back), -1)
    return {"inner": features.T @ back, "bias": back.sum(axis=0), "outer": wrong[:, 0] @ hidden}


def fit(rows):
    """AdamW, with a step that falls to zero."""
    luck = np.random.default_rng(0)
    shapes = {"inner": (rows.shape[2] - 2, HIDDEN), "bias": HIDDEN, "outer": HIDDEN}
    weights = {name: luck.normal(0, 0.1, shape).astype("f") for name, shape in shapes.items()}
    mean, square = (dict.fromkeys(weights, 0.0) for _ in range(2))
    order = np.concatenate([luck.permutation(len(rows)) for _ in range(EPOCHS)])
    for start in range(0, len(order), BATCH):
        step = STEP * (1 - start / len(order))
        for name, slope in gradients(weights, rows[order[start : start + BATCH]]).items():
            mean[name] += (slope - mean[name]) * 0.1
            square[name] += (slope * slope - square[name]) * 0.01
            weights[name] -= step * (
                mean[name] / (square[name] ** 0.5 + 1e-6) + DECAY * weights[name]
            )
    return weights


def gain_over_planner(weights, rows):
    """The points that a choice gains by following the hunch, and their standard error."""
    _, hidden = errors(weights, rows)
    chosen = np.where(rows[..., 0] > 0, hidden @ weights["outer"], -np.inf).argmax(axis=1)
    gains = rows[np.arange(len(rows)), chosen, 1] - rows[:, 0, 1]
    return gains.mean(), gains.std() / len(gains) ** 0.5


def main(games: int = 1100, jobs: int = -1, out: Path = WEIGHTS_FILE):
    parts = joblib.Parallel(jobs)(map(joblib.delayed(positions_of), range(games)))
    held_out = max(1, int(games * HELD_OUT))
    weights = fit(np.concatenate(parts[held_out:]))
    gain, error = gain_over_planner(weights, np.concatenate(parts[:held_out]))
    print(f"On held-out games a hunch gains {gain:.2f} (+-{2 * error:.2f}) points a choice.")
    np.savez(out, **weights)


if __name__ == "__main__":
    typer.run(main)
