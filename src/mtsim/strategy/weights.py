"""A file of arrays as a strategy's parameter."""

import functools
import hashlib
import io
import os
from collections.abc import Mapping
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from mtsim._util.errors import InputError
from mtsim._util.values import read_path

MAX_WEIGHTS_BYTES = 500_000_000
_ALIGNMENT = 64
#: Each array's name, dtype, shape and place in the block.
Plan = tuple[tuple[str, str, tuple[int, ...], int], ...]


class Block:
    """Arrays in one piece of memory, so that compiled code finds them all from one address."""

    def __init__(self, arrays: Mapping[str, Any], digest: str = "", writable: bool = False) -> None:
        plan, size = [], 0
        for name, array in sorted(arrays.items()):
            plan.append((name, array.dtype.newbyteorder("=").str, array.shape, size))
            size += array.nbytes + -array.nbytes % _ALIGNMENT
        memory = np.zeros(size + _ALIGNMENT, np.uint8)
        start = -memory.ctypes.data % _ALIGNMENT
        self.plan: Plan = tuple(plan)
        self.address, self.digest, self.writable = memory.ctypes.data + start, digest, writable
        self.arrays: dict[str, NDArray[Any]] = {}
        for name, dtype, shape, offset in plan:
            held = self.arrays[name] = np.ndarray(shape, dtype, memory, start + offset)
            held[...] = arrays[name]
            held.flags.writeable = writable

    def __reduce__(self) -> tuple[Any, ...]:
        return Block, (self.arrays, self.digest, self.writable)


class Weights:
    """The arrays of a NumPy .npz file, as read-only attributes. The file is read on first use.

    Parameters
    ----------
    path : path
        A file that `numpy.savez` wrote.

    Examples
    --------
    >>> import numpy as np
    >>> np.savez("model.npz", bonus=np.zeros(9))
    >>> mtsim.Weights("model.npz").bonus.shape
    (9,)
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.fspath(read_path(path))

    @classmethod
    def _of(cls, block: Block) -> Self:
        weights = cls("")
        weights._block = block
        return weights

    @functools.cached_property
    def _block(self) -> Block:
        try:
            with open(self._path, "rb") as file:  # noqa: PTH123
                content = file.read(MAX_WEIGHTS_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read {self}: {error.strerror}. Check the path.") from None
        self._limit(len(content))
        return Block(self._arrays_in(content), hashlib.sha256(content).hexdigest()[:20])

    def _limit(self, size: int) -> None:
        if size > MAX_WEIGHTS_BYTES:
            raise InputError(f"{self} holds over the limit of {MAX_WEIGHTS_BYTES:,} bytes.")

    def _arrays_in(self, content: bytes) -> dict[str, Any]:
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(content)) as archive:
                self._limit(sum(entry.file_size for entry in cast(Any, archive).zip.infolist()))
                arrays = {name: np.atleast_1d(archive[name]) for name in archive}
        except InputError:
            raise
        except Exception:  # of many kinds, by where the damage is
            raise InputError(
                f"{self} is damaged, or is not a file of arrays. Restore it from a copy, or write "
                "it with numpy.savez or `mtsim train`."
            ) from None
        for name, array in arrays.items():
            if array.dtype.kind not in "biuf" or np.isnan(array).any():
                raise InputError(f"The array '{name}' in {self} must hold numbers, and no NaN.")
        return {k: v.astype(np.float32) if v.dtype == np.float16 else v for k, v in arrays.items()}

    def _like(self, default: "Weights", owner: str) -> Self:
        """These weights, which must have the default's arrays in the same shapes."""
        given, wanted = default._updated(self._block.arrays), default._block.arrays
        for name, array in wanted.items():
            if name not in given or given[name].shape != array.shape:
                found = f"one of shape {given[name].shape}" if name in given else "none"
                raise InputError(
                    f"{self} does not fit {owner}, which needs an array '{name}' of shape "
                    f"{array.shape}. It has {found}. Name a file that was made for {owner}."
                )
        arrays = {name: self._as(name, given[name], array) for name, array in wanted.items()}
        fitted = type(self)(self._path)
        fitted._block = Block(arrays, self._block.digest)
        return fitted

    def _updated(self, arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """The arrays of a file that takes this one's place. A built-in updates an older format."""
        return arrays

    def _as(self, name: str, given: NDArray[Any], wanted: NDArray[Any]) -> NDArray[Any]:
        with np.errstate(all="ignore"):
            array = given.astype(wanted.dtype)
        if wanted.dtype.kind == "f":
            fits = np.isfinite(array).all() or not np.isfinite(wanted).all()
        else:
            fits = (array == given).all()
        if not fits:
            raise InputError(
                f"The array '{name}' in {self} has a number that is not a finite {wanted.dtype}. "
                "Restore the file from a copy, or save it with that type."
            )
        return array

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name.startswith("_") or name not in self._block.arrays:
            raise AttributeError(f"the weights have no array '{name}'")
        return self._block.arrays[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weights) and self._block.digest == other._block.digest

    def __hash__(self) -> int:
        return hash(self._block.digest)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __str__(self) -> str:
        return self._path

    def __repr__(self) -> str:
        return f"Weights({self._path!r})"
