"""A command's process, from start to exit. Only here does mtsim take over what a process shares."""

import atexit
import gc
import logging
import os
import sys
import threading
import traceback
from typing import NoReturn

from mtsim.base.errors import InputError, MtsimError
from mtsim.base.terminal import notify
from mtsim.cli import INTERRUPTED
from mtsim.cli.interrupts import Interrupts

_FAILED, _BAD_INPUT = 1, 2
#: Imports make many objects and no garbage. At Python's usual 700, searching them slows each start.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def run_and_exit() -> NoReturn:
    interrupts, threads_before = Interrupts(), set(threading.enumerate())
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # mtsim's matrices are tiny, and these threads would only spin on the cores that it needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # collecting Numba's objects would take most of the time to exit
    # It logs a traceback for each failure that mtsim explains.
    logging.getLogger("distributed.client").disabled = True
    status = _run_command(interrupts)
    if any(not thread.daemon for thread in set(threading.enumerate()) - threads_before):
        # A plugin has left a thread running, and Python would wait for it for ever.
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)


def _run_command(interrupts: Interrupts) -> int:
    """Its exit status."""
    try:
        from mtsim.cli.application import application

        application(*sys.argv[1:2])(prog_name="mtsim")
    except BaseException as error:
        if interrupts.happened:  # a library may have turned it into an error of its own
            return INTERRUPTED
        if isinstance(error, SystemExit) and isinstance(error.code, int):
            return error.code
        if isinstance(error, MtsimError | OSError):
            notify(f"Error: {error}")
        else:
            traceback.print_exc()
        return _BAD_INPUT if isinstance(error, InputError) else _FAILED
    return 0
