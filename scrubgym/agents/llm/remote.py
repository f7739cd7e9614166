"""An environment on a server, through the flat routes of `scrubgym serve`."""

import json
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from pydantic import BaseModel, TypeAdapter, ValidationError

from scrubgym.agents.llm.conversation import Seen
from scrubgym.agents.llm.settings import check_url
from scrubgym.core.agent import Unreachable
from scrubgym.core.environment import ActionSet

T = TypeVar("T")

_TIMEOUT_SECONDS = 120
_MAX_DETAIL_LENGTH = 300


class _Metadata(BaseModel):
    env: str
    actions: ActionSet = "default"


class _Named(BaseModel):
    name: str


class _Tasks(BaseModel):
    tasks: list[_Named]


class _Session(BaseModel):
    session_id: str


@dataclass
class Remote:
    """A client that runs one episode at a time.

    Each step names its session, so others can share the server.
    """

    url: str
    token: str | None = field(default=None, repr=False)
    _session: str | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        check_url(self.url, "The environment's URL")

    def env(self) -> str:
        return self._read(_Metadata, self._call("metadata")).env

    def actions(self) -> ActionSet:
        return self._read(_Metadata, self._call("metadata")).actions

    def tasks(self) -> list[str]:
        return list(dict.fromkeys(t.name for t in self._read(_Tasks, self._call("tasks")).tasks))

    def reset(self, task: str, seed: int) -> Seen:
        reply = self._call("reset", {"task_id": task, "seed": seed})
        self._session = self._read(_Session, reply).session_id
        return self._read(Seen, reply)

    def step(self, action: dict[str, Any]) -> Seen:
        return self._read(Seen, self._call("step", action | {"session_id": self._session}))

    def _call(self, route: str, body: dict[str, Any] | None = None) -> Any:
        """Send one request.

        It is never retried, since a step whose response was lost may have run.
        """
        url, data = f"{self.url.rstrip('/')}/{route}", json.dumps(body).encode() if body else None
        request = Request(url, data, {"Content-Type": "application/json"})
        if self.token:
            request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
                return json.load(response)
        except HTTPError as error:
            detail = error.read(_MAX_DETAIL_LENGTH).decode(errors="replace")
            raise Unreachable(f"{url} answered {error.code}: {detail!r}") from None
        except (OSError, HTTPException) as error:
            raise Unreachable(f"{url} could not be reached: {error}") from None
        except ValueError:
            return None

    def _read(self, shape: type[T], reply: Any) -> T:
        try:
            return TypeAdapter(shape).validate_python(reply)
        except ValidationError:
            raise Unreachable(f"{self.url} does not answer as `scrubgym serve` does.") from None
