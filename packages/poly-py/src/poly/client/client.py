"""The routes of `poly run`, one method each."""

import json
import ssl
from collections.abc import Callable, Iterator, Mapping

from .decode import R, error_in, object_in, result_from, success_in
from .results import (
    Authority,
    Caller,
    Created,
    Deployed,
    Event,
    EventPage,
    Explanation,
    Filed,
    Health,
    Inbox,
    Instance,
    InstancePage,
    InstanceSummary,
    JsonObject,
    KeyedStep,
    Step,
    Stored,
)
from .transport import Transport, bearer, target


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"JSON has no {type(value).__name__}. Pass a str, int, float, bool, None, list or dict.")


def _bytes(body: bytes | str) -> bytes:
    return body.encode() if isinstance(body, str) else memoryview(body).tobytes()


class Client:
    """Calls one server. It holds no connection, threads may share it, and it never sends a request twice.

    `token` may be a function, which is asked before each call, since a token lasts an hour at most.
    `timeout_seconds` bounds each wait for the network.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:7659",
        token: str | Callable[[], str] | None = None,
        *,
        timeout_seconds: float = 30,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        self._transport = Transport(url, timeout_seconds, ssl_context)
        self._token = token

    def __repr__(self) -> str:
        return f"Client({self._transport.url!r})"

    def create(self, machine: str, *, key: str | None = None, state: Mapping[str, object] | None = None) -> Created:
        """Creates an instance. With a key, gets the one that has it, if any does."""
        return self._post(Created, target("v1", "instances"), machine=machine, key=key, state=state)

    def deploy(self, configuration: str, *, key: str | None = None) -> Deployed:
        """Creates all the instances of a configuration; with a key, only once."""
        return self._post(Deployed, target("v1", "deployments"), configuration=configuration, key=key)

    def dispatch(
        self, id: str, action: str, data: Mapping[str, object] | None = None, *, action_id: str | None = None
    ) -> Step:
        """Takes one step, which the machine may reject. With `action_id` it is safe to send again."""
        return self._post(Step, target("v1", "instances", id, "actions", action), data=data, actionId=action_id)

    def dispatch_by_key(
        self,
        machine: str,
        key: str,
        action: str,
        data: Mapping[str, object] | None = None,
        *,
        create: bool = False,
        action_id: str | None = None,
    ) -> KeyedStep:
        """Takes one step on the instance that has this key. With `create`, there need not be one yet."""
        path = target("v1", "machines", machine, "actions", action)
        return self._post(KeyedStep, path, key=key, create=create, data=data, actionId=action_id)

    def get(self, id: str) -> Instance:
        """Reads an instance, with its open effects and timers."""
        return self._call(Instance, "GET", target("v1", "instances", id))

    def instance_page(
        self, *, machine: str | None = None, after: str | None = None, limit: int | None = None
    ) -> InstancePage:
        """One page of instances. `after` is the `next` of the page before."""
        return self._call(InstancePage, "GET", target("v1", "instances", machine=machine, after=after, limit=limit))

    def instances(self, *, machine: str | None = None, page_size: int | None = None) -> Iterator[InstanceSummary]:
        """Every instance in order of id, fetched a page at a time."""
        after = None
        while True:
            page = self.instance_page(machine=machine, after=after, limit=page_size)
            yield from page.instances
            if (after := page.next) is None:
                return

    def event_page(self, id: str, *, after: int | None = None, limit: int | None = None) -> EventPage:
        """One page of an instance's ledger events. `after` is a position."""
        return self._call(EventPage, "GET", target("v1", "instances", id, "events", after=after, limit=limit))

    def events(self, id: str, *, after: int | None = None, page_size: int | None = None) -> Iterator[Event]:
        """An instance's ledger events so far, oldest first, fetched a page at a time."""
        while True:
            page = self.event_page(id, after=after, limit=page_size)
            yield from page.events
            if (after := page.next) is None:
                return

    def put(
        self, body: bytes | str, *, source: str | None = None, audience: str | None = None, owner: str | None = None
    ) -> str:
        """Stores a body, text as UTF-8, and gives the id to pass as a `Content`."""
        path = target("v1", "bodies", source=source, audience=audience, owner=owner)
        return self._call(Stored, "POST", path, _bytes(body), "application/octet-stream").id

    def file(self, record: Mapping[str, object] | str | bytes) -> Filed:
        """Files a record that was signed elsewhere: what `--out` wrote, parsed or not."""
        path = target("v1", "records")
        if isinstance(record, Mapping):
            return self._post(Filed, path, **record)
        return self._call(Filed, "POST", path, _bytes(record), "application/json")

    def inbox(self) -> Inbox:
        """The effects that wait for a person. Any other caller sees only those that it caused."""
        return self._call(Inbox, "GET", target("v1", "inbox"))

    def why(self, intent: str) -> Explanation:
        """An intent's story from the ledger, by its whole id."""
        return self._call(Explanation, "GET", target("v1", "intents", intent, "why"))

    def authority(self) -> Authority:
        """The grants and mandates. An agent sees only the mandates that it holds or passed on."""
        return self._call(Authority, "GET", target("v1", "authority"))

    def caller(self) -> Caller:
        """Says whose token this is."""
        return self._call(Caller, "GET", target("v1", "caller"))

    def health(self) -> Health:
        """Says how the server is. A store that is `down` is a result, and not an error."""
        reply = self._transport.exchange("GET", "/health", {})
        parsed = object_in(reply) or {}
        return result_from(Health, parsed if reply.status == 503 and "status" in parsed else success_in(reply))

    def openapi(self) -> JsonObject:
        """The OpenAPI description, with each action's schema."""
        return success_in(self._transport.exchange("GET", "/openapi.json", {}))

    def metrics(self) -> str:
        """The metrics, as Prometheus text."""
        reply = self._transport.exchange("GET", "/metrics", {})
        if reply.status != 200:
            raise error_in(reply)
        return reply.body.decode(errors="replace")

    def _post(self, kind: type[R], path: str, /, **fields: object) -> R:
        given = {name: value for name, value in fields.items() if value is not None}
        body = json.dumps(given, allow_nan=False, separators=(",", ":"), default=_plain)
        return self._call(kind, "POST", path, body.encode(), "application/json")

    def _call(self, kind: type[R], method: str, path: str, body: bytes | None = None, content_type: str = "") -> R:
        token = self._token() if callable(self._token) else self._token
        headers = {"Content-Type": content_type} if content_type else {}
        if token is not None:
            headers["Authorization"] = bearer(token)
        return result_from(kind, success_in(self._transport.exchange(method, path, headers, body)))
