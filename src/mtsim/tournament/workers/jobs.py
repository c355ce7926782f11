"""How many workers to have."""

import multiprocessing

from mtsim.base.errors import InputError
from mtsim.base.limits import MAX_JOBS
from mtsim.base.signals import interrupts_deferred
from mtsim.base.values import read_whole
from mtsim.tournament.workers.memory import usable_memory

_BYTES_A_WORKER = 200_000_000


def read_jobs(jobs: object) -> int:
    """The number given or, for None, every core that there is memory for."""
    most = max(1, usable_memory() // _BYTES_A_WORKER)
    if jobs is None or jobs == -1:
        with interrupts_deferred():  # not before, as it is slow to import
            from joblib import cpu_count

        return int(min(cpu_count(), most))
    count = read_whole("jobs", jobs, 1, MAX_JOBS)
    if count > most:
        raise InputError(f"There is memory here for {most} jobs, not {count:,}. Lower --jobs.")
    return count


def may_start_processes() -> bool:
    """A daemonic process may not, such as a worker of a `multiprocessing.Pool`."""
    return not multiprocessing.current_process().daemon
