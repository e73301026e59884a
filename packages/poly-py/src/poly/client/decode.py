"""From a reply to a result or an error. A result's annotations are its schema."""

import json
import re
from dataclasses import fields
from types import UnionType
from typing import Literal, TypeVar, Union, get_args, get_origin

from .errors import ERRORS_BY_CODE, PolyError, ServerError, UnexpectedReplyError
from .results import JsonObject, Result
from .transport import Reply

R = TypeVar("R", bound=Result)


def _unexpected(what: str) -> UnexpectedReplyError:
    return UnexpectedReplyError(f"The reply {what}. Check that the URL is that of `poly run`.")


def _value(wanted: object, given: object, key: str) -> object:
    origin, args = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):
        # Each union is of one type and None.
        return None if given is None else _value(args[0], given, key)
    if isinstance(wanted, type) and issubclass(wanted, Result) and isinstance(given, dict):
        return result_from(wanted, given)
    if origin is list and isinstance(given, list):
        return [_value(args[0], each, key) for each in given]
    # Any word will do for a Literal, since a later server may add some.
    allowed = str if origin is Literal else origin or wanted
    if wanted is object or type(given) is allowed:
        return given
    raise _unexpected(f"has no proper `{key}`")


def result_from(kind: type[R], given: JsonObject) -> R:
    values = {}
    for field in fields(kind):
        key = re.sub(r"_(.)", lambda letter: letter[1].upper(), field.name)
        if key != "json":
            values[field.name] = _value(field.type, given.get(key), key)
    return kind(json=given, **values)


def object_in(reply: Reply) -> JsonObject | None:
    try:
        parsed = json.loads(reply.body)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def error_in(reply: Reply) -> PolyError:
    if 300 <= reply.status < 400:
        return UnexpectedReplyError(
            f"The reply is a redirect to {reply.headers.get('Location')!r}, which is not followed, "
            "since the token would go with it. Give the client the server's own URL."
        )
    match object_in(reply):
        case {"error": {"code": str(code), "message": str(message)}}:
            wait = reply.headers.get("Retry-After", "")
            seconds = int(wait) if re.fullmatch(r"[0-9]{1,9}", wait) else None
            return ERRORS_BY_CODE.get(code, ServerError)(reply.status, code, message, seconds)
    return _unexpected(f"has the status {reply.status}, and is not Poly's JSON")


def success_in(reply: Reply) -> JsonObject:
    parsed = object_in(reply) if 200 <= reply.status < 300 else None
    if parsed is None:
        raise error_in(reply)
    return parsed
