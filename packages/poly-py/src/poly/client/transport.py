"""One request on a connection of its own.

`http.client` follows no redirect and reads no proxy setting, so a token goes only where the URL says. A connection is
not kept, because one that went stale would leave a step in doubt.
"""

import re
import ssl
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPMessage, HTTPSConnection
from urllib.parse import quote, urlencode, urlsplit

from .errors import NoAnswerError, UnreachableError


@dataclass(frozen=True)
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes


def _segment(text: str) -> str:
    # `quote` leaves dots alone, and `..` would be a step up the path.
    return text.replace(".", "%2E") if text in (".", "..") else quote(text, safe="")


def target(*segments: str, **query: str | int | None) -> str:
    """A path and query in which each given text is only text."""
    given = urlencode({name: value for name, value in query.items() if value is not None}, quote_via=quote)
    return "".join(f"/{_segment(each)}" for each in segments) + (f"?{given}" if given else "")


def bearer(token: str) -> str:
    # The line end of a token that was read from a file or a command is no part of it.
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise ValueError("A token is one word of printable ASCII. Pass what `poly token` prints, without `Bearer`.")
    return f"Bearer {token.strip()}"


class Transport:
    def __init__(self, url: str, timeout_seconds: float, ssl_context: ssl.SSLContext | None) -> None:
        parts = urlsplit(url.strip())
        # No message holds the URL, which may hold a password.
        if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[\0- \x7f]", parts.netloc):
            raise ValueError("The URL needs http:// or https:// and a host, as in http://127.0.0.1:7659.")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("The URL takes no user, password, query or fragment. Pass a token as `token`.")
        if not 0 < timeout_seconds < float("inf"):
            raise ValueError("`timeout_seconds` must be a number above 0.")
        is_secure = parts.scheme == "https"
        self._host = parts.hostname
        self._port = (443 if is_secure else 80) if parts.port is None else parts.port
        self._prefix = quote(parts.path.rstrip("/"), safe="/%:@!$&'()*+,;=")
        self._timeout_seconds = timeout_seconds
        self._ssl_context = (ssl_context or ssl.create_default_context()) if is_secure else None
        self.url = f"{parts.scheme}://{parts.netloc}{self._prefix}"

    def _connection(self) -> HTTPConnection:
        if self._ssl_context:
            return HTTPSConnection(self._host, self._port, timeout=self._timeout_seconds, context=self._ssl_context)
        return HTTPConnection(self._host, self._port, timeout=self._timeout_seconds)

    def exchange(self, method: str, path: str, headers: Mapping[str, str], body: bytes | None = None) -> Reply:
        with closing(self._connection()) as connection:
            try:
                connection.connect()
            except OSError as error:
                raise UnreachableError(f"Cannot reach {self.url}: {error}. Is `poly run` serving there?") from error
            try:
                # A server that refuses a request part way through has still said why.
                with suppress(BrokenPipeError, ConnectionResetError):
                    connection.request(method, self._prefix + path, body, {**headers, "Connection": "close"})
                with connection.getresponse() as response:
                    return Reply(response.status, response.headers, response.read())
            except (OSError, HTTPException) as error:
                raise NoAnswerError(
                    f"No whole reply came from {self.url}: {error!r}. "
                    "The call may have been committed, so repeat it only with its action_id or key."
                ) from error
