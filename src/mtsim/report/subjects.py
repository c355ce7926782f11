"""What a report is about. Each table is computed once, and is named after its figure."""

from functools import cached_property

import pandas as pd

from mtsim.analysis.patterns import games, rounds, turns
from mtsim.analysis.win_rates import win_rates
from mtsim.analysis.word_values import word_values
from mtsim.messages import counted
from mtsim.rules.limits import POOLED
from mtsim.rules.ruleset import PRESETS, Rules, words_in
from mtsim.rules.switches import SWITCHES
from mtsim.store.reader import StoredRun
from mtsim.store.studies import Study

#: A figure with more strategies than this could not be read. Its table has them all.
MOST_SHOWN = 16


def _rules_name(rules: Rules, but: str = "") -> str:
    for name, preset in PRESETS.items():
        if all(preset[key] == rules[key] for key in SWITCHES if key != but):
            return f"{name} rules otherwise" if but in SWITCHES else f"{name} rules"
    return "custom rules"


class RunTables:
    def __init__(self, stored: StoredRun) -> None:
        stored.require("games")
        self.stored, self.labels = stored, stored.manifest.labels
        self.par = 1 / stored.manifest.players
        self.words = words_in(stored.manifest.rules)

    def scope(self, log: str = "games") -> str:
        """What a figure drawn from this table of the log rests on."""
        stored = self.stored
        count = counted(stored.game_count, "game")
        if stored.is_partial:
            count += " (a partial run)"
        if log == "turns" and stored.game_count > turns.SAMPLE_GAMES:
            count = f"The first {turns.SAMPLE_GAMES:,} of {count}"
        return f"{count} · {stored.manifest.players} players · {_rules_name(stored.manifest.rules)}"

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The win rates of the strategies that played, best first, indexed by label."""
        played = self.win_rates[self.win_rates["games"] > 0].set_index("strategy")
        return played.sort_values(["win_rate", "mean_score"], ascending=[False, True])

    @property
    def shown(self) -> list[str]:
        return list(self.ranking.index[:MOST_SHOWN])

    @cached_property
    def win_rates(self) -> pd.DataFrame:
        return win_rates(self.stored, None)

    @cached_property
    def head_to_head(self) -> pd.DataFrame:
        return games.head_to_head(self.stored)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return games.score_histogram(self.stored)

    @cached_property
    def seats(self) -> pd.DataFrame:
        return games.seat_win_rates(self.stored)

    @cached_property
    def _words(self) -> pd.DataFrame:
        table = word_values(self.stored, read_turns=False)
        return table[table["word"].isin(self.words)].set_index(["strategy", "word"])

    @property
    def word_values(self) -> pd.DataFrame:
        return self._words[["value", "low", "high", "indistinct_from", "note"]].reset_index()

    @property
    def words_caught(self) -> pd.DataFrame:
        return self._words.filter(like="caught").reset_index()

    @cached_property
    def round_lengths(self) -> pd.DataFrame:
        return rounds.length_histogram(self.stored)

    @cached_property
    def blocked_rounds(self) -> pd.DataFrame:
        return rounds.round_summary(self.stored)

    @property
    def overall_rounds(self) -> "pd.Series[float]":
        return self.blocked_rounds.set_index("round").T[POOLED]

    @cached_property
    def leaders(self) -> pd.DataFrame:
        return rounds.leaders(self.stored)

    @cached_property
    def word_plays(self) -> pd.DataFrame:
        return turns.word_plays(self.stored)

    @cached_property
    def opener(self) -> pd.DataFrame:
        return turns.opener_advantage(self.stored)

    @cached_property
    def hand_sizes(self) -> pd.DataFrame:
        return turns.hand_sizes(self.stored)


class StudyTables:
    def __init__(self, study: Study, name: str) -> None:
        self.study, self.name, self.results = study, name, study.results
        self.words = words_in(study.rules)
        self.labels = list(dict.fromkeys(study.results["strategy"]))
        self.shown = self.labels[:MOST_SHOWN]

    @property
    def swept_key(self) -> str:
        return str(self.results["key"].iloc[0]) if self.study.kind == "sweep" else ""

    @property
    def partial_note(self) -> str:
        """Empty, unless it is a sweep that stopped early."""
        played = self.results["value"].nunique() if self.swept_key else 0
        planned = len(self.study.values)
        if played < planned:
            return f"This sweep is partial: it has {played:,} of {planned:,} values."
        return ""

    def scope(self, log: str = "games") -> str:
        study, key = self.study, self.swept_key
        games = counted(study.games, "game")
        parts = [f"{games} at each value" if key else games]
        if self.partial_note:
            parts.append("a partial sweep")
        if key != "players":
            parts.append(f"{study.players} players")
        return " · ".join([*parts, _rules_name(study.rules, but=key)])
