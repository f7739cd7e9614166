"""Why a request is not carried out, in the terms of both HTTP and OpenEnv's socket."""

import logging
import traceback

from scrubgym.errors import ScrubgymError

_log = logging.getLogger(__name__)


class Refusal(ScrubgymError):
    status, code = 422, "VALIDATION_ERROR"
    step_count: int | None = None
    """Where the session's episode stands, if there is one."""

    @classmethod
    def of(cls, error: Exception) -> "Refusal":
        """A fault of our own is logged without its message, which could quote an answer."""
        if isinstance(error, Refusal):
            return error
        if isinstance(error, ScrubgymError):
            return Refusal(str(error))
        frames = "".join(traceback.format_tb(error.__traceback__))
        _log.error("A request failed with %s at:\n%s", type(error).__name__, frames)
        return Broken("The server failed at this request. Its log says where.")

    def as_data(self) -> dict[str, str | int | None]:
        return {"message": str(self), "code": self.code, "step_count": self.step_count}


class NotJson(Refusal):
    status, code = 400, "INVALID_JSON"


class TooLarge(Refusal):
    status = 413


class UnknownType(Refusal):
    code = "UNKNOWN_TYPE"


class Forbidden(Refusal):
    status = 403


class NoSession(Refusal):
    status, code = 404, "SESSION_ERROR"


class NotNow(Refusal):
    """The request is sound, but the episode is not at a point where it applies."""

    status, code = 409, "EXECUTION_ERROR"


class Full(Refusal):
    status, code = 503, "CAPACITY_REACHED"


class Broken(Refusal):
    status, code = 500, "EXECUTION_ERROR"
