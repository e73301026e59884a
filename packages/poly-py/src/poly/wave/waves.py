"""How messages move.

Nothing here recurses: a message only updates the nodes that hear it, and those that have something to do join the
graph's one list, first in, first out. That order is part of the contract with TypeScript.
"""

from collections import deque
from typing import Any

from .links import disconnect
from .messages import COMPLETE, DIRTY, RESOLVED, TEARDOWN, Data, Ending, Error, Message
from .node import Graph, Link, Node, Subscription


def _make_ready(node: Node[Any]) -> None:
    if not node.is_ready:
        node.is_ready = True
        node.graph.ready.append(node)


def _take_ready(graph: Graph) -> Node[Any] | None:
    if not graph.ready:
        return None
    node = graph.ready.popleft()
    node.is_ready = False
    return node


def _raise_at_rest(graph: Graph, error: BaseException) -> None:
    if graph.failure is None or not isinstance(error, Exception):
        graph.failure = error


def ending_for(graph: Graph, raised: BaseException) -> Error:
    """An exit or an interrupt also goes on to the caller, but not before the wave is whole."""
    if not isinstance(raised, Exception):
        _raise_at_rest(graph, raised)
    return Error(raised)


def tell(graph: Graph, subscription: Subscription, message: Message[Any]) -> None:
    try:
        if subscription.is_open:
            subscription.listener(message)
    except BaseException as error:
        _raise_at_rest(graph, error)


def notify(node: Node[Any], message: Message[Any]) -> None:
    # A copy, since one that subscribes meanwhile has been greeted with this message's effect.
    for subscription in tuple(node.subscriptions):
        tell(node.graph, subscription, message)


def announce(origin: Node[Any]) -> None:
    """The first phase: DIRTY reaches everything downstream of `origin`."""
    node = None if origin.is_dirty else origin
    while node:
        node.is_dirty = True
        for link in node.sinks:
            link.is_dirty = True
            link.sink.dirty_dependencies += 1
            if not link.sink.is_dirty and not link.sink.ending:
                _make_ready(link.sink)
        notify(node, DIRTY)
        node = _take_ready(origin.graph)


def propagate(graph: Graph) -> None:
    """The second phase: values move, until no node has anything to do."""
    while node := _take_ready(graph):
        settle(node)


def _post(link: Link, message: Message[Any]) -> None:
    if link.sink.inbox is not None and not link.sink.ending:
        link.sink.inbox.append((link, message))
        link.sink.has_news = True


def _answer(node: Node[Any], message: Message[Any]) -> None:
    """Sends the message that ends the node's part in a wave."""
    node.is_dirty = False
    for link in node.sinks:
        sink = link.sink
        _post(link, message)
        if link.is_dirty:
            link.is_dirty = False
            sink.dirty_dependencies -= 1
        if sink.dirty_dependencies == 0:
            _make_ready(sink)
        if isinstance(message, Data):
            sink.has_news = True
        elif node.has_ended:
            sink.open_dependencies -= 1
            if isinstance(message, Error) and not link.is_inner:
                sink.ending = sink.ending or message
                _make_ready(sink)
    notify(node, message)


def _send_value(node: Node[Any], value: object) -> None:
    try:
        is_unchanged = node.has_value and bool(node.equals(node.value, value))
    except BaseException as error:
        node.held = None
        node.ending = ending_for(node.graph, error)
        return
    if is_unchanged:
        _answer(node, RESOLVED)
    else:
        node.value, node.has_value = value, True
        _answer(node, Data(value))


def _send_ending(node: Node[Any], ending: Ending) -> None:
    node.has_ended = True
    _answer(node, ending)


def offer(node: Node[Any], value: object) -> None:
    """Sends a value in this wave if the node may, and otherwise holds it for a wave of its own."""
    if node.held:
        node.held.append(value)
    elif node.is_dirty and not node.locks:
        _send_value(node, value)
    else:
        node.held = deque([value])


def conclude(node: Node[Any]) -> None:
    """Sends what the node still owes, once it has offered its values."""
    if node.locks or node.has_ended:
        return
    if node.held:
        schedule_release(node)
    elif node.ending:
        _send_ending(node, node.ending)
    elif node.dirty_dependencies > 0:
        if not node.is_dirty:
            schedule_release(node)
    elif node.is_dirty:
        _answer(node, RESOLVED)


def settle(node: Node[Any]) -> None:
    if not node.ending:
        if node.dirty_dependencies > 0:
            return
        if node.has_news and node.run:
            node.has_news = False
            try:
                node.run()
            except BaseException as error:
                failed = ending_for(node.graph, error)
                node.ending = node.ending or failed
        if node.open_dependencies == 0:
            node.ending = node.ending or COMPLETE
    conclude(node)


def _release(node: Node[Any]) -> None:
    """One held value a job, so that a subscriber who pauses the node again stops the rest."""
    if node.locks or node.has_ended:
        return
    if held := node.held:
        announce(node)
        _send_value(node, held.popleft())
    elif node.dirty_dependencies > 0 and not node.ending:
        announce(node)
    conclude(node)
    propagate(node.graph)


def schedule_release(node: Node[Any]) -> None:
    node.graph.jobs.append(lambda: _release(node))


def send_teardown(origin: Node[Any]) -> None:
    """TEARDOWN passes locks and endings, and stops only at a merge of which the node is an inner one."""
    if origin.is_torn_down:
        return
    doomed, bereft = [origin], []
    for node in doomed:
        if node.is_torn_down:
            continue
        for link in tuple(node.links):
            disconnect(link)
        for link in tuple(node.sinks):
            disconnect(link)
            _post(link, TEARDOWN)
            if link.is_inner:
                bereft.append(link.sink)
            else:
                doomed.append(link.sink)
        node.is_torn_down = node.has_ended = node.is_sealed = True
        node.ending = node.ending or COMPLETE
        node.has_value = node.is_dirty = False
        node.value = node.run = node.held = node.inbox = None
        node.locks.clear()
        notify(node, TEARDOWN)
        node.subscriptions.clear()
    for node in bereft:
        _make_ready(node)
    propagate(origin.graph)
