import math
from collections.abc import Collection, Iterable
from typing import Any, NoReturn, TypeAlias

from .spelling import quote

Fields: TypeAlias = dict[str, Any]

DEPTH_MAX = 100


class ScenarioError(Exception):
    """The file is not a scenario. The message names the place and the fix."""


def listed(words: Iterable[str]) -> str:
    return ", ".join(map(quote, words))


def refuse(where: str, fault: str) -> NoReturn:
    raise ScenarioError(f"{where} {fault}")


def fields_at(value: object, where: str, allowed: Collection[str] | None = None) -> Fields:
    if not isinstance(value, dict):
        refuse(where, "must be an object")
    for key in value:
        if allowed is not None and key not in allowed:
            refuse(where, f"has the unknown key {quote(key)}. Use {listed(allowed)}")
    return value


def list_at(value: object, where: str) -> list[object]:
    return value if isinstance(value, list) else refuse(where, "must be a list")


def text_at(value: object, where: str) -> str:
    return value if isinstance(value, str) and value else refuse(where, "must be a string that is not empty")


def one_of(value: object, where: str, words: Collection[str]) -> str:
    return value if isinstance(value, str) and value in words else refuse(where, f"must be one of {listed(words)}")


def count_at(value: object, where: str, most: int) -> int:
    if isinstance(value, float) and value.is_integer() and 1 <= value <= most:
        return int(value)
    refuse(where, f"must be a whole number from 1 to {most}")


def require_portable(value: object, depth: int = 1) -> None:
    """What one language would read and another would not is refused by both."""
    if isinstance(value, float) and not math.isfinite(value):
        refuse("a number", "is too large for a double")
    if isinstance(value, list | dict):
        if depth > DEPTH_MAX:
            refuse("the file", f"nests more than {DEPTH_MAX} deep")
        for part in value.values() if isinstance(value, dict) else value:
            require_portable(part, depth + 1)
