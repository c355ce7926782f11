"""How far more training moves an invented word's value to expert.

    python benchmarks/settling.py [--games N] [--training N]

For each of five rule sets it trains the shipped model further, on those rules, and plays the same
deals with both models.
"""

import contextlib
import io

import numpy as np
import typer
from editions import EDITIONS, title
from measuring import Results, new_path, quiet_run

import mtsim

SEED, RULE_SETS, POINTS, SHARE = 2029, 5, 0.5, 0.1


def main(games: int = 8_000, training: int = 20_000):
    results = Results("Rules", "Word", "Value", "Change after training (95% interval)")
    for rules, players in EDITIONS[:RULE_SETS]:
        with contextlib.redirect_stderr(io.StringIO()):
            curve = mtsim.train(f"{new_path()}.npz", (), training, players, SEED + 1, rules=rules)
        runs = (
            quiet_run(bot, games, players=players, seed=SEED, rules=rules, log="rounds")
            for bot in ("expert", curve.strategy[0])
        )
        before, after = (
            run.word_values().query("strategy == 'all'").set_index("word") for run in runs
        )
        for word in rules["words"]:
            value, change = before.value[word], after.value[word] - before.value[word]
            # As if the two runs were independent, which errs on the wide side.
            reach = np.hypot(*(each.high[word] - each.value[word] for each in (before, after)))
            cells = (
                f"{value:+.2f}",
                f"{change:+.2f} ({change - reach:+.2f} to {change + reach:+.2f})",
            )
            most = round(max(POINTS, SHARE * abs(value)), 2)
            results.add(title(rules, players), word, *cells, value=abs(change), at_most=most)
    results.show()


if __name__ == "__main__":
    typer.run(main)
