"""What a call can raise. A step that the machine rejects is a result, and not one of these."""


class PolyError(Exception):
    """Any failure of a call."""

    @property
    def in_doubt(self) -> bool:
        """Whether the call may have been committed. If so, repeat it only with its `action_id` or key."""
        return True


class UnreachableError(PolyError):
    """No connection was made, so nothing was sent."""

    @property
    def in_doubt(self) -> bool:
        return False


class NoAnswerError(PolyError):
    """The connection broke or timed out before the whole reply had come."""


class UnexpectedReplyError(PolyError):
    """The reply is not one that `poly run` gives: a redirect, say, or a proxy's error page."""


class ServerError(PolyError):
    """The server's own refusal. Each known `code` has a subclass, and one from a later server is of this class."""

    def __init__(self, status: int, code: str, message: str, retry_after_seconds: int | None = None) -> None:
        # All of them, so that the error can be pickled on its way out of a worker process.
        super().__init__(status, code, message, retry_after_seconds)
        self.status = status
        self.code = code
        self.message = message
        self.retry_after_seconds = retry_after_seconds

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"

    @property
    def in_doubt(self) -> bool:
        return self.status >= 500 and self.code not in ("busy", "closed")


class BadRequestError(ServerError):
    """The request is malformed, ill-typed or too deep."""


class UnauthenticatedError(ServerError):
    """The token is missing, expired or not trusted."""


class ForbiddenError(ServerError):
    """This caller may not do that."""


class NotFoundError(ServerError):
    """There is no such instance, machine, action or route."""


class MethodNotAllowedError(ServerError):
    """The route takes another method."""


class RequestTimeoutError(ServerError):
    """The request took too long to arrive."""


class ConflictError(ServerError):
    """The `action_id` was used with another action, data or caller."""


class TooLargeError(ServerError):
    """The body is over the server's limit."""


class HeadersTooLargeError(ServerError):
    """The URL and headers are over the server's limit."""


class InternalError(ServerError):
    """The server failed, and its log says why."""


class BusyError(ServerError):
    """The server is full. Try again."""


class UnavailableError(ServerError):
    """The server cannot reach its store."""


class ClosedError(ServerError):
    """The server is stopping. Try again."""


ERRORS_BY_CODE: dict[str, type[ServerError]] = {
    "bad-request": BadRequestError,
    "unauthenticated": UnauthenticatedError,
    "forbidden": ForbiddenError,
    "not-found": NotFoundError,
    "method-not-allowed": MethodNotAllowedError,
    "timeout": RequestTimeoutError,
    "conflict": ConflictError,
    "too-large": TooLargeError,
    "headers-too-large": HeadersTooLargeError,
    "internal": InternalError,
    "busy": BusyError,
    "unavailable": UnavailableError,
    "closed": ClosedError,
}
