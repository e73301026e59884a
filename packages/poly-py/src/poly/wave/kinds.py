"""A node is live from when it is made until it is torn down, whether or not anyone subscribes."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, Protocol, TypeVar, cast

from .actions import at_once
from .equality import json_equals
from .links import connect, disconnect, require_usable
from .messages import T, WaveError
from .node import Graph, Job, Link, Node
from .waves import offer, settle

Value = TypeVar("Value")


class _NoValue(Enum):
    YET = 0


class Read(Protocol):
    def __call__(self, node: Node[Value], /) -> Value: ...


def source(
    graph: Graph, initial: T | _NoValue = _NoValue.YET, *, equals: Callable[[T, T], bool] = json_equals
) -> Node[T]:
    if initial is _NoValue.YET:
        return Node(graph, equals)
    return Node(graph, equals, value=initial, has_value=True)


def start(node: Node[T], run: Job) -> Node[T]:
    """A new node's first run is a wave that nobody hears yet."""
    node.run = run
    node.is_dirty = node.has_news = True
    at_once(node.graph, lambda: settle(node))
    return node


def derived(
    graph: Graph,
    dependencies: Iterable[Node[Any]],
    compute: Callable[..., T],
    *,
    equals: Callable[[T, T], bool] = json_equals,
) -> Node[T]:
    """A node whose function is given the values of fixed dependencies, one argument each."""
    inputs = tuple(dependencies)
    for each in inputs:
        require_usable(each, graph)
    node = Node(graph, equals)
    for each in inputs:
        connect(each, node)

    def run() -> None:
        if all(each.has_value for each in inputs):
            offer(node, compute(*(each.value for each in inputs)))

    return start(node, run)


class _Unsettled(BaseException):
    """A node that was read has no settled value yet. It is no Exception, so that a function's own handlers miss it."""


def tracking(graph: Graph, compute: Callable[[Read], T], *, equals: Callable[[T, T], bool] = json_equals) -> Node[T]:
    """A node that depends on what its last run read.

    To read a node that is dirty or has no value abandons the run, by a raise, until that node settles. So no run ever
    finishes on a stale value, even if it catches what was raised.
    """
    node = Node(graph, equals)
    links: dict[Node[Any], Link] = {}

    def run() -> None:
        unread = links.copy()
        links.clear()
        is_over = is_abandoned = False

        def read(dependency: Node[Value]) -> Value:
            nonlocal is_abandoned
            if is_over:
                raise WaveError("stale-read")
            if is_abandoned:
                raise _Unsettled
            if dependency not in links:
                links[dependency] = unread.pop(dependency) if dependency in unread else connect(dependency, node)
            if dependency.has_value and not dependency.is_dirty and not node.ending:
                return cast(Value, dependency.value)
            is_abandoned = True
            # This run is still owed, even if the dependency settles with no change.
            node.has_news = dependency.is_dirty
            raise _Unsettled

        try:
            value = compute(read)
        except (Exception, _Unsettled):
            if not is_abandoned:
                raise
        finally:
            is_over = True
            for link in unread.values():
                disconnect(link)
        if not is_abandoned:
            offer(node, value)

    return start(node, run)
