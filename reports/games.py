"""The games behind the study. Each run has a seed of its own, and is played once and kept."""

import zlib
from functools import partial
from pathlib import Path

import pandas as pd
import polars as pl

import mtsim

HERE = Path(__file__).parent
LADDER = ["expert", "planner", "hoarder", "blocker", "greedy", "random"]
#: From the strongest player that is quick enough for a study, down.
LEVELS = ["expert", "planner", "greedy"]
WORDS = [str(word) for word in mtsim.Word]
TABLE_SIZES = (2, 4, 8)
PENALTIES = (0, 150, 400, 1000)
#: `expert` as it was before the last stage of its training.
EARLIER = f"expert=expert,model={HERE / 'earlier-expert.npz'}"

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
#: The maker's other versions of four words, each as that word and what it changes.
VERSIONS = {
    "The Mexican train takes part": ("derail", {"effects": "all trains derail"}),
    "Everyone takes a neighbour's tile": ("derail", {"effects": "everyone takes"}),
    "Everyone hands a tile on": ("derail", {"effects": "everyone gives"}),
    "The target picks what you get": ("trade", {"effects": "target gives, you give"}),
    "Drawn at the target's next turn": ("draw", {"effects": "target owes 1"}),
    "Any train, your own too": ("twist", {"aim": "train"}),
}
FORMATS = {"Default": {}, "Partners": {"partners": True}, "Short game": {"engines": "even"}}
#: The search for an edition of 45 minutes in which skill counts most.
DESIGN = {
    "vary": [
        "rounds=2:8:1",
        "engine=hunt,placed,first_drawn",
        "max_pip=9,12",
        "hand_size=5,7,10",
        "count.wild=2,4,6",
    ],
    "want": ["minutes<=45"],
    "most": "skill",
}
TWO_LEVELS = ["expert", "planner"]

#: Enough games to know each word's value, dealt or drawn, to within 0.2.
_ALIKE_GAMES = 60_000
_QUICK_SHARE, _FEWEST_GAMES, _FEWEST_DESIGN_GAMES = 1 / 2000, 2, 3_000


def _games_in(run):
    return run.games.select(pl.len()).collect().item() // run.players


class Games:
    def __init__(self, folder: Path, quick: bool):
        self._folder, self._quick = folder / ("quick" if quick else "full"), quick
        self._options = {"jobs": 1} if quick else {}

    def _scaled(self, games):
        return max(_FEWEST_GAMES, int(games * _QUICK_SHARE)) if self._quick else games

    def _kept(self, name, start, games, seed=None):
        """Play, or else finish what was begun. `start` takes the games, the seed and the folder."""
        own, games = zlib.crc32(name.encode()), self._scaled(games)
        out = self._folder / str(own)
        if out.exists():
            return mtsim.resume(out, games, **self._options)
        return start(games=games, seed=seed or own, out=out, **self._options)

    def _run(self, strategies, games, players=4, switches=None, log="rounds", seed=None):
        start = partial(mtsim.run, strategies, players=players, set=switches, log=log)
        name = repr((strategies, players, switches or {})).replace(str(HERE), "")
        return self._kept(name, start, games, seed)

    def _table(self, name, games, make):
        path = self._folder / f"{name}-{games}.parquet"
        if not path.exists():
            make().to_parquet(path)
        return pd.read_parquet(path)

    def _job(self, name, start, games):
        return self._table(name, games, lambda: self._kept(name, start, games))

    def ladder(self, players=4, switches=None):
        return self._run(LADDER, 4_000 if switches else 12_000, players, switches)

    def alike(self, strategy):
        """One strategy in every seat."""
        return self._run([strategy], _ALIKE_GAMES, log="turns")

    def earlier(self):
        return self._run([EARLIER], 12_000, log="turns")

    def experts(self, switches, games=2_500):
        return self._run(["expert"], games, switches=switches) if switches else self.alike("expert")

    def two_levels(self, switches):
        return self._run(TWO_LEVELS, 5_000, switches=switches)

    def design(self):
        """Its finalists, and its folder."""
        out, games = self._folder / "design", max(self._scaled(60_000), _FEWEST_DESIGN_GAMES)
        if out.exists():
            return mtsim.resume(out, **self._options), out
        bots = ["planner", "greedy"] if self._quick else TWO_LEVELS
        return mtsim.design(bots, games, 4, 2029, **DESIGN, out=out, **self._options), out

    def holding(self, holder, opponent):
        if holder == opponent:
            return self.alike(holder)
        games = 6_000 if opponent == "expert" else 12_000
        return self._run([holder, *[opponent] * 3], games)

    def card(self, opponent="planner", without=0):
        """Every such run has the same deals, which had no part in making the card."""
        table = [f"card={HERE / 'card.py'},without={without}", *[opponent] * 3]
        games = 2_000 if opponent == "expert" else 20_000
        return self._run(table, games, log="games", seed=2028)

    def words(self, run, strategy):
        table = self._table(f"words-{run.seed}", _games_in(run), run.word_values)
        return table[table.strategy == strategy].set_index("word")

    def hunts(self, run):
        """For each round with a hunt for the engine, how many tiles it took."""
        rows = run.turns.filter(pl.col("action") == "hunt").group_by("game", "round")
        count = partial(rows.agg(hunted=pl.len()).collect, engine="streaming")
        table = self._table(f"hunts-{run.seed}", _games_in(run), lambda: count().to_pandas())
        return pl.LazyFrame(table)

    def penalties(self, word):
        start = partial(mtsim.sweep, {f"points.{word}": PENALTIES}, "expert", players=4)
        return self._job(word, start, 1_500)

    def timing(self):
        start = partial(mtsim.timing, "expert")
        return self._job("timing", start, 1_500)
