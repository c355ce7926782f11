"""Writing a file so that no reader or crash meets half of it."""

import contextlib
import os
import uuid
from pathlib import Path


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.draft")


def write_whole(path: Path, content: bytes, is_shared: bool = False) -> None:
    """Replace a file in one step, once its content is safely on disk.

    `is_shared` is for a file that several processes may write at once.
    """
    draft = path.with_stem(uuid.uuid4().hex) if is_shared else draft_of(path)
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:  # a failed write names no file
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
