"""Requesting one reply from an endpoint, with retries. If none comes, an exception is raised."""

import json
import random
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import openai
from pydantic import BaseModel, ConfigDict, Field

from scrubgym.agents.llm.settings import LLM, is_at, key_for
from scrubgym.agents.prompting import action_schema, tool_for
from scrubgym.core.actions import Action
from scrubgym.core.agent import Refused, Unreachable
from scrubgym.core.results import Tokens

Message = dict[str, Any]

_FIRST_PAUSE, _MAX_PAUSE, _MAX_RETRY_AFTER = 1, 60, 600
_MAX_DETAIL_LENGTH = 300
_MIN_REAL_KEY_LENGTH = 16
"""A shorter key is a local server's placeholder, such as `EMPTY`, and is not redacted from
replies.
"""
_FATAL_STATUSES = {
    401: "Check the key: HF_TOKEN, OPENAI_API_KEY, or the variable that --key-variable names.",
    402: "The account has no credit left.",
    404: "Check the model's name, and that the URL ends as the provider says, often in /v1.",
}


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None


class ToolCall(BaseModel):
    model_config = ConfigDict(extra="allow")  # Some providers want their own fields sent back.

    id: str | None = None
    function: _Function


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    tool_calls: list[ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """Validates a response.

    The client library does not, and some endpoints send other bodies with 200.
    """

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    """The arguments of the first tool call, or else the message."""
    calls: Sequence[ToolCall]
    cut_off: bool
    tokens: Tokens | None
    seconds: float


@dataclass(frozen=True)
class _Failure:
    """A failed request. It is not an exception, so no traceback chains to one that quotes a key."""

    reason: str
    retryable: bool = True
    fatal: bool = False
    retry_after: float = 0


class Endpoint:
    """A client for one chat completions endpoint. It is safe to share between threads."""

    def __init__(self, llm: LLM) -> None:
        self.llm, self._key = llm, key_for(llm)
        self._host = urlsplit(llm.base_url or "").netloc
        # The library's own retries cannot be interrupted, and do not cover a 200 with no reply.
        self._client = openai.OpenAI(
            base_url=llm.base_url, api_key=self._key or "none", timeout=llm.timeout, max_retries=0
        )

    def ask(self, messages: Sequence[Message], action_type: type[Action], stop: Event) -> Reply:
        """Return the model's reply.

        Raises Refused if no request can succeed, and Unreachable once the retries run out.
        """
        request = {"model": self.llm.model, "messages": messages, **self._options(action_type)}
        tries = 0
        while not stop.is_set():
            tries += 1
            if isinstance(outcome := self._try(request), Reply):
                return outcome
            reason = f"{self._host} {outcome.reason}"
            if outcome.fatal:
                raise Refused(reason)
            if outcome.retry_after > _MAX_RETRY_AFTER:
                raise Unreachable(f"{reason} It asks for a wait of {outcome.retry_after:.0f} s.")
            if not outcome.retryable or tries > self.llm.retries:
                raise Unreachable(reason + f" Tried {tries} times." * (tries > 1))
            pause = min(_FIRST_PAUSE * 2 ** (tries - 1), _MAX_PAUSE) * random.uniform(0.5, 1)
            stop.wait(max(pause, outcome.retry_after))
        raise Unreachable("The run was stopped.")

    def _options(self, action_type: type[Action]) -> dict[str, Any]:
        llm = self.llm
        # OpenAI's newer models refuse `max_tokens`, but many other servers know only that name.
        limit_key = "max_completion_tokens" if is_at(llm, "openai.com") else "max_tokens"
        options: dict[str, Any] = {"temperature": llm.temperature, limit_key: llm.max_tokens}
        if llm.replies == "tools":
            options["tools"] = [tool_for(action_type)]
        elif llm.replies == "schema":
            shape = {"name": "action", "schema": action_schema(action_type)}
            options["response_format"] = {"type": "json_schema", "json_schema": shape}
        return {name: value for name, value in options.items() if value is not None}

    def _try(self, request: dict[str, Any]) -> Reply | _Failure:
        started = time.monotonic()
        try:
            body = self._client.chat.completions.with_raw_response.create(**request).text
        except openai.APITimeoutError:
            return _Failure(f"timed out after {self.llm.timeout:g} s.")
        except openai.APIConnectionError as error:
            return _Failure(f"could not be reached: {self._detail(str(error.__cause__ or error))}")
        except openai.APIStatusError as error:
            return self._failure(error)
        if self._key and len(self._key) >= _MIN_REAL_KEY_LENGTH:
            body = body.replace(self._key, "[key]")
        try:
            completion = _Completion.model_validate(json.loads(body))
        except (ValueError, RecursionError):
            completion = None
        if completion is None or completion.choices[0].finish_reason == "error":
            return _Failure(f"answered with no reply: {self._detail(body)}")
        return _reply(completion, time.monotonic() - started)

    def _failure(self, error: openai.APIStatusError) -> _Failure:
        status, body = error.status_code, error.body
        said = body.get("message", body) if isinstance(body, dict) else body
        # The body of a 401 often quotes part of the key, which could not be found and redacted.
        detail = "." if status == 401 else f": {self._detail(str(said or ''))}"
        reason = f"answered {status}{detail}"
        if advice := _FATAL_STATUSES.get(402 if error.code == "insufficient_quota" else status):
            return _Failure(f"{reason} {advice}", fatal=True)
        retryable = status in (408, 409, 429) or status >= 500
        wait = _seconds(error.response.headers.get("retry-after", ""))
        return _Failure(reason, retryable, retry_after=wait)

    def _detail(self, text: str) -> str:
        """Redact and shorten an endpoint's message, and make it safe to print in a terminal."""
        text = text.replace(self._key, "[key]") if self._key else text
        words = "".join(c if c.isprintable() else " " for c in text[:_MAX_DETAIL_LENGTH]).split()
        return f"{' '.join(words).rstrip('.') or '(nothing)'}."


def _reply(completion: _Completion, seconds: float) -> Reply:
    choice, usage = completion.choices[0], completion.usage or _Usage()
    calls, content = choice.message.tool_calls or [], choice.message.content or ""
    if calls:
        arguments = calls[0].function.arguments or "{}"
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    else:
        text = content if isinstance(content, str) else "".join(part.text for part in content)
    tokens = None
    if usage.prompt_tokens is not None and usage.completion_tokens is not None:
        tokens = Tokens(prompt=usage.prompt_tokens, completion=usage.completion_tokens)
    return Reply(text, calls, choice.finish_reason == "length", tokens, seconds)


def _seconds(retry_after: str) -> float:
    """Parse a Retry-After header, which is a number of seconds or a date."""
    with suppress(ValueError):
        return max(0, float(retry_after))
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
