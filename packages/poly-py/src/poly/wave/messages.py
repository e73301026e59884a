from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeAlias, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Dirty:
    """A value may be coming."""

    type: ClassVar = "DIRTY"


@dataclass(frozen=True)
class Pause:
    type: ClassVar = "PAUSE"
    id: str


@dataclass(frozen=True)
class Resume:
    type: ClassVar = "RESUME"
    id: str


@dataclass(frozen=True)
class Data(Generic[T]):
    type: ClassVar = "DATA"
    value: T


@dataclass(frozen=True)
class Resolved:
    """There is no change after all."""

    type: ClassVar = "RESOLVED"


@dataclass(frozen=True)
class Complete:
    type: ClassVar = "COMPLETE"


@dataclass(frozen=True)
class Error:
    type: ClassVar = "ERROR"
    error: object


@dataclass(frozen=True)
class Teardown:
    type: ClassVar = "TEARDOWN"


Ending: TypeAlias = Complete | Error
Message: TypeAlias = Dirty | Pause | Resume | Data[T] | Resolved | Complete | Error | Teardown
Status: TypeAlias = Literal["sentinel", "active", "paused", "errored", "completed", "torn-down"]

DIRTY, RESOLVED, COMPLETE, TEARDOWN = Dirty(), Resolved(), Complete(), Teardown()

Refusal: TypeAlias = Literal["cycle", "torn-down", "other-graph", "stale-read", "not-a-source", "concurrency"]

REFUSALS: dict[Refusal, str] = {
    "cycle": "This dependency would close a cycle. To feed a value back, emit it from a subscriber.",
    "torn-down": "This dependency has been torn down. Make a new node in its place.",
    "other-graph": "This dependency belongs to another graph. Make both nodes in one.",
    "stale-read": "This `read` belongs to a run that is over. Read before the function returns.",
    "not-a-source": "Only a source can be given a value. Emit to a source that this node depends on.",
    "concurrency": "A merge's concurrency must be a whole number, at least 1.",
}


class WaveError(Exception):
    def __init__(self, code: Refusal) -> None:
        super().__init__(code)
        self.code = code

    def __str__(self) -> str:
        return REFUSALS[self.code]
