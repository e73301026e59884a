from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from .equality import json_equals
from .kinds import start
from .links import connect, disconnect
from .messages import Data, Error, Message, Resolved, T, WaveError
from .node import Graph, Link, Node
from .waves import ending_for, offer

Outer = TypeVar("Outer")


class _InnerError(Exception):
    """Carries an inner node's ERROR, which may hold any value, out of a run."""

    def __init__(self, ending: Error) -> None:
        self.ending = ending


def merge(
    graph: Graph,
    outer: Node[Outer],
    project: Callable[[Outer], Node[T]],
    *,
    concurrency: int | None = None,
    on_inner_error: Callable[[object], object] | None = None,
    equals: Callable[[T, T], bool] = json_equals,
) -> Node[T]:
    """A node that follows the inner node that `project` gives for each value of `outer`, and sends the values of all.

    It follows at most `concurrency` at once, and later ones wait for a slot. With `on_inner_error`, an inner ERROR only
    frees its slot. Without it, the merge errors too.
    """
    if concurrency is not None and (concurrency < 1 or concurrency % 1 != 0):
        raise WaveError("concurrency")
    inbox: list[tuple[Link, Message[Any]]] = []
    node = Node(graph, equals, inbox=inbox)
    waiting: deque[Any] = deque()
    arrived: deque[Any] = deque()
    slots: set[Link] = set()
    # Links that were dirty when made. Their cached value counts only if it outlasts the wave.
    unheard: set[Link] = set()

    def take(link: Link, value: object) -> None:
        unheard.discard(link)
        (arrived if link.is_inner else waiting).append(value)

    def hear(link: Link, message: Message[Any]) -> None:
        if isinstance(message, Data):
            take(link, message.value)
        elif isinstance(message, Resolved):
            if link in unheard and link.dependency.has_value:
                take(link, link.dependency.value)
            unheard.discard(link)
        elif link.is_inner:
            unheard.discard(link)
            slots.discard(link)
            disconnect(link)
            if isinstance(message, Error):
                if on_inner_error is None:
                    raise _InnerError(message)
                on_inner_error(message.error)

    def greet(link: Link) -> None:
        dependency = link.dependency
        if dependency.is_dirty:
            unheard.add(link)
        elif dependency.has_value:
            take(link, dependency.value)
        if dependency.has_ended and dependency.ending:
            hear(link, dependency.ending)

    def run() -> None:
        messages = inbox.copy()
        inbox.clear()
        try:
            for link, message in messages:
                hear(link, message)
            while waiting and (concurrency is None or len(slots) < concurrency):
                link = connect(project(waiting.popleft()), node, is_inner=True)
                slots.add(link)
                greet(link)
            if node.dirty_dependencies > 0:
                return
        except BaseException as error:
            node.ending = error.ending if isinstance(error, _InnerError) else ending_for(graph, error)
            for link in slots:
                disconnect(link)
        while arrived:
            offer(node, arrived.popleft())

    greet(connect(outer, node))
    return start(node, run)
