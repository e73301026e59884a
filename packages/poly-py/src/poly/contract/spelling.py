"""Text and numbers as JavaScript writes and orders them."""

import json
import re
from decimal import Decimal
from functools import lru_cache

# Controls, line separators, lone surrogates and the marks that reorder text.
UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
SURROGATE = re.compile(r"[\ud800-\udfff]")


def _escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def printable(text: str) -> str:
    """Spells out whatever a terminal would act on. The result is valid inside a JSON string too."""
    return UNPRINTABLE.sub(_escape, text)


@lru_cache(maxsize=1024)
def quote(text: str) -> str:
    return SURROGATE.sub(_escape, json.dumps(text, ensure_ascii=False))


def by_utf16(text: str) -> bytes:
    return text.encode("utf-16-be", "surrogatepass")


def _number(value: float) -> str:
    if value % 1 == 0 and abs(value) <= 2**53:
        return str(int(value))
    # Both languages choose the same shortest digits, and differ in where an exponent begins.
    digits = Decimal(repr(value))
    if 1e-6 <= abs(value) < 1e21:
        return f"{digits:f}".removesuffix(".0")
    return f"{digits:e}"


def canonical_json(value: object) -> str:
    """RFC 8785."""
    if isinstance(value, str):
        return quote(value)
    if type(value) is float or type(value) is int:
        return _number(value)
    if isinstance(value, list):
        return f"[{','.join(map(canonical_json, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{quote(key)}:{canonical_json(value[key])}" for key in sorted(value, key=by_utf16)) + "}"
    return json.dumps(value)
