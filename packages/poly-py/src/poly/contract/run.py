from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from .. import wave
from ..wave import Data, Error, Message, Node, Pause, Resume, WaveError
from .format import NodeSpec, Scenario, Step
from .functions import EQUALITIES, FUNCTIONS, NamedError, choose
from .shapes import Fields
from .spelling import canonical_json


@dataclass
class Run:
    messages: list[str] = field(default_factory=list)
    """Each is the JSON of the top-level step, counted from 1; the node or subscriber; and the message."""
    failures: list[dict[str, str]] = field(default_factory=list)
    expectations: int = 0
    step: int = 0
    graph: wave.Graph = field(default_factory=wave.Graph)
    nodes: dict[str, Node[object]] = field(default_factory=dict)
    """A subscriber's name stands for its node."""
    stops: dict[str, Callable[[], None]] = field(default_factory=dict)
    calls: Counter[Node[object]] = field(default_factory=Counter)
    """This and `lately` cover the last top-level step that was not an `expect`."""
    lately: defaultdict[str, list[object]] = field(default_factory=lambda: defaultdict(list))


def _make(run: Run, spec: NodeSpec) -> Node[object]:
    equals, deps = EQUALITIES[spec.equals], [run.nodes[name] for name in spec.deps]

    def count() -> None:
        run.calls[run.nodes[spec.name]] += 1

    def compute(*values: object) -> object:
        count()
        return FUNCTIONS[spec.fn](values)

    def follow(read: wave.Read) -> object:
        value = read(run.nodes[choose(spec.among, read(deps[0]))])
        count()
        return value

    def project(position: object) -> Node[object]:
        count()
        return run.nodes[choose(spec.among, position)]

    match spec.kind:
        case "source":
            return wave.source(run.graph, equals=equals)
        case "derived":
            return wave.derived(run.graph, deps, compute, equals=equals)
        case "tracking":
            return wave.tracking(run.graph, follow, equals=equals)
        case "merge":
            skip = (lambda error: None) if spec.skips_errors else None
            return wave.merge(
                run.graph, deps[0], project, concurrency=spec.concurrency, on_inner_error=skip, equals=equals
            )


def _carried(message: Message[object]) -> list[object]:
    match message:
        case Error(WaveError(code=code)):
            return [code]
        case Error(NamedError() as error):
            return [str(error)]
        case Data(value) | Error(value) | Pause(value) | Resume(value):
            return [value]
    return []


def _listen(run: Run, who: str, node: Node[object], retry: Fields | None = None) -> None:
    attempts = 0.0

    def hear(message: Message[object]) -> None:
        nonlocal attempts
        carried = _carried(message)
        run.messages.append(canonical_json([run.step, who, message.type, *carried]))
        run.lately[who].append([message.type, *carried] if carried else message.type)
        if retry and isinstance(message, Data) and attempts < retry["times"]:
            attempts += 1
            wave.emit(run.nodes[retry["emit"]], attempts)

    run.stops[who] = wave.subscribe(node, hear)
    run.nodes[who] = node


def _judge(run: Run, place: str, subject: str, wanted: Fields) -> None:
    node = run.nodes[subject]
    cached, calls = wave.cached(node), run.calls[node]
    facts: dict[str, Data[object] | None] = {
        "value": cached,
        "hasValue": Data(cached is not None),
        "status": Data(wave.status_of(node)),
        "via": Data({0: "no-fn-call", 1: "one-fn-call"}.get(calls, f"{calls}-fn-calls")),
        "messages": Data(run.lately[subject]),
    }
    for key, fact in facts.items():
        if key not in wanted:
            continue
        run.expectations += 1
        if fact is None or not wave.json_equals(wanted[key], fact.value):
            expected, seen = canonical_json(wanted[key]), canonical_json(fact.value) if fact else "no value"
            run.failures.append({"step": place, "subject": subject, "key": key, "expected": expected, "seen": seen})


def _take(run: Run, step: Step, place: str) -> None:
    fields, subject = step.fields, step.fields[step.kind]
    match step.kind:
        case "emit":
            wave.emit(run.nodes[subject], fields["value"])
        case "error":
            wave.fail(run.nodes[subject], fields["value"])
        case "pause":
            wave.pause(run.nodes[subject], fields["lock"])
        case "resume":
            wave.resume(run.nodes[subject], fields["lock"])
        case "complete":
            wave.complete(run.nodes[subject])
        case "teardown":
            wave.teardown(run.nodes[subject])
        case "batch":
            with wave.batch(run.graph):
                for number, inner in enumerate(step.inner, 1):
                    _take(run, inner, f"{place}.{number}")
        case "subscribe":
            _listen(run, fields["as"], run.nodes[subject], fields.get("retry"))
        case "unsubscribe":
            run.stops[subject]()
        case "expect":
            _judge(run, place, subject, fields)


def run_scenario(scenario: Scenario) -> Run:
    """Every node is heard from the start, under its own name. An unmet expectation does not stop the run."""
    run = Run()
    for spec in scenario.nodes:
        _listen(run, spec.name, _make(run, spec))
    for step in scenario.steps:
        if step.kind != "expect":
            run.calls.clear()
            run.lately.clear()
        run.step += 1
        _take(run, step, str(run.step))
    return run
