"""Turning the bytes of a file that a person saved into text."""

from mtsim.base.errors import InputError

_ENCODINGS = [
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"),
    "cp1252",
]
_RANKS = {"utf_8": 0, "cp1252": 1}


def decode_text(data: bytes, source: object) -> str:
    """Without any byte-order mark. `source` names the file in an error."""
    from charset_normalizer import from_bytes  # most commands read no such file

    # Settings and code are not prose, so no amount of punctuation rules an encoding out.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf"))
    if not readings:
        raise InputError(f"{source} is not text in a known encoding. Save it as UTF-8.")
    # The library's own favourite, for a short UTF-8 file with one odd character, can be UTF-16.
    best = min(readings, key=lambda each: ("\0" in str(each), _RANKS.get(each.encoding, 2)))
    return str(best)
