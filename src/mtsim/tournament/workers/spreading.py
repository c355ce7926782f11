"""Handing tasks to a joblib back end."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import joblib

from mtsim.tournament.workers.task import Outcome, Task, run_task


class _Enough(Exception):
    """Stops joblib's generator, which would warn if it were simply closed."""


def in_parallel(tasks: Iterable[Task], backend: Any, at_once: int) -> Iterator[Outcome]:
    parallel = joblib.Parallel(
        max(2, at_once),
        backend,
        "generator_unordered",
        batch_size=1,
        pre_dispatch=at_once,
        # Left out, these would come from a `joblib.parallel_config` of the caller's.
        verbose=0,
        prefer=None,
        require=None,
    )
    outcomes = parallel(joblib.delayed(run_task)(task) for task in tasks)
    try:
        for outcome in outcomes:  # noqa: UP028 (`yield from` would close it)
            yield outcome
    finally:
        with contextlib.suppress(_Enough):
            outcomes.throw(_Enough())
