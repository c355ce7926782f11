"""The study that a report is about."""

from mtsim.base.messages import counted
from mtsim.report.drawing.scope import MOST_SHOWN, rules_name
from mtsim.rules.ruleset import words_in
from mtsim.store.studies import Study


class StudySubject:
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
        return " · ".join([*parts, rules_name(study.rules, but=key)])
