"""A command's process, from start to exit. Only here does mtsim take over what a process shares.

Each becomes one KeyboardInterrupt, so that a run can tidy up and say how to resume. That is not
enough alone: compiling holds it back for seconds, finalizers swallow exceptions, and a signal that
comes just before a wait, as for a line of input, does not end that wait.
"""

import atexit
import gc
import logging
import os
import signal
import socket
import sys
import threading
import time
import traceback
from types import FrameType
from typing import Any, NoReturn

from mtsim._util.errors import InputError, MtsimError
from mtsim._util.signals import STOP_SIGNALS
from mtsim._util.terminal import notify
from mtsim.cli import INTERRUPTED

#: How long the main thread may take to notice a signal, and then to tidy up.
_NOTICE_SECONDS, _TIDY_SECONDS = 1.5, 10.0
_RETRY_SECONDS = 0.05


def _signal_main_thread() -> None:
    if hasattr(signal, "pthread_kill"):  # which also ends a sleep there
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        signal.raise_signal(signal.SIGINT)


def _signal_again_soon() -> None:
    threading.Timer(_RETRY_SECONDS, _signal_main_thread).start()


def _is_inside_llvm(frame: FrameType | None) -> bool:
    """llvmlite notes what C has freed only afterwards. An exception in between frees it twice."""
    modules = (each.f_globals.get("__name__") for each, _ in traceback.walk_stack(frame))
    return any(str(name).startswith("llvmlite.binding") for name in modules)


class Interrupts:
    """Takes over both signals for the rest of the process."""

    def __init__(self) -> None:
        self._raised = threading.Event()
        self._listening, self._ringing = socket.socketpair()
        self._ringing.setblocking(False)
        signal.set_wakeup_fd(self._ringing.fileno(), warn_on_full_buffer=False)
        sys.unraisablehook = self._raise_again
        threading.Thread(target=self._enforce, daemon=True).start()
        for number in STOP_SIGNALS:
            signal.signal(number, self._raise_once)

    @property
    def happened(self) -> bool:
        return self._raised.is_set()

    def _raise_once(self, number: int, frame: FrameType | None) -> None:
        if self.happened:  # a second would break off the tidying up
            return
        if _is_inside_llvm(frame):  # as when a plugin compiles something of its own
            _signal_again_soon()
        else:
            self._raised.set()
            raise KeyboardInterrupt

    def _raise_again(self, unraisable: Any) -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            _signal_again_soon()
            self._raised.clear()
        elif not self.happened:  # objects that were left half made complain as they go
            sys.__unraisablehook__(unraisable)

    def _enforce(self) -> None:
        """End the process if it does not stop soon after a signal.

        Leaving abruptly is safe: a run's folder is consistent at every moment.
        """
        while self._listening.recv(1)[0] not in STOP_SIGNALS:
            pass
        deadline = time.monotonic() + _NOTICE_SECONDS
        while not self._raised.wait(_RETRY_SECONDS) and time.monotonic() < deadline:
            _signal_main_thread()
        if self.happened:
            time.sleep(_TIDY_SECONDS)
        os._exit(INTERRUPTED)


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
    """Run the command, and return its exit status."""
    try:
        from mtsim.cli.application import app

        app(prog_name="mtsim")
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
