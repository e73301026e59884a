"""Prints the public names of the Python package, with their bases, members and parameters, a line each."""

import dataclasses
import importlib
import inspect
from collections.abc import Callable, Iterator


def parameters(path: str, function: Callable[..., object]) -> Iterator[str]:
    named = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for at, each in enumerate(named, 1):
        place = "keyword" if each.kind is each.KEYWORD_ONLY else str(at)
        stars = {each.VAR_POSITIONAL.value: "*", each.VAR_KEYWORD.value: "**"}.get(each.kind.value, "")
        yield f"{path}({place} {stars}{each.name}{'' if each.default is each.empty else '?'})"


def members(path: str, kind: type) -> Iterator[str]:
    own = [base for base in kind.__mro__ if base.__module__.startswith("poly")]
    yield from (f"{path} extends {base.__name__}" for base in kind.__mro__[1:] if issubclass(base, BaseException))
    names = {name for base in own for name in [*vars(base), *inspect.get_annotations(base)]}
    for name in names:
        member = inspect.getattr_static(kind, name, None)
        is_written = inspect.isfunction(member) and member.__module__ != "typing" and not dataclasses.is_dataclass(kind)
        if name.startswith("_") and not (is_written and name in ("__init__", "__enter__", "__call__")):
            continue
        yield f"{path}.{name}"
        if inspect.isfunction(member):
            yield from parameters(f"{path}.{name}", member)


for module in map(importlib.import_module, ["poly", "poly.wave"]):
    for public in module.__all__:
        value, full = getattr(module, public), f"{module.__name__}.{public}"
        print(full)
        if inspect.isfunction(value):
            print(*parameters(full, value), sep="\n")
        elif type(value) is type or (inspect.isclass(value) and value.__module__.startswith("poly")):
            print(*members(full, value), sep="\n")
