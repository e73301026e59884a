"""What no scenario can say: depth, Python's own values and errors, and functions that do more than compute."""

import unittest
from collections.abc import Callable
from typing import Any

from poly import wave
from poly.wave import Complete, Data, Dirty, Error, Graph, Message, Node, Read, Resolved, WaveError

DEPTH = 100_000


def heard_from(node: Node[Any]) -> list[Message[Any]]:
    """What it sends from now on."""
    heard: list[Message[Any]] = []
    wave.subscribe(node, heard.append)
    heard.clear()
    return heard


def error_of(node: Node[Any]) -> object:
    heard: list[Message[Any]] = []
    wave.subscribe(node, heard.append)
    return next(message.error for message in heard if isinstance(message, Error))


def nested(depth: int, core: object) -> object:
    for _ in range(depth):
        core = [core]
    return core


class Size(unittest.TestCase):
    def test_a_deep_chain_carries_a_value_a_refused_cycle_an_end_and_a_teardown(self) -> None:
        graph = Graph()
        closing = wave.source(graph, False)
        value = wave.source(graph, 0)
        head: Node[int] = wave.tracking(graph, lambda read: read(tail if read(closing) else value))
        tail = head
        for _ in range(DEPTH):
            tail = wave.derived(graph, [tail], lambda count: count + 1)
        heard = heard_from(tail)
        wave.emit(value, 1)
        wave.emit(closing, True)
        wave.teardown(closing)
        self.assertEqual([message.type for message in heard], ["DIRTY", "DATA", "DIRTY", "ERROR", "TEARDOWN"])
        self.assertEqual(heard[1], Data(DEPTH + 1))
        self.assertIn("close a cycle", str(getattr(heard[3], "error", None)))

    def test_a_wide_join_runs_once(self) -> None:
        graph = Graph()
        sources = [wave.source(graph, 0) for _ in range(10_000)]
        heard = heard_from(wave.derived(graph, sources, lambda *values: sum(values)))
        with wave.batch(graph):
            for each in sources:
                wave.emit(each, 2**60)
        self.assertEqual(heard, [Dirty(), Data(10_000 * 2**60)])


class Equality(unittest.TestCase):
    def test_it_is_that_of_json(self) -> None:
        loops: list[list[object]] = [[], []]
        for each in loops:
            each.append(each)
        for left, right, expected in [
            (1, 1.0, True),
            (0.0, -0.0, True),
            (float("nan"), float("nan"), True),
            ((1, "a"), [1, "a"], True),
            ({"a": 1, "b": 2}, {"b": 2, "a": 1}, True),
            (nested(10_000, 1), nested(10_000, 1.0), True),
            (loops[0], loops[1], True),
            (nested(10_000, 1), nested(10_000, True), False),
            (True, 1, False),
            ({"a": [0]}, {"a": [False]}, False),
            ({1: "a"}, {True: "a"}, False),
            ({"a": None}, {"b": None}, False),
            (2**53, 2**53 + 1, False),
            (10**400, float("nan"), False),
            ([], {}, False),
            ({1}, {1}, False),
        ]:
            self.assertEqual([wave.json_equals(left, right), wave.json_equals(right, left)], [expected] * 2)

    def test_none_is_a_value(self) -> None:
        empty: Node[None] = wave.source(Graph())
        self.assertEqual((wave.cached(empty), wave.status_of(empty)), (None, "sentinel"))
        self.assertEqual(wave.cached(wave.source(Graph(), None)), Data(None))

    def test_a_nodes_own_is_used_and_may_raise(self) -> None:
        node = wave.source(Graph(), 10, equals=lambda old, new: old // new == 1)
        heard = heard_from(node)
        wave.emit(node, 9)
        wave.emit(node, 0)
        self.assertEqual(heard[:3], [Dirty(), Resolved(), Dirty()])
        self.assertIsInstance(error_of(node), ZeroDivisionError)


class Raising(unittest.TestCase):
    def test_a_subscriber_that_raises_does_not_stop_the_wave(self) -> None:
        graph = Graph()
        node = wave.source(graph, 1)
        wave.subscribe(node, lambda message: isinstance(message, Data) and 1 / message.value)
        heard = heard_from(wave.derived(graph, [node], str))
        self.assertRaises(ZeroDivisionError, wave.emit, node, 0)
        wave.emit(node, 2)
        self.assertEqual(heard, [Dirty(), Data("0"), Dirty(), Data("2")])

    def test_an_interrupt_reaches_the_caller_and_leaves_the_graph_whole(self) -> None:
        def interrupted(value: int) -> None:
            raise KeyboardInterrupt

        graph = Graph()
        node: Node[int] = wave.source(graph)
        stopped = wave.derived(graph, [node], interrupted)
        heard = heard_from(wave.derived(graph, [node], str))
        self.assertRaises(KeyboardInterrupt, wave.emit, node, 1)
        wave.emit(node, 2)
        self.assertEqual((wave.status_of(stopped), heard), ("errored", [Dirty(), Data("1"), Dirty(), Data("2")]))

    def test_a_batch_that_raises_is_still_sent(self) -> None:
        graph = Graph()
        node = wave.source(graph, 0)
        with self.assertRaises(LookupError), wave.batch(graph):
            wave.emit(node, 1)
            raise LookupError
        self.assertEqual(wave.cached(node), Data(1))

    def test_misuse_is_refused_by_code(self) -> None:
        graph = Graph()
        node, gone = wave.source(graph, 0), wave.source(graph, 0)
        wave.teardown(gone)
        kept: list[Read] = []
        reader = wave.tracking(graph, kept.append)
        cases: dict[str, Callable[[], object]] = {
            "other-graph": lambda: wave.derived(Graph(), [node], str),
            "torn-down": lambda: wave.derived(graph, [node, gone], max),
            "not-a-source": lambda: wave.emit(reader, None),
            "stale-read": lambda: kept[0](node),
            "concurrency": lambda: wave.merge(graph, node, lambda _: node, concurrency=0),
        }
        for code, misuse in cases.items():
            with self.assertRaises(WaveError) as caught:
                misuse()
            self.assertEqual(caught.exception.code, code)


class SideEffects(unittest.TestCase):
    def test_a_tracking_function_that_swallows_errors_sees_no_stale_value(self) -> None:
        def careless(read: Read) -> object:
            try:
                return read(node) and [read(node), read(far)]
            except BaseException:
                return "swallowed"

        graph = Graph()
        node = far = wave.source(graph, 0)
        for _ in range(3):
            far = wave.derived(graph, [far], int)
        heard = heard_from(wave.tracking(graph, careless))
        wave.emit(node, 1)
        self.assertEqual(heard, [Dirty(), Data([1, 1])])

    def test_an_inner_error_frees_its_slot_for_a_node_made_in_the_wave(self) -> None:
        graph = Graph()
        outer: Node[int] = wave.source(graph)
        inners: list[Node[int]] = []
        errors: list[object] = []

        def project(value: int) -> Node[int]:
            inners.append(wave.source(graph, value))
            return inners[-1]

        heard = heard_from(wave.merge(graph, outer, project, concurrency=1, on_inner_error=errors.append))
        wave.emit(outer, 1)
        wave.emit(outer, 2)
        self.assertEqual(len(inners), 1)
        wave.fail(inners[0], "boom")
        wave.complete(outer)
        wave.complete(inners[1])
        values = [message for message in heard if not isinstance(message, Dirty | Resolved)]
        self.assertEqual((errors, values), (["boom"], [Data(1), Data(2), Complete()]))

    def test_a_long_feedback_loop_does_not_recurse(self) -> None:
        graph = Graph()
        count = wave.source(graph, 0)
        following = wave.derived(graph, [count], lambda value: min(value + 1, 5000))
        wave.subscribe(
            following, lambda message: wave.emit(count, message.value) if isinstance(message, Data) else None
        )
        self.assertEqual(wave.cached(count), Data(5000))
