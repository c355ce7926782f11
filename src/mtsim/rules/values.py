"""Numbers, yes/no answers and paths as people type them."""

import math
import numbers
import os
import re
from decimal import Decimal, InvalidOperation
from pathlib import Path

from mtsim.errors import InputError

_TRUTHS = {"true": True, "yes": True, "on": True, "y": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "n": False, "0": False}
_GROUPED = re.compile(r"[+-]?\d{1,3}(,\d{3})+")
_DOTTED = re.compile(r"([1-9]\d{0,2})\.000")
_MULTIPLIERS = {"k": 10**3, "m": 10**6, "b": 10**9}
_LARGEST_EXPONENT = 30


def normal_name(text: str) -> str:
    """`Max-Pip` and `max pip` both mean `max_pip`."""
    return re.sub(r"[-\s]+", "_", text.strip().lower())


def read_path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"A path is needed here, not {value!r}.")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (Path's raises on a name such as ~old)


def read_truth(name: str, value: object) -> bool:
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


def read_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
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
    _refuse_dotted_thousands(name, value)
    number = _decimal(value)
    if number is None or not low <= number <= high or number != number.to_integral_value():
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(number)


def read_count(name: str, value: object, high: int) -> int:
    """A positive count: `1000000`, `1_000_000`, `1,000,000`, `1e6`, `1M` or `50k`."""
    _refuse_dotted_thousands(name, value)
    text = str(value).strip().lower()
    multiplier = _MULTIPLIERS.get(text[-1:], 1)
    number = _decimal(text[:-1] if multiplier > 1 else text)
    if number is not None and abs(number.adjusted()) < _LARGEST_EXPONENT:
        count = number * multiplier
        if 1 <= count <= high and count == count.to_integral_value():
            return int(count)
    raise InputError(
        f"{name} must be a whole number from 1 to {high:,}, such as 5000, 50k or 1M, not {value!r}."
    )
