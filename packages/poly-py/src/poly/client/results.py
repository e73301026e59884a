"""The server's replies. A field is its JSON key in snake case, and times are milliseconds since 1970."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

# A program's own types decide what these hold.
JsonObject: TypeAlias = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Result:
    json: JsonObject = field(repr=False, compare=False)
    """The object as it came, with any key that has no field here."""


@dataclass(frozen=True, kw_only=True)
class Created(Result):
    id: str
    created: bool
    """False if the key had an instance already."""
    seq: int
    state: JsonObject


@dataclass(frozen=True, kw_only=True)
class Deployed(Result):
    created: bool
    instances: dict[str, str]
    """The id of each instance, by its name in the configuration."""


@dataclass(frozen=True, kw_only=True)
class Step(Result):
    seq: int
    step_kind: Literal["accepted", "rejected", "unhandled"]
    reject_reason: str | None
    state: JsonObject

    @property
    def accepted(self) -> bool:
        return self.step_kind == "accepted"


@dataclass(frozen=True, kw_only=True)
class KeyedStep(Step):
    id: str
    created: bool


@dataclass(frozen=True, kw_only=True)
class InstanceSummary(Result):
    id: str
    machine: str
    key: str | None
    build: str
    state: JsonObject
    terminal: bool
    marked: bool
    """It has left what was checked, so its irreversible effects escalate."""
    abandoned: str | None
    """The record by which a person gave it up."""
    seq: int
    created_at: int
    updated_at: int


@dataclass(frozen=True, kw_only=True)
class Intent(Result):
    id: str
    kind: str
    data: JsonObject
    status: str
    attempts: int
    in_doubt: bool
    due_at: int


@dataclass(frozen=True, kw_only=True)
class Timer(Result):
    key: str
    index: object
    action: str
    data: JsonObject
    deadline: int


@dataclass(frozen=True, kw_only=True)
class Instance(InstanceSummary):
    intents: list[Intent]
    """Those that are not completed."""
    timers: list[Timer]


@dataclass(frozen=True, kw_only=True)
class InstancePage(Result):
    instances: list[InstanceSummary]
    next: str | None


@dataclass(frozen=True, kw_only=True)
class Event(Result):
    """What every ledger event has. The keys of its own type are in `json`."""

    type: str
    instance: str
    position: int
    at: int
    prev: str | None
    hash: str


@dataclass(frozen=True, kw_only=True)
class EventPage(Result):
    events: list[Event]
    next: int | None


@dataclass(frozen=True, kw_only=True)
class Stored(Result):
    id: str


@dataclass(frozen=True, kw_only=True)
class Caller(Result):
    kind: Literal["person", "agent"]
    name: str
    issuer: str | None
    claims: JsonObject


@dataclass(frozen=True, kw_only=True)
class Filed(Result):
    id: str
    type: str
    by: str


@dataclass(frozen=True, kw_only=True)
class Cause(Result):
    kind: str
    name: str


@dataclass(frozen=True, kw_only=True)
class Proposal(Result):
    intent: str
    instance: str
    machine: str
    key: str | None
    effect: str
    kind: str
    data: JsonObject
    payload: str
    """The digest that an approval pins."""
    cause: Cause


@dataclass(frozen=True, kw_only=True)
class Escalation(Result):
    reason: str
    message: str
    since: int
    deadline: int


@dataclass(frozen=True, kw_only=True)
class Waiting(Proposal, Escalation):
    advice: list[JsonObject]
    command: str | None
    """What approves it. Only a person of the keyring is told."""


@dataclass(frozen=True, kw_only=True)
class Inbox(Result):
    store: str
    inbox: list[Waiting]


@dataclass(frozen=True, kw_only=True)
class Opinion(Result):
    by: str
    outcome: str
    message: str
    rule: str | None
    reason: str | None
    saw: list[JsonObject] | None
    """The `name` and `value` of each thing that the rule read."""


@dataclass(frozen=True, kw_only=True)
class Moment(Result):
    at: int
    position: int
    type: str
    text: str
    reason: str | None
    opinions: list[Opinion]


@dataclass(frozen=True, kw_only=True)
class Explanation(Proposal):
    status: str
    outcome: str | None
    escalation: Escalation | None
    history: list[Moment]


@dataclass(frozen=True, kw_only=True)
class Standing(Result):
    id: str
    by: str
    body: JsonObject
    flaw: str | None
    """Why it does not count now."""


@dataclass(frozen=True, kw_only=True)
class Authority(Result):
    store: str
    grants: list[Standing]
    mandates: list[Standing]


@dataclass(frozen=True, kw_only=True)
class Health(Result):
    status: Literal["ok", "held", "down"]
    build: str
    message: str | None
