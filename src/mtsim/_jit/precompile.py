"""A second process that fills the cache while this one compiles something else."""

import contextlib
import os
import pkgutil
import subprocess
import sys
from collections.abc import Iterator, Sequence

from mtsim._jit.cache import cache_folder
from mtsim._jit.entries import Entry


@contextlib.contextmanager
def compiled_meanwhile(entries: Sequence[Entry]) -> Iterator[None]:
    """Compile these in another process during the block. If it fails, nothing is lost."""
    if not entries:
        yield
        return
    command = [sys.executable, "-P", "-m", __name__, *(entry.path for entry in entries)]
    settings = {"MTSIM_CACHE": str(cache_folder().parent)}
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=os.environ | settings
    ) as helper:
        try:
            yield
            helper.wait()
        finally:
            helper.kill()


if __name__ == "__main__":
    for path in sys.argv[1:]:
        pkgutil.resolve_name(path).load()
    os._exit(0)  # tidying up after the compiler takes a second
