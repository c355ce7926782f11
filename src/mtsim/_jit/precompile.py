"""A second process that fills the cache while this one compiles something else."""

import contextlib
import os
import pkgutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence

from mtsim._jit.cache import cache_folder

#: Waits for as long as the process runs and the function says that some code is missing.
Wait = Callable[[Callable[[], bool]], None]
_POLL_SECONDS = 0.1


def loader_of(function: Callable[[], None]) -> str:
    return f"{function.__module__}:{function.__name__}"


@contextlib.contextmanager
def compiled_meanwhile(loaders: Sequence[str]) -> Iterator[Wait]:
    """Call these functions, each named as `module:name`, in another process during the block.

    Gives a `Wait`. If the process fails, or the block ends first, nothing is lost.
    """
    if not loaders:
        yield lambda is_missing: None
        return
    command = [sys.executable, "-P", "-m", __name__, *loaders]
    settings = {"MTSIM_CACHE": str(cache_folder().parent)}
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=os.environ | settings
    ) as helper:

        def wait(is_missing: Callable[[], bool]) -> None:
            while helper.poll() is None and is_missing():
                time.sleep(_POLL_SECONDS)

        try:
            yield wait
        finally:
            helper.kill()


if __name__ == "__main__":
    for path in sys.argv[1:]:
        pkgutil.resolve_name(path)()
    os._exit(0)  # tidying up after the compiler takes a second
