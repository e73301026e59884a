from dataclasses import dataclass
from typing import get_args

from ..wave import Status
from .format import NodeSpec, Scenario, Step
from .read_topology import read_topology
from .shapes import Fields, count_at, fields_at, list_at, listed, one_of, refuse, require_portable, text_at
from .spelling import quote

# Each kind of step is named by one key, and may have these others.
STEP_KEYS: dict[str, tuple[str, ...]] = {
    "emit": ("value",),
    "pause": ("lock",),
    "resume": ("lock",),
    "batch": (),
    "complete": (),
    "error": ("value",),
    "teardown": (),
    "subscribe": ("as", "retry"),
    "unsubscribe": (),
    "expect": ("value", "hasValue", "status", "via", "messages"),
}
RETRIES_MAX = 1000


@dataclass(frozen=True)
class Names:
    nodes: dict[str, NodeSpec]
    subscribers: set[str]


def _node_at(value: object, where: str, names: Names) -> NodeSpec:
    name = text_at(value, where)
    return names.nodes.get(name) or refuse(where, f'names {quote(name)}, which is not in "topology"')


def _require_source(value: object, where: str, names: Names) -> None:
    spec = _node_at(value, where, names)
    if spec.kind != "source":
        refuse(where, f"names {quote(spec.name)}, which is not a source")


def _require_message(message: object, where: str) -> None:
    if not isinstance(message, list):
        one_of(message, f"{where}: a bare message", ("DIRTY", "RESOLVED", "COMPLETE", "TEARDOWN"))
    elif len(message) != 2:
        refuse(where, 'must give a type and what it carries, as in ["DATA", 3]')
    else:
        one_of(message[0], f"{where}: the first of a pair", ("DATA", "ERROR", "PAUSE", "RESUME"))


def _require_expectation(fields: Fields, where: str, names: Names) -> None:
    if text_at(fields["expect"], f'{where}: "expect"') not in names.subscribers:
        _node_at(fields["expect"], f'{where}: "expect"', names)
    if len(fields) == 1:
        refuse(where, f"expects nothing. Add one of {listed(STEP_KEYS['expect'])}")
    if not isinstance(fields.get("hasValue", True), bool):
        refuse(f'{where}: "hasValue"', "must be true or false")
    for key, words in (("status", get_args(Status)), ("via", ("one-fn-call", "no-fn-call"))):
        if key in fields:
            one_of(fields[key], f'{where}: "{key}"', words)
    for message in list_at(fields.get("messages", []), f'{where}: "messages"'):
        _require_message(message, f'{where}: "messages"')


def _require_subscription(fields: Fields, where: str, names: Names) -> None:
    name = text_at(fields.get("as"), f'{where}: "as"')
    if name in names.nodes or name in names.subscribers:
        refuse(f'{where}: "as"', f"needs a new name: {quote(name)} is taken")
    names.subscribers.add(name)
    if "retry" in fields:
        retry = fields_at(fields["retry"], f'{where}: "retry"', ("emit", "times"))
        _require_source(retry.get("emit"), f'{where}: "retry": "emit"', names)
        count_at(retry.get("times"), f'{where}: "retry": "times"', RETRIES_MAX)
    _node_at(fields["subscribe"], f'{where}: "subscribe"', names)


def _read_step(json: object, where: str, names: Names) -> Step:
    fields = fields_at(json, where)
    kind = next((key for key in STEP_KEYS if key in fields), None)
    if kind is None:
        refuse(where, f"needs one of the keys {listed(STEP_KEYS)}")
    fields_at(fields, where, (kind, *STEP_KEYS[kind]))
    subject, at = fields[kind], f'{where}: "{kind}"'
    match kind:
        case "batch":
            return Step(kind, fields, _read_steps(list_at(subject, at), f"{where}.", names))
        case "expect":
            _require_expectation(fields, where, names)
        case "subscribe":
            _require_subscription(fields, where, names)
        case "unsubscribe":
            if text_at(subject, at) not in names.subscribers:
                refuse(at, f"names {quote(subject)}, which has not subscribed")
        case "emit":
            _require_source(subject, at, names)
        case _:
            _node_at(subject, at, names)
    if kind in ("emit", "error") and "value" not in fields:
        refuse(where, 'needs a "value"')
    if kind in ("pause", "resume"):
        text_at(fields.get("lock"), f'{where}: "lock"')
    return Step(kind, fields)


def _read_steps(steps: list[object], prefix: str, names: Names) -> tuple[Step, ...]:
    return tuple(_read_step(step, f"{prefix}{number}", names) for number, step in enumerate(steps, 1))


def read_scenario(json: object) -> Scenario:
    """Raises `ScenarioError` at anything that it does not know, so that a misspelt expectation cannot pass."""
    fields = fields_at(json, "the file", ("scenario", "description", "topology", "sequence"))
    require_portable(json)
    name = text_at(fields.get("scenario"), '"scenario"')
    nodes = read_topology(fields.get("topology"))
    names = Names({spec.name: spec for spec in nodes}, set())
    steps = _read_steps(list_at(fields.get("sequence"), '"sequence"'), "step ", names)
    if not steps:
        refuse('"sequence"', "needs at least one step")
    return Scenario(name, nodes, steps)
