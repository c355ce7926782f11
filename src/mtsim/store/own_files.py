"""Pages and pictures that carry their own digest, so that mtsim replaces only what it wrote."""

import errno
import hashlib
import zlib
from pathlib import Path

from mtsim._util.errors import InputError
from mtsim._util.files import write_whole

_PNG_START, _PNG_END_BYTES = b"\x89PNG", 12
_LARGEST_BYTES = 100_000_000


def _split(content: bytes) -> tuple[bytes, bytes]:
    """What comes before a stamp, and what after. Git may change a text's line endings."""
    if content.startswith(_PNG_START):
        return content[:-_PNG_END_BYTES], content[-_PNG_END_BYTES:]
    return content.replace(b"\r\n", b"\n"), b""


def _stamp(body: bytes, option: str) -> bytes:
    digest = hashlib.sha256(option.encode() + body).hexdigest().encode()
    if not body.startswith(_PNG_START):
        return b"<!-- mtsim %s -->\n" % digest
    text = b"mtsim\0" + digest
    return len(text).to_bytes(4) + b"tEXt" + text + zlib.crc32(b"tEXt" + text).to_bytes(4)


def _is_own(path: Path, option: str) -> bool:
    if not path.is_file() or path.stat().st_size > _LARGEST_BYTES:
        return False
    stamped, _ = _split(path.read_bytes())
    body = stamped[: -len(_stamp(stamped, option))]
    return stamped == body + _stamp(body, option)


def check_replaceable(path: Path, option: str) -> None:
    """Refuse unless nothing is at `path`, or only an unedited file from `write_own`."""
    try:
        if path.exists() and not _is_own(path, option):
            raise InputError(
                f"{path} exists, and {option} did not write it or someone has edited it since. "
                f"Move it, or choose another {option}."
            )
    except OSError as error:
        raise InputError(f"Cannot use {path}: {error.strerror}. Choose another {option}.") from None


def write_own(path: Path, content: bytes, option: str) -> None:
    """Write an HTML, SVG or PNG file. `option` is the one that named it."""
    check_replaceable(path, option)
    body, end = _split(content)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, body + _stamp(body, option) + end)
    except OSError as error:
        fix = "Free some space, or choose" if error.errno == errno.ENOSPC else "Choose"
        raise InputError(
            f"Cannot write {path}: {error.strerror}. {fix} another {option}."
        ) from None
