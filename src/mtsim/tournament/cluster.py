"""Workers on a Dask cluster, through joblib's Dask back end."""

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import Any

import joblib

from mtsim.errors import InputError, RunError
from mtsim.plugins.blame import describe

_CONNECT_SECONDS = 10
#: How long a cluster may be without workers, while they start or restart.
_EMPTY_SECONDS = 30


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "--scheduler needs Dask. In mtsim's folder, run: pip install '.[dask]'"
            ) from None
        self._address = address
        self._lost = (distributed.KilledWorker, distributed.client.FutureCancelledError)
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address} ({describe(error)}). "
                "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
            ) from None
        try:
            self._client.wait_for_workers(1, timeout=_EMPTY_SECONDS)
        except TimeoutError:
            self.close()
            raise self._failure("has no workers") from None

    @property
    def threads(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    @contextlib.contextmanager
    def backend(self) -> Iterator[Any]:
        finished = threading.Event()
        with joblib.parallel_config(backend="dask", client=self._client) as config:
            backend = config["backend"]
        threading.Thread(target=self._watch, args=(backend, finished), daemon=True).start()
        try:
            yield backend
        except self._lost as error:
            if isinstance(error, self._lost[0]):
                raise RunError(
                    "One chunk of games killed several Dask workers in turn. "
                    "Run without --scheduler to have the strategy and the game named."
                ) from None
            raise self._failure("is gone, or has lost all its workers") from None
        finally:
            finished.set()

    def _watch(self, backend: Any, finished: threading.Event) -> None:
        """Dask would wait for workers for ever, so cancel the tasks if none come."""
        last_seen = time.monotonic()
        while not finished.wait(1):
            with contextlib.suppress(Exception):
                if self._client.nthreads():
                    last_seen = time.monotonic()
            if time.monotonic() - last_seen > _EMPTY_SECONDS:
                with contextlib.suppress(Exception):
                    self._client.cancel(list(backend._results))

    def _failure(self, what: str) -> RunError:
        return RunError(
            f"The Dask scheduler at {self._address} {what}. "
            f"Start workers with: dask worker {self._address} --nthreads 1 --nworkers auto"
        )

    def close(self) -> None:
        self._client.close()
