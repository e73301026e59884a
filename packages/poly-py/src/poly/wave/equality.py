from typing import Any

NUMBERS, ARRAYS = (int, float), (list, tuple)


def json_equals(left: object, right: object) -> bool:
    """Equality of JSON values, at any depth: `True` is not `1`, `1` is `1.0`, and a tuple is a list.

    Anything else, such as a set or an instance of a class, equals only itself.
    """
    pending: list[tuple[Any, Any]] = [(left, right)]
    # So that a comparison of values that contain themselves ends.
    met: set[tuple[int, int]] = set()
    while pending:
        a, b = pending.pop()
        if a is b or (id(a), id(b)) in met:
            continue
        if type(a) in NUMBERS and type(b) in NUMBERS:
            # Only NaN differs from itself, and `math.isnan` overflows on a large int.
            if a != b and (a == a or b == b):
                return False
        elif type(a) in ARRAYS and type(b) in ARRAYS and len(a) == len(b):
            met.add((id(a), id(b)))
            pending.extend(zip(a, b, strict=True))
        elif _is_object(a) and _is_object(b) and a.keys() == b.keys():
            met.add((id(a), id(b)))
            pending.extend((value, b[key]) for key, value in a.items())
        elif not (type(a) is str and type(b) is str and a == b):
            return False
    return True


def _is_object(value: object) -> bool:
    return type(value) is dict and all(type(key) is str for key in value)
