"""Holding Ctrl-C back from work that cannot be left half done."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextlib.contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Hold back Python's handlers for Ctrl-C and SIGTERM until the block is over."""
    if threading.current_thread() is not threading.main_thread():  # no handler runs here
        yield
        return
    handlers = {
        int(number): handler
        for number in STOP_SIGNALS
        if callable(handler := signal.getsignal(number))
    }
    heard: list[int] = []
    try:
        with contextlib.ExitStack() as undo:
            for number, handler in handlers.items():
                undo.callback(signal.signal, number, handler)
                signal.signal(number, lambda number, frame: heard.append(number))
            yield
    finally:
        for number in dict.fromkeys(heard):
            handlers[number](number, sys._getframe())
