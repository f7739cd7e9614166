"""Request errors, each with an HTTP status and an OpenEnv WebSocket error code."""

import logging
import traceback

from scrubgym.errors import ScrubgymError
from scrubgym.sandbox.code import SandboxError

_log = logging.getLogger(__name__)


class RequestError(ScrubgymError):
    status, code = 422, "VALIDATION_ERROR"
    step_count: int | None = None
    """The step count of the session's episode, if there is one."""

    @classmethod
    def of(cls, error: Exception) -> "RequestError":
        """Convert any exception.

        An internal one is logged without its message, which could quote an answer.
        """
        if isinstance(error, RequestError):
            return error
        if isinstance(error, SandboxError):
            return InternalError(str(error))
        if isinstance(error, ScrubgymError):
            return RequestError(str(error))
        frames = "".join(traceback.format_tb(error.__traceback__))
        _log.error("A request failed with %s at:\n%s", type(error).__name__, frames)
        return InternalError("The server failed at this request. Its log says where.")

    def as_data(self) -> dict[str, str | int | None]:
        return {"message": str(self), "code": self.code, "step_count": self.step_count}


class NotJson(RequestError):
    status, code = 400, "INVALID_JSON"


class TooLarge(RequestError):
    status = 413


class UnknownType(RequestError):
    code = "UNKNOWN_TYPE"


class Forbidden(RequestError):
    status = 403


class NoSession(RequestError):
    status, code = 404, "SESSION_ERROR"


class WrongState(RequestError):
    """The request is valid, but not in the episode's current state."""

    status, code = 409, "EXECUTION_ERROR"


class AtCapacity(RequestError):
    status, code = 503, "CAPACITY_REACHED"


class InternalError(RequestError):
    status, code = 500, "EXECUTION_ERROR"
