"""A sweep's values as a range, FROM:TO:STEP."""

import itertools
from collections.abc import Iterator
from decimal import Decimal

from mtsim.base.errors import InputError
from mtsim.base.values import read_number

_PARTS = ("start", "end", "step")
_HOW = "Write FROM:TO:STEP, as in 0:80:20."


def expanded(text: str) -> Iterator[str]:
    """A range's values, with both ends even if the last step is short. Other text is one value."""
    if ":" not in text:
        return iter([text])
    start, end, step = _read_range(text)
    steps = (start + step * number for number in itertools.count())
    values = itertools.chain(itertools.takewhile(lambda value: value < end, steps), [end])
    return (f"{value.normalize():f}" for value in values)


def _read_range(text: str) -> tuple[Decimal, Decimal, Decimal]:
    parts = text.split(":")
    if len(parts) != len(_PARTS):
        raise InputError(f"The range {text} needs three numbers. {_HOW}")
    # As decimals, so that three steps of 0.1 make 0.3.
    start, end, step = (
        Decimal(repr(read_number(f"The {name} of the range {text}", part)))
        for name, part in zip(_PARTS, parts, strict=True)
    )
    if start > end:
        raise InputError(f"The range {text} has its ends reversed. Put the lower first. {_HOW}")
    if step <= 0:
        raise InputError(f"The range {text} needs a step above zero. {_HOW}")
    return start, end, step
