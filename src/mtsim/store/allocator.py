"""Keeping the C allocator from giving memory back between one batch of arrays and the next."""

import numpy as np

_LARGE_BLOCK_BYTES = 30 << 20  # glibc heeds none above 32 MiB


def keep_freed_memory() -> None:
    """Pages that are given back fault when next touched, which costs more than most uses of them.

    glibc keeps up to twice the largest block that it has seen freed. Elsewhere this does nothing.
    """
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)
