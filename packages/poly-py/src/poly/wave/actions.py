"""What callers do to a graph.

Each action is a job. One asked for during a wave waits until that wave is over, so no function or subscriber ever sees
a wave start inside another.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from .messages import COMPLETE, DIRTY, TEARDOWN, Data, Ending, Error, Message, Pause, Resume, T, WaveError
from .node import Batch, Graph, Job, Node, Subscription
from .waves import announce, conclude, notify, offer, propagate, schedule_release, send_teardown, tell


def _run_jobs(graph: Graph) -> None:
    if graph.is_busy or graph.batch:
        return
    graph.is_busy = True
    try:
        while graph.jobs:
            graph.jobs.popleft()()
    finally:
        graph.is_busy = False
    failure, graph.failure = graph.failure, None
    if failure is not None:
        raise failure


def at_once(graph: Graph, work: Job) -> None:
    """Does `work` at once, even during a wave, and then any jobs that it asked for."""
    was_busy, graph.is_busy = graph.is_busy, True
    try:
        work()
    finally:
        graph.is_busy = was_busy
    _run_jobs(graph)


def _request(graph: Graph, *jobs: Job) -> None:
    graph.jobs.extend(jobs)
    _run_jobs(graph)


def _request_end(node: Node[Any], job: Job) -> None:
    node.is_sealed = True
    if node.graph.batch:
        node.graph.batch.after.append(job)
    else:
        _request(node.graph, job)


def _send(graph: Graph, writes: Mapping[Node[Any], object]) -> None:
    for node in writes:
        if not node.ending:
            announce(node)
    for node, value in writes.items():
        if not node.ending:
            offer(node, value)
            conclude(node)
    propagate(graph)


def emit(node: Node[T], value: T) -> None:
    """Gives a source a value. After the source has ended, it does nothing."""
    if node.run:
        raise WaveError("not-a-source")
    if node.is_sealed:
        return
    if node.graph.batch:
        node.graph.batch.writes[node] = value
    else:
        _request(node.graph, lambda: _send(node.graph, {node: value}))


@contextmanager
def batch(graph: Graph) -> Iterator[None]:
    """Nothing is sent until the outermost `with batch(graph)` is over, even if it raises.

    Then locks change, one wave carries the last value of each source, endings and teardowns follow, and what was held
    is released.
    """
    if graph.batch:
        yield
        return
    graph.batch = opened = Batch()
    try:
        yield
    finally:
        graph.batch = None
        _request(graph, lambda: _send(graph, opened.writes), *opened.after)


def pause(node: Node[Any], id: str) -> None:
    def lock() -> None:
        if not node.has_ended and id not in node.locks:
            node.locks[id] = None
            notify(node, Pause(id))

    _request(node.graph, lock)


def resume(node: Node[Any], id: str) -> None:
    def unlock() -> None:
        if id in node.locks:
            del node.locks[id]
            if not node.locks:
                schedule_release(node)
            notify(node, Resume(id))

    _request(node.graph, unlock)


def _end(node: Node[Any], ending: Ending) -> None:
    def end() -> None:
        if not node.ending:
            node.ending = ending
            conclude(node)
            propagate(node.graph)

    _request_end(node, end)


def complete(node: Node[Any]) -> None:
    _end(node, COMPLETE)


def fail(node: Node[Any], error: object) -> None:
    _end(node, Error(error))


def teardown(node: Node[Any]) -> None:
    """Disconnects the node and all that depends on it, and drops their values, locks and subscribers."""
    _request_end(node, lambda: send_teardown(node))


def _greeting(node: Node[Any]) -> list[Message[Any]]:
    """The shortest history that leaves a node as this one is, so that a late subscriber too hears a lawful stream."""
    if node.is_torn_down:
        return [TEARDOWN]
    messages: list[Message[Any]] = [DIRTY, Data(node.value)] if node.has_value else []
    messages.extend(Pause(id) for id in node.locks)
    if node.is_dirty:
        messages.append(DIRTY)
    if node.has_ended and node.ending:
        messages.append(node.ending)
    return messages


def subscribe(node: Node[T], listener: Callable[[Message[T]], object]) -> Callable[[], None]:
    """Calls `listener` with the cached value, and then with each message that the node sends. Returns how to stop."""
    subscription = Subscription(listener)

    def greet() -> None:
        node.subscriptions[subscription] = None
        for message in _greeting(node):
            tell(node.graph, subscription, message)

    def stop() -> None:
        subscription.is_open = False
        node.subscriptions.pop(subscription, None)

    at_once(node.graph, greet)
    return stop
