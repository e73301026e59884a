"""Reads a file as JavaScript would: every number is a double, and `NaN` is not JSON."""

import errno
import json
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import NoReturn

from .shapes import DEPTH_MAX, ScenarioError

BYTES_MAX = 256 * 2**20

STRING = r'"(?:[^"\\\0-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
SCALAR = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null"
TOKEN = re.compile(rf"[ \t\n\r]*(?P<token>(?P<string>{STRING})|(?P<scalar>{SCALAR})|.?)", re.DOTALL)
VALUE = {"string", "scalar", "[", "{"}

BLANK = re.compile(r"[\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]*")
MERGE_MARKER = re.compile(r"(?:^|[\n\r\u2028\u2029])<{7} ")


def _decode(data: bytes) -> str:
    """Windows tools save JSON with a byte-order mark, and PowerShell as UTF-16."""
    if data.startswith(BOM_UTF16_LE) or (data.startswith(BOM_UTF16_BE) and len(data) % 2 == 0):
        return data[: len(data) // 2 * 2].decode("utf-16", "surrogatepass")
    return data.decode(errors="replace").removeprefix("\ufeff")


def _refuse_syntax(text: str, offset: int) -> NoReturn:
    if MERGE_MARKER.search(text):
        raise ScenarioError("it holds the markers of an unfinished merge")
    if BLANK.fullmatch(text):
        raise ScenarioError("it is empty")
    lines = text[:offset].split("\n")
    place = f"line {len(lines)}, column {len(lines[-1]) + 1}"
    raise ScenarioError(f"it is not JSON from {place}. Check the quotes, commas and brackets there")


def _shallow(text: str) -> str:
    """The same JSON, less what lies so deep that it will be refused, and would overflow `json.loads` first.

    Each parser words a syntax error in its own way, so both languages find its place by this one rule.
    """
    kept: list[str] = []
    closers: list[str] = []
    expected = VALUE
    for found in TOKEN.finditer(text):
        kind = "string" if found["string"] else "scalar" if found["scalar"] else found["token"]
        if kind not in expected:
            _refuse_syntax(text, found.start("token"))
        if kind in ("]", "}"):
            closers.pop()
        if len(closers) <= DEPTH_MAX:
            kept.append(found["token"])
        if kind in ("[", "{"):
            closers.append("]" if kind == "[" else "}")
            expected = {*VALUE, "]"} if kind == "[" else {"string", "}"}
        elif kind in (":", ","):
            expected = {"string"} if kind == "," and closers[-1] == "}" else VALUE
        elif kind == "string" and "scalar" not in expected:
            expected = {":"}
        else:
            expected = {",", closers[-1]} if closers else {""}
    return "".join(kept)


def _indexes_first(fields: dict[str, object]) -> dict[str, object]:
    """JavaScript's order of keys, which decides which of two faults is named."""

    def rank(key: str) -> int:
        return min(int(key), 2**32 - 1) if re.fullmatch(r"0|[1-9][0-9]{0,9}", key) else 2**32 - 1

    return {key: fields[key] for key in sorted(fields, key=rank)}


def read_json(path: Path) -> object:
    try:
        if not path.is_file():
            raise ScenarioError("it is not a file" if path.exists() else "it is missing")
        if path.stat().st_size > BYTES_MAX:
            raise ScenarioError("it is larger than 256 MiB")
        text = _decode(path.read_bytes())
    except OSError as error:
        code = errno.errorcode.get(error.errno or 0)
        raise ScenarioError(f"{code}: {str(error.strerror).lower()}, open '{path}'") from error
    return json.loads(_shallow(text), parse_int=float, object_hook=_indexes_first)
