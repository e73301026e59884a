from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .messages import Error, WaveError
from .node import Graph, Link, Node


def _reachable(start: Node[Any], neighbours: Callable[[Node[Any]], Iterable[Node[Any]]]) -> Iterator[Node[Any]]:
    found, unexplored = {start}, [start]
    yield start
    for node in unexplored:
        for neighbour in neighbours(node):
            if neighbour not in found:
                found.add(neighbour)
                unexplored.append(neighbour)
            yield neighbour


def _closes_cycle(dependency: Node[Any], sink: Node[Any]) -> bool:
    """Searches from both ends in step, so that it costs only as much as the smaller side."""
    if not sink.sinks:
        return dependency is sink
    upstream = _reachable(dependency, lambda node: (link.dependency for link in node.links))
    downstream = _reachable(sink, lambda node: (link.sink for link in node.sinks))
    return any(above is sink or below is dependency for above, below in zip(upstream, downstream, strict=False))


def require_usable(dependency: Node[Any], graph: Graph) -> None:
    if dependency.graph is not graph:
        raise WaveError("other-graph")
    if dependency.is_torn_down:
        raise WaveError("torn-down")


def connect(dependency: Node[Any], sink: Node[Any], *, is_inner: bool = False) -> Link:
    """Makes `sink` depend on `dependency`, as if it had heard what that has sent so far."""
    require_usable(dependency, sink.graph)
    if _closes_cycle(dependency, sink):
        raise WaveError("cycle")
    link = Link(dependency, sink, is_inner, dependency.is_dirty)
    dependency.sinks[link] = sink.links[link] = None
    if link.is_dirty:
        sink.dirty_dependencies += 1
    if not dependency.has_ended:
        sink.open_dependencies += 1
    elif isinstance(dependency.ending, Error) and not is_inner:
        sink.ending = sink.ending or dependency.ending
    return link


def disconnect(link: Link) -> None:
    if link not in link.sink.links:
        return
    del link.sink.links[link], link.dependency.sinks[link]
    if link.is_dirty:
        link.sink.dirty_dependencies -= 1
    if not link.dependency.has_ended:
        link.sink.open_dependencies -= 1
