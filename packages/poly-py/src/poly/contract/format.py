"""A scenario once it has been read."""

from dataclasses import dataclass
from typing import Literal

from .shapes import Fields


@dataclass(frozen=True)
class NodeSpec:
    kind: Literal["source", "derived", "tracking", "merge"]
    name: str
    equals: str
    deps: tuple[str, ...] = ()
    """A tracking or merge node has one, which chooses from `among`."""
    fn: str = "sum"
    among: tuple[str, ...] = ()
    concurrency: int | None = None
    skips_errors: bool = False


@dataclass(frozen=True)
class Step:
    kind: str
    fields: Fields
    """As in the file, and known to be right for the kind."""
    inner: tuple["Step", ...] = ()


@dataclass(frozen=True)
class Scenario:
    name: str
    nodes: list[NodeSpec]
    """In the order in which they are made."""
    steps: tuple[Step, ...]
