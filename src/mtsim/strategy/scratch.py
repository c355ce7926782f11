"""Where a view runs compiled code, on a copy of its snapshot."""

import ctypes
import threading

from mtsim.engine.state import Table
from mtsim.native.structs import as_memory
from mtsim.strategy.sight.chains import list_chain
from mtsim.strategy.sight.preparing import connect
from mtsim.strategy.sight.workspace import Workspace

_TABLE_SIZE = ctypes.sizeof(Table)
_threads = threading.local()


class Scratch:
    """Each thread has its own."""

    def __init__(self) -> None:
        self.state = connect(Workspace())
        self.address, self.list_chain = ctypes.addressof(self.state), list_chain.call
        self.tiles = as_memory(self.state.spare_tiles)
        self.table = memoryview(self.state).cast("B")[:_TABLE_SIZE]


def scratch_for(snapshot: bytes) -> Scratch:
    try:
        scratch: Scratch = _threads.scratch
    except AttributeError:
        scratch = _threads.scratch = Scratch()
    scratch.table[:] = snapshot[:_TABLE_SIZE]
    return scratch
