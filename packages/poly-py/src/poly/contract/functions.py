"""What a scenario may name. Every number is a double, and the order of operations is fixed."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce

from ..wave import json_equals


class NamedError(Exception):
    """Its message is the whole of the ERROR that a scenario sees."""


def _fold(values: Sequence[object], combine: Callable[[float, float], float] = operator.add) -> float:
    numbers = [value for value in values if isinstance(value, float)]
    if len(numbers) < len(values):
        raise NamedError("not-a-number")
    # Not `sum`, which since Python 3.12 makes up for rounding.
    result = reduce(combine, numbers)
    if not math.isfinite(result):
        raise NamedError("not-finite")
    return result


def _non_negative(values: Sequence[object]) -> float:
    total = _fold(values)
    if total < 0:
        raise NamedError("negative")
    return total


def _list(values: Sequence[object]) -> list[object]:
    if any(isinstance(value, list | dict) for value in values):
        raise NamedError("not-a-scalar")
    return list(values)


FUNCTIONS: dict[str, Callable[[Sequence[object]], object]] = {
    "sum": lambda values: values[0] if len(values) == 1 else _fold(values),
    "product": lambda values: _fold(values, operator.mul),
    "max": lambda values: _fold(values, max),
    "first": lambda values: values[0],
    "is-positive": lambda values: _fold(values) > 0,
    "non-negative": _non_negative,
    "list": _list,
}

EQUALITIES: dict[str, Callable[[object, object], bool]] = {
    "json": json_equals,
    "never": lambda a, b: False,
    "always": lambda a, b: True,
}


def choose(among: Sequence[str], position: object) -> str:
    if isinstance(position, float) and position.is_integer() and 0 <= position < len(among):
        return among[int(position)]
    raise NamedError("bad-choice")
