"""Each word's value at each setting of a sweep."""

from collections import defaultdict
from collections.abc import Mapping

from mtsim.analysis.stats.batches import Batched
from mtsim.analysis.stats.crossing import zero_crossing
from mtsim.analysis.stats.intervals import Estimate, estimate_in
from mtsim.analysis.words.totals import read_totals
from mtsim.analysis.words.worth import NOT_IN_SET, WordRow, rows_from, source_of
from mtsim.base.limits import POOLED
from mtsim.rules.tiles import WORD_NAMES
from mtsim.store.reader import StoredRun


class WordsBySetting:
    """A change is from the first setting whose set has that word."""

    def __init__(self, with_habits: bool = False) -> None:
        self._with_habits = with_habits
        self._rows: list[WordRow] = []
        #: By strategy and word; and then by measure, or by setting.
        self._first: dict[tuple[str, str], Mapping[str, Batched]] = {}
        self._curves: dict[tuple[str, str], dict[float, Estimate]] = defaultdict(dict)

    def add(self, setting: object, stored: StoredRun) -> None:
        sample = None if self._with_habits else stored.game_count
        totals = read_totals(stored, stored.has("turns"), sample, batched=True)
        effects = {"value": totals.when_dealt, "drawn": totals.when_drawn}
        slopes = {
            label: {
                name: each.batched(source_of(label, stored.manifest))
                for name, each in effects.items()
            }
            for label in (*stored.manifest.labels, POOLED)
        }
        for row in rows_from(totals, stored.manifest):
            key, place = (row["strategy"], row["word"]), WORD_NAMES.index(row["word"])
            now = {name: each[place] for name, each in slopes[row["strategy"]].items()}
            first = now if row["note"] == NOT_IN_SET else self._first.setdefault(key, now)
            for name, each in now.items():
                row |= each.change_from(first[name]).fields(f"{name}_change")
            if isinstance(setting, int | float) and not isinstance(setting, bool):
                self._curves[key][setting] = estimate_in(row, "value", "")
            self._rows.append({"setting": setting, **row})

    def rows(self) -> list[WordRow]:
        """Those of `word_rows` for each setting, with the changes and the word's `break_even`."""
        keys = [(row["strategy"], row["word"]) for row in self._rows]
        zeros = {key: zero_crossing(self._curves[key]).fields("break_even") for key in set(keys)}
        return [row | zeros[key] for row, key in zip(self._rows, keys, strict=True)]
