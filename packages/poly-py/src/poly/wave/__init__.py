"""A push-based reactive graph. Each module follows the one of its name in poly-wave, and sends the same messages."""

from .actions import batch, complete, emit, fail, pause, resume, subscribe, teardown
from .equality import json_equals
from .kinds import Read, derived, source, tracking
from .merge import merge
from .messages import Complete, Data, Dirty, Error, Message, Pause, Resolved, Resume, Status, Teardown, WaveError
from .node import Graph, Node, cached, status_of

__all__ = [
    "Complete",
    "Data",
    "Dirty",
    "Error",
    "Graph",
    "Message",
    "Node",
    "Pause",
    "Read",
    "Resolved",
    "Resume",
    "Status",
    "Teardown",
    "WaveError",
    "batch",
    "cached",
    "complete",
    "derived",
    "emit",
    "fail",
    "json_equals",
    "merge",
    "pause",
    "resume",
    "source",
    "status_of",
    "subscribe",
    "teardown",
    "tracking",
]
