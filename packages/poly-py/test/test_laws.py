"""The protocol's properties over seeded random graphs. Each is also shown to catch a broken engine."""

import os
import re
import unittest
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from random import Random
from typing import Any
from unittest.mock import patch

from poly import wave
from poly.wave import Data, Message, Node, Pause, Resume, actions, kinds, waves

FIRST_SEED = int(os.environ.get("POLY_SEED", 1))
SEEDS = range(FIRST_SEED, FIRST_SEED + (3000 if os.environ.get("POLY_SOAK") else 100))
SOURCES, LOCKS = 3, ("a", "b")


def combine(*values: int) -> int:
    # Few results, so that many waves change nothing.
    return sum(values) % 3


@dataclass
class Trial:
    deps: list[list[int]]
    nodes: dict[int, Node[int]] = field(default_factory=dict)
    heard: defaultdict[int, list[Message[int]]] = field(default_factory=lambda: defaultdict(list))
    runs: Counter[int] = field(default_factory=Counter)
    emitted: dict[int, int] = field(default_factory=dict)


def trial_of(seed: int, *, ends: bool = False, order: int = 0) -> Trial:
    """A random graph after random emits, batches and locks. `order` shuffles only how it was connected."""
    dice, shuffler, graph = Random(seed), Random(order), wave.Graph()
    size = dice.randint(SOURCES + 2, 14)
    trial = Trial([[] if at < SOURCES else dice.choices(range(at), k=dice.randint(1, 3)) for at in range(size)])
    nodes = trial.nodes

    def compute(at: int, *values: int) -> int:
        trial.runs[at] += 1
        return combine(*values)

    while len(nodes) < size:
        at = shuffler.choice([at for at, deps in enumerate(trial.deps) if at not in nodes and {*deps} <= {*nodes}])
        inputs = [nodes[each] for each in trial.deps[at]]
        nodes[at] = wave.derived(graph, inputs, partial(compute, at)) if inputs else wave.source(graph)
    for at in shuffler.sample(range(size), size):
        wave.subscribe(nodes[at], trial.heard[at].append)

    def step() -> None:
        roll, node = dice.random(), nodes[dice.randrange(size)]
        if roll < 0.3:
            dice.choice([wave.pause, wave.resume, wave.resume])(node, dice.choice(LOCKS))
        elif roll < 0.45:
            with wave.batch(graph):
                step()
                step()
        elif roll < 0.5 and ends:
            endings: list[Callable[[Node[int]], None]] = [wave.complete, wave.teardown, partial(wave.fail, error="no")]
            dice.choice(endings)(node)
        else:
            at = dice.randrange(SOURCES)
            trial.emitted[at] = dice.randrange(3)
            wave.emit(nodes[at], trial.emitted[at])

    for _ in range(30):
        step()
    for at in range(size):
        for lock in LOCKS:
            wave.resume(nodes[at], lock)
    return trial


def every_dirty_is_answered_once(seed: int) -> bool:
    streams = trial_of(seed, ends=True).heard.values()
    words = ("".join(each.type for each in stream if not isinstance(each, Pause | Resume)) for stream in streams)
    lawful = r"(DIRTY(DATA|RESOLVED))*((DIRTY)?((COMPLETE|ERROR)(TEARDOWN)?|TEARDOWN))?"
    return all(re.fullmatch(lawful, each) for each in words)


def a_join_runs_once_a_wave(seed: int) -> bool:
    trial = trial_of(seed)
    trial.runs.clear()
    with wave.batch(trial.nodes[0].graph):
        for at in range(SOURCES):
            wave.emit(trial.nodes[at], 4 + at)
    return set(trial.runs.values()) == {1}


def a_lock_holds_values_and_endings(seed: int) -> bool:
    for stream in trial_of(seed, ends=True).heard.values():
        locks: set[str] = set()
        for message in stream:
            if isinstance(message, Pause | Resume):
                locks ^= {message.id}
            elif locks and message.type not in ("DIRTY", "TEARDOWN"):
                return False
    return True


def an_equal_value_is_never_data(seed: int) -> bool:
    streams = ([each for each in stream if isinstance(each, Data)] for stream in trial_of(seed).heard.values())
    return all(before != after for stream in streams for before, after in pairwise(stream))


def any_order_settles_on_the_right_values(seed: int) -> bool:
    for trial in (trial_of(seed, order=order) for order in range(2)):
        values = dict(trial.emitted)
        for at, deps in enumerate(trial.deps):
            if deps and all(each in values for each in deps):
                values[at] = combine(*(values[each] for each in deps))
        if values != {at: found.value for at, node in trial.nodes.items() if (found := wave.cached(node))}:
            return False
    return True


def settle_early(node: Node[Any], settle: Callable[[Node[Any]], None] = waves.settle) -> None:
    if node.run and node.has_news:
        node.run()
    settle(node)


def send_always(node: Node[Any], value: object, send: Callable[..., None] = waves._send_value) -> None:
    node.has_value = False
    send(node, value)


def offer_only_the_first(node: Node[Any], value: object) -> None:
    if not node.held:
        waves.offer(node, value)


# Each law, with a fault that breaks it.
LAWS: dict[Callable[[int], bool], tuple[object, str, object]] = {
    every_dirty_is_answered_once: (waves, "conclude", lambda node: None),
    a_join_runs_once_a_wave: (waves, "settle", settle_early),
    a_lock_holds_values_and_endings: (actions, "offer", waves._send_value),
    an_equal_value_is_never_data: (waves, "_send_value", send_always),
    any_order_settles_on_the_right_values: (kinds, "offer", offer_only_the_first),
}


class Laws(unittest.TestCase):
    def test_each_holds(self) -> None:
        self.assertEqual([(law.__name__, seed) for law in LAWS for seed in SEEDS if not law(seed)], [])

    def test_each_catches_a_broken_engine(self) -> None:
        for law, (module, name, fault) in LAWS.items():
            with self.subTest(law.__name__), patch.object(module, name, fault):
                self.assertFalse(all(map(law, SEEDS)))
