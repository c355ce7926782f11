"""The games behind the study. Each run has a seed of its own, and is played once and kept."""

import zlib
from pathlib import Path

import pandas as pd

import mtsim

LADDER = ["planner", "hoarder", "blocker", "greedy", "random"]
WORDS = [str(word) for word in mtsim.Word]
TABLE_SIZES = (2, 4, 8)
#: `search` at its full budget takes about a second a game, so the study uses its weakest setting.
HUNCH = "search=search,rollouts=0"

PRINTED = {word: mtsim.Rules().points[word] for word in WORDS}
PRICES = {
    "no penalty": {f"points.{word}": 0 for word in WORDS},
    "printed": {},
    "double": {f"points.{word}": 2 * PRINTED[word] for word in WORDS},
}
VARIATIONS = {
    "Engine placed before the deal": {"engine": "placed"},
    "First double drawn opens": {"engine": "first_drawn"},
    "One hour, at 10 s a turn": {"minutes": 60},
}
OTHER_READINGS = {
    "One of each word, two Reverses": {f"count.{word}": 1 + (word == "reverse") for word in WORDS},
    "Words need not be played": {"must_play_words": False},
    "An uncovered double raises your marker": {"own_double": "mark"},
    "An uncovered double makes you draw": {"own_double": "draw"},
    "A double with no cover left is closed": {"dead_double": "released"},
    "A Skip blocks its train": {"skip_blocks_train": True},
    "Words may be aimed at yourself": {"self_target": True},
}

_QUICK_SHARE, _FEWEST_GAMES = 1 / 5000, 50


class Games:
    def __init__(self, folder: Path, quick: bool):
        self._folder, self._quick = folder / ("quick" if quick else "full"), quick

    def _count(self, games):
        return max(_FEWEST_GAMES, int(games * _QUICK_SHARE)) if self._quick else games

    def _run(self, strategies, games, players=4, switches=None, log="rounds", seed=None):
        switches = switches or {}
        seed = seed or zlib.crc32(repr((strategies, players, switches)).encode())
        out = self._folder / str(seed)
        options = {"jobs": 1} if self._quick else {}
        if out.exists():
            return mtsim.resume(out, **options)
        options |= {"set": switches, "log": log, "out": out}
        return mtsim.run(strategies, self._count(games), players, seed, **options)

    def ladder(self, players=4, switches=None):
        games = 50_000 if switches else 1_000_000 if players == 4 else 100_000
        return self._run(LADDER, games, players, switches)

    def search(self, players):
        return self._run([HUNCH, *["planner"] * (players - 1)], 4_000, players, log="games")

    def alike(self, strategy, players=4, switches=None):
        """One strategy in every seat."""
        games = 1_000_000 if players == 4 and not switches else 100_000
        return self._run([strategy], games, players, switches)

    def advised(self, strategy, seed):
        plugin = f"advised={Path(__file__).with_name('advised.py')}:Advised{strategy.title()}"
        return self._run([plugin, *[strategy] * 3], 100_000, log="games", seed=seed)

    def _table(self, name, make):
        path = self._folder / f"{name}.parquet"
        if not path.exists():
            make().to_parquet(path)
        return pd.read_parquet(path)

    def words(self, strategy, switches=None):
        run = self.alike(strategy, switches=switches)
        table = self._table(f"words-{run.seed}", run.word_values)
        return table[table.strategy == strategy].set_index("word")

    def timing(self):
        games, out = self._count(60_000), self._folder / "timing"
        return self._table("timing", lambda: mtsim.timing("planner", games, seed=8, out=out))
