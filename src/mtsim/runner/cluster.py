"""An executor on a Dask cluster."""

import contextlib
import importlib.util
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from typing import Any

from mtsim._util import __version__
from mtsim._util.errors import InputError, MtsimError, RunError
from mtsim._util.signals import interrupts_deferred
from mtsim.plugins.blame import describe

_CONNECT_SECONDS = 10
#: How long a cluster may be without workers, while they start or restart.
_EMPTY_SECONDS = 30
_WATCH_SECONDS = 1


def _import_distributed() -> Any:
    """Import Dask, and keep the caller's logging as it was.

    Its first import sets the levels of several loggers, over any that the caller has chosen.
    """
    loggers = list(logging.root.manager.loggerDict.values())
    chosen = {
        logger: (logger.level, logger.propagate, logger.handlers[:])
        for logger in loggers
        if isinstance(logger, logging.Logger)
    }
    with interrupts_deferred():
        try:
            import distributed
        except ImportError:
            raise InputError(
                "--scheduler needs the extra mtsim[dask]. In mtsim's folder, run: "
                "pip install '.[dask]'"
            ) from None
        for logger, (level, propagates, handlers) in chosen.items():
            logger.setLevel(level)
            logger.propagate, logger.handlers = propagates, handlers
    return distributed


def _how_to_connect(address: str) -> str:
    if str(address).startswith(("tls://", "wss://")):
        return (
            "Check the address, and that Dask's settings under distributed.comm.tls name your "
            "ca-file, client.cert and client.key."
        )
    return "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."


class Cluster:
    def __init__(self, address: str) -> None:
        distributed = _import_distributed()
        self._killed_worker = distributed.KilledWorker
        #: The tasks that are out.
        self._futures: set[Future[Any]] = set()
        self._address = address
        # Made in two steps, as one that fails to start must be closed, or it holds up the exit.
        self._client = distributed.Client.__new__(distributed.Client)
        try:
            self._client.__init__(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except BaseException as error:  # each of Dask's protocols fails in its own way
            with contextlib.suppress(Exception):
                self.close()
            if not isinstance(error, Exception):
                raise
            raise InputError(
                f"Cannot reach a Dask scheduler at {address} ({describe(error)}). "
                + _how_to_connect(address)
            ) from None
        try:
            self._check_members()
        except BaseException:
            self.close()
            raise
        #: How many chunks the cluster can play at once. It follows workers as they come and go.
        self.threads = self._count_threads() or 1

    def _check_members(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_EMPTY_SECONDS)
        except TimeoutError:
            raise self._failure("has no workers") from None
        found = self._client.run(importlib.util.find_spec, "mtsim", on_error="ignore")
        found["the scheduler"] = self._client.run_on_scheduler(importlib.util.find_spec, "mtsim")
        if lacking := [name for name, spec in found.items() if spec is None]:
            raise RunError(
                f"mtsim is not installed on {', '.join(lacking)}. Install mtsim {__version__} "
                "on the scheduler and on every worker."
            )

    def _count_threads(self) -> int:
        with contextlib.suppress(Exception):  # of many kinds, when the scheduler is gone
            return sum(self._client.nthreads().values())
        return 0

    def submit(self, function: Callable[[], Any]) -> Future[Any]:
        if self._client.status != "running":
            raise CancelledError
        future: Future[Any] = self._client.get_executor(pure=False).submit(function)
        self._futures.add(future)
        future.add_done_callback(self._futures.discard)
        return future

    def abort(self) -> None:
        for future in list(self._futures) if self._client.status == "running" else ():
            future.cancel()

    @contextlib.contextmanager
    def watched(self) -> Iterator[None]:
        """Follow the cluster's size while the block runs tasks, and explain its failures."""
        finished = threading.Event()
        threading.Thread(target=self._watch, args=(finished,), daemon=True).start()
        try:
            yield
        except self._killed_worker:
            raise RunError(
                "One chunk of games killed several Dask workers in turn. "
                "Run without --scheduler to have the strategy and the game named."
            ) from None
        except CancelledError:
            raise self._failure("is gone, or has lost all its workers") from None
        except MtsimError:
            raise
        except Exception as error:
            raise RunError(f"A worker of {self._address} failed: {describe(error)}") from None
        finally:
            finished.set()

    def _watch(self, finished: threading.Event) -> None:
        """Dask would wait for workers for ever, so give up on the tasks if none come."""
        last_seen = time.monotonic()
        while not finished.wait(_WATCH_SECONDS):
            if threads := self._count_threads():
                self.threads, last_seen = threads, time.monotonic()
            elif time.monotonic() - last_seen > _EMPTY_SECONDS:
                for future in list(self._futures):  # without the scheduler's help
                    future.set_exception(CancelledError())

    def _failure(self, what: str) -> RunError:
        return RunError(
            f"The Dask scheduler at {self._address} {what}. "
            f"Start workers with: dask worker {self._address} --nthreads 1 --nworkers auto"
        )

    def close(self) -> None:
        self._client.close()
