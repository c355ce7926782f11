"""Numbers, yes/no answers and paths as people type them."""

import math
import numbers
import os
import re
import unicodedata
from decimal import Decimal, InvalidOperation
from pathlib import Path

from mtsim._util.errors import InputError
from mtsim._util.messages import safe_repr

_TRUTHS = {"true": True, "yes": True, "on": True, "y": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "n": False, "0": False}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
#: Half the world writes 1.5 as 1,500. Nobody writes 1 as 1,000.
_MAYBE_DECIMAL = re.compile(r"[+-]?\d+,(?!000$)\d+")
_DOTTED = re.compile(r"([1-9]\d{0,2})\.000")
_MULTIPLIERS = {"k": 10**3, "m": 10**6, "b": 10**9}
_LARGEST_EXPONENT = 30
# What word processors and web pages put in place of plain characters.
STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
_INVISIBLE = str.maketrans("", "", "\u200b\ufeff\x1a")


def plain_text(text: str) -> str:
    """Replace look-alike characters with ordinary ones. It is not for names or paths."""
    return unicodedata.normalize("NFKC", text).translate(STRAIGHT_QUOTES).translate(_INVISIBLE)


def normal_name(text: str) -> str:
    """`Max-Pip` and `max pip` both mean `max_pip`."""
    return re.sub(r"[-\s]+", "_", text.strip().lower())


def read_path(value: object) -> Path:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str):
        raise InputError(f"A path is needed here, not {safe_repr(value)!r}.")
    if not _can_name_a_file(text):
        raise InputError(f"The path {text!r} holds a character that no path can. Remove it.")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises on a name such as ~old)


def _can_name_a_file(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeError:
        return False


def read_truth(name: str, value: object) -> bool:
    value = safe_repr(value)
    truth = _TRUTHS.get(str(value).strip().lower())
    if truth is None:
        raise InputError(f"{name} must be true or false, not {value!r}.")
    return truth


def _decimal(value: object) -> Decimal | None:
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real):
        return None
    text = str(value).strip()
    try:
        number = Decimal(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _refuse_decimal_comma(name: str, value: object) -> None:
    if isinstance(value, str) and _MAYBE_DECIMAL.fullmatch(value.strip()):
        raise InputError(
            f"{name} must be a number with no comma, not {value!r}. Use a point for decimals, as "
            "in 1.5, and nothing between thousands, as in 1500."
        )


def read_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    value = safe_repr(value)
    _refuse_decimal_comma(name, value)
    number = _decimal(value)
    if number is None or not math.isfinite(number) or not low <= float(number) <= high:
        bounds = f" from {low:,} to {high:,}" if math.isfinite(high) else ""
        raise InputError(f"{name} must be a number{bounds}, not {value!r}.")
    return float(number)


def _refuse_dotted_thousands(name: str, value: object) -> None:
    if isinstance(value, str) and (match := _DOTTED.fullmatch(value.strip())):
        raise InputError(
            f"{name} is {value!r}, which could mean {match[1]} or {match[1]}000. Write one."
        )


def read_whole(name: str, value: object, low: int, high: int) -> int:
    value = safe_repr(value)
    _refuse_dotted_thousands(name, value)
    number = _decimal(value)
    if number is None or not low <= number <= high or number != number.to_integral_value():
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(number)


def read_count(name: str, value: object, high: int) -> int:
    """A positive count: `1000000`, `1_000_000`, `1,000,000`, `1e6`, `1M` or `50k`."""
    value = safe_repr(value)
    _refuse_dotted_thousands(name, value)
    text = str(value).strip().lower()
    multiplier = _MULTIPLIERS.get(text[-1:], 1)
    if multiplier > 1:
        text = text[:-1]
        _refuse_decimal_comma(name, text)
    number = _decimal(text)
    if number is not None and abs(number.adjusted()) < _LARGEST_EXPONENT:
        count = number * multiplier
        if 1 <= count <= high and count == count.to_integral_value():
            return int(count)
    raise InputError(
        f"{name} must be a whole number from 1 to {high:,}, such as 5000, 50k or 1M, not {value!r}."
    )
