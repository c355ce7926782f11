"""A figure's description, and drawing one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import pandas as pd
from matplotlib.axes import Axes

from mtsim.report.drawing.canvas import Canvas


class Subject(Protocol):
    labels: list[str]

    @property
    def shown(self) -> list[str]: ...

    def scope(self, log: str) -> str: ...


S = TypeVar("S", bound=Subject)


@dataclass(frozen=True)
class Chart(Generic[S]):
    #: Of its files, and of its function in `mtsim.figures`.
    name: str
    title: str
    #: How to read it.
    caption: str
    plot: Callable[[Canvas, S], None]
    table: Callable[[S], pd.DataFrame]
    #: Why there is nothing to draw; empty if there is something.
    obstacle: Callable[[S], str] = lambda subject: ""
    least_inches: Callable[[S], float] = lambda subject: 0
    log: str = "games"
    by_strategy: bool = True
    #: Why the page leaves it out, though it can be drawn; empty if it belongs there.
    says_nothing: Callable[[S], str] = lambda subject: ""

    def draw(self, subject: S, ax: Axes, is_alone: bool) -> None:
        canvas = Canvas(ax, subject.labels, is_alone)
        self.plot(canvas, subject)
        scope = [subject.scope(self.log), "95% intervals"]
        if self.by_strategy and len(subject.shown) < len(subject.labels):
            scope.append(f"{len(subject.shown)} of {len(subject.labels)} strategies")
        canvas.finish(self.title, " \N{MIDDLE DOT} ".join(scope))
