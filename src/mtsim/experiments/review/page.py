"""The figure of a review."""

import pandas as pd

from mtsim._util.limits import POOLED
from mtsim.report import drawing
from mtsim.report.charts import Chart
from mtsim.report.claims import MOST_SHOWN
from mtsim.report.drawing import Canvas, shortened


class ReviewSubject:
    """The table that `mtsim.review` gave for a run."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self.labels = list(dict.fromkeys(table["strategy"]))
        self.shown = self.labels[:MOST_SHOWN]

    def scope(self, log: str) -> str:
        return str(self.table.attrs["scope"])


def _draw_costs(canvas: Canvas, review: ReviewSubject) -> None:
    kinds = review.table[review.table["kind"] != POOLED].groupby("kind")["cost"].max()
    rows = {
        kind: f"{kind[0].upper()}{kind[1:]}"
        for kind in kinds.nlargest(len(kinds)).index.astype(str)
    }
    table, estimate = review.table.set_index("kind"), ("cost", "low", "high")
    drawing.dots_by_strategy(canvas, table, estimate, rows | {POOLED: "All choices"}, review.shown)
    canvas.reference(0, across=True)
    judge = shortened(canvas.drawable(review.table.attrs["judge"]), canvas.name_letters)
    canvas.label_axes(f"Margin lost to {judge} (points a round)", "Kind of choice")


REVIEW_CHART = Chart(
    "review",
    "Where the points go",
    "Right of the dashed line, the judge's move was better. The kinds add up to the last row.",
    _draw_costs,
    lambda review: review.table,
)
