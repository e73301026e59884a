"""The graph's data. The fields are the engine's own: callers use `cached` and `status_of`.

A dict with no values stands for a set, since the order of arrival decides the order of messages.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, cast

from .messages import Data, Ending, Error, Message, Status, T

Job: TypeAlias = Callable[[], None]


@dataclass(slots=True)
class Batch:
    writes: dict[Node[Any], object] = field(default_factory=dict)
    after: list[Job] = field(default_factory=list)
    """Endings and teardowns, which follow the batch's wave."""


class Graph:
    """What its nodes share. One thread at a time may use it."""

    def __init__(self) -> None:
        self.jobs: deque[Job] = deque()
        """What was asked for during a wave or a batch, and waits for its turn."""
        self.is_busy = False
        self.batch: Batch | None = None
        self.ready: deque[Node[Any]] = deque()
        self.failure: BaseException | None = None
        """The first thing that a subscriber raised. It is raised again once the graph is at rest."""


@dataclass(slots=True, eq=False)
class Link:
    dependency: Node[Any]
    sink: Node[Any]
    is_inner: bool
    """A merge's link to an inner node, whose end is not the end of the merge."""
    is_dirty: bool


@dataclass(slots=True, eq=False)
class Subscription:
    listener: Callable[[Message[Any]], object]
    is_open: bool = True


@dataclass(slots=True, eq=False, repr=False)
class Node(Generic[T]):
    graph: Graph
    equals: Callable[[T, T], bool]
    run: Job | None = None
    """Called when no dependency is dirty and one has news. A source has none."""
    value: T | None = None
    has_value: bool = False
    is_dirty: bool = False
    """It has sent a DIRTY that it has not answered."""
    has_news: bool = False
    dirty_dependencies: int = 0
    open_dependencies: int = 0
    links: dict[Link, None] = field(default_factory=dict)
    sinks: dict[Link, None] = field(default_factory=dict)
    is_ready: bool = False
    subscriptions: dict[Subscription, None] = field(default_factory=dict)
    locks: dict[str, None] = field(default_factory=dict)
    held: deque[T] | None = None
    inbox: list[tuple[Link, Message[Any]]] | None = None
    """A merge answers each message, where other nodes read only the latest values."""
    is_sealed: bool = False
    """An end has been asked for, so later emits are dropped even while that waits for its turn."""
    ending: Ending | None = None
    """Once set, the node takes no more input. It is sent after all that is held."""
    has_ended: bool = False
    is_torn_down: bool = False

    def __repr__(self) -> str:
        return f"<Node {status_of(self)}{f' {self.value!r}' if self.has_value else ''}>"


def cached(node: Node[T]) -> Data[T] | None:
    """The last value that the node sent, in a box so that no value differs from `None`."""
    return Data(cast(T, node.value)) if node.has_value else None


def status_of(node: Node[Any]) -> Status:
    if node.is_torn_down:
        return "torn-down"
    if node.has_ended:
        return "errored" if isinstance(node.ending, Error) else "completed"
    if node.locks:
        return "paused"
    return "active" if node.has_value else "sentinel"
