"""A report's folder. A ledger of digests tells mtsim's own files from anyone else's."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from mtsim._util.errors import InputError, RunError
from mtsim._util.files import write_whole
from mtsim.store.layout import make_folder

_LEDGER = ".mtsim-report"


def _digest(content: bytes) -> str:
    # Git may change line endings on checkout, which is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _own_files(folder: Path) -> dict[str, str]:
    """The digests of files that an earlier report wrote, and that nobody has changed since."""
    try:
        ledger = json.loads((folder / _LEDGER).read_bytes())
        listed = [path for path in folder.iterdir() if path.name in ledger and path.is_file()]
        digests = {path.name: _digest(path.read_bytes()) for path in listed}
        return {name: digest for name, digest in digests.items() if digest in ledger[name]}
    except (OSError, ValueError, TypeError):
        return {}


def check_free(folder: Path, names: Iterable[str]) -> None:
    """Refuse unless these files can be written without destroying anything of the user's."""
    own = _own_files(folder)
    try:
        if not next(
            path for path in (folder, *folder.absolute().parents) if path.exists()
        ).is_dir():
            raise InputError(f"A file is in the way of the folder {folder}. Choose another --out.")
        taken = [name for name in names if name not in own and (folder / name).exists()]
    except OSError as error:
        raise InputError(f"Cannot use {folder}: {error.strerror}. Choose another --out.") from None
    if taken:
        raise InputError(
            f"{folder} holds {', '.join(taken)}, which mtsim did not write or which someone has "
            "edited since. Move what you want to keep and delete the rest, or choose another --out."
        )


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """Put these files in place of the last report's."""
    check_free(folder, files)
    old, new = _own_files(folder), {name: _digest(content) for name, content in files.items()}
    make_folder(folder)
    try:
        # Listing both for now means that the next report can tidy up after an interruption.
        _write_ledger(folder, old, new)
        for name, content in files.items():
            write_whole(folder / name, content)
        for name in old.keys() - new.keys():
            (folder / name).unlink()
        _write_ledger(folder, new)
    except PermissionError as error:
        raise InputError(
            f"Cannot write in {folder}: {error.strerror}. Choose another --out."
        ) from None
    except OSError as error:
        raise RunError(
            f"Cannot write in {folder}: {error.strerror}. Free some space, or choose another --out."
        ) from None


def _write_ledger(folder: Path, *versions: Mapping[str, str]) -> None:
    ledger: dict[str, list[str]] = {}
    for digests in versions:
        for name, digest in digests.items():
            ledger.setdefault(name, []).append(digest)
    write_whole(folder / _LEDGER, json.dumps(ledger, indent=1).encode() + b"\n")
