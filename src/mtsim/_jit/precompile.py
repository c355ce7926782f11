"""A second process that fills the cache while this one compiles something else."""

import contextlib
import os
import pkgutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence

from mtsim._jit.cache import cache_folder


@contextlib.contextmanager
def compiled_meanwhile(loaders: Sequence[str]) -> Iterator[Callable[[], object]]:
    """Call these functions, each named as `module:name`, in another process during the block.

    Gives a function that waits for them. If the process fails or is cut short, nothing is lost.
    """
    if not loaders:
        yield lambda: None
        return
    command = [sys.executable, "-P", "-m", __name__, *loaders]
    settings = {"MTSIM_CACHE": str(cache_folder().parent)}
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=os.environ | settings
    ) as helper:
        try:
            yield helper.wait
        finally:
            helper.kill()


if __name__ == "__main__":
    for path in sys.argv[1:]:
        pkgutil.resolve_name(path)()
    os._exit(0)  # tidying up after the compiler takes a second
