"""The figure of a review."""

import pandas as pd

from mtsim._util.limits import POOLED
from mtsim.report import drawing
from mtsim.report.charts import Section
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

    def lacks(self, log: str) -> str:
        return ""


@Section[ReviewSubject]("Review").chart(
    lambda review: review.table,
    "Where the points go",
    "Right of the dashed line, the judge's move was better. The kinds add up to the last row.",
)
def draw_review(canvas: Canvas, review: ReviewSubject, table: pd.DataFrame) -> None:
    kinds = table[table["kind"] != POOLED].groupby("kind")["cost"].max()
    rows = {
        kind: f"{kind[0].upper()}{kind[1:]}"
        for kind in kinds.nlargest(len(kinds)).index.astype(str)
    }
    table, estimate = table.set_index("kind"), ("cost", "low", "high")
    drawing.dots_by_strategy(canvas, table, estimate, rows | {POOLED: "All choices"}, review.shown)
    canvas.reference(0, across=True)
    judge = shortened(canvas.drawable(review.table.attrs["judge"]), canvas.name_letters)
    canvas.label_axes(f"Margin lost to {judge} (points a round)", "Kind of choice")
