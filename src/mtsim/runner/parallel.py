"""Handing tasks to joblib, over any executor of the kind in `concurrent.futures`."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any, Protocol

import joblib
from joblib.parallel import ParallelBackendBase

from mtsim.runner.task import Outcome, Task, run_task


class Executor(Protocol):
    def submit(self, function: Callable[[], Any], /) -> Future[Any]: ...

    def abort(self) -> None:
        """Give up the tasks that are out."""


class _Backend(ParallelBackendBase):  # type: ignore[misc]
    """A joblib back end on an Executor.

    joblib's own back ends can neither kill a hung worker nor cancel a task on a cluster.
    """

    supports_retrieve_callback = True

    def __init__(self, executor: Executor) -> None:
        super().__init__()
        self._executor = executor

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, n_jobs)  # told 1, joblib would play in this process

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> Future[Any]:
        try:
            future = self._executor.submit(func)
        except Exception as error:  # of many kinds, when the workers are gone
            future = Future()
            future.set_exception(error)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future[Any]) -> Any:
        return future.result()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        self._executor.abort()


class _Enough(Exception):
    """Stops joblib's generator, which would warn if it were simply closed."""


def in_parallel(tasks: Iterable[Task], executor: Executor, at_once: int) -> Iterator[Outcome]:
    """Run the tasks, and yield their outcomes in any order."""
    parallel = joblib.Parallel(
        max(2, at_once),
        _Backend(executor),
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
