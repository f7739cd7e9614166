"""Requesting one reply from an endpoint, with retries. If none comes, an exception is raised."""

import logging
import random
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import openai

from scrubgym.agents.llm.history import Message
from scrubgym.agents.llm.responses import REASONING_FIELDS, Fault, Reply, read_response
from scrubgym.agents.llm.settings import LLM, is_at, key_for
from scrubgym.agents.prompting import action_schema, strict_schema, tool_for
from scrubgym.core.actions import Action
from scrubgym.core.agent import Refused, Unreachable

_FIRST_PAUSE, _MAX_PAUSE, _MAX_RETRY_AFTER = 1, 60, 600
_MAX_DETAIL_LENGTH = 600
_MIN_REAL_KEY_LENGTH = 16
"""A shorter key is a local server's placeholder, such as `EMPTY`, and is not redacted from
replies.
"""
_FATAL_STATUSES = {
    401: "Check the key: HF_TOKEN, OPENAI_API_KEY, or the variable that --key-variable names.",
    402: "The account has no credit left.",
    404: "Check the model's name, and that the URL ends as the provider says, often in /v1.",
}
_OPTIONAL_FIELDS = ("max_tokens", "strict", *REASONING_FIELDS)
"""Parts of a request that some endpoints need and others refuse."""
_NOT_TAKEN = re.compile(
    "unsupported|not (supported|permitted|allowed)|unknown|unrecognized", re.IGNORECASE
)

_log = logging.getLogger(__name__)


class ContextOverflow(Unreachable):
    """The prompt is longer than the model's context. A shorter one may succeed."""


@dataclass(frozen=True)
class _Failure:
    """A failed request. It is not an exception, so no traceback chains to one that quotes a key."""

    reason: str
    retryable: bool = True
    fatal: bool = False
    retry_after: float = 0
    overflow: bool = False
    refused_fields: frozenset[str] = frozenset()


class Endpoint:
    """A client for one chat completions endpoint. It is safe to share between threads."""

    def __init__(self, llm: LLM) -> None:
        self.llm, self._key = llm, key_for(llm)
        self._host = urlsplit(llm.base_url or "").netloc
        self._refused_fields: frozenset[str] = frozenset()
        # The library's own retries cannot be interrupted, and do not cover a 200 with no reply.
        self._client = openai.OpenAI(
            base_url=llm.base_url, api_key=self._key or "none", timeout=llm.timeout, max_retries=0
        )

    def ask(self, messages: Sequence[Message], action_type: type[Action], stop: Event) -> Reply:
        """Return the model's reply.

        Raises Refused if no request can succeed, ContextOverflow if the prompt is too long, and
        Unreachable once the retries run out.
        """
        tries = 0
        while not stop.is_set():
            without = self._refused_fields
            outcome = self._try(self._request(messages, action_type, without))
            if isinstance(outcome, Reply):
                return outcome
            reason = f"{self._host} {outcome.reason}"
            if outcome.overflow:
                raise ContextOverflow(reason)
            if outcome.refused_fields - without:
                self._stop_sending(outcome.refused_fields)
                continue
            tries += 1
            if outcome.fatal:
                raise Refused(reason)
            if outcome.retry_after > _MAX_RETRY_AFTER:
                raise Unreachable(f"{reason} It asks for a wait of {outcome.retry_after:.0f} s.")
            if not outcome.retryable or tries > self.llm.retries:
                raise Unreachable(reason + f" Tried {tries} times." * (tries > 1))
            pause = min(_FIRST_PAUSE * 2 ** (tries - 1), _MAX_PAUSE) * random.uniform(0.5, 1)
            stop.wait(max(pause, outcome.retry_after))
        raise Unreachable("The run was stopped.")

    def _stop_sending(self, fields: frozenset[str]) -> None:
        new, self._refused_fields = fields - self._refused_fields, fields | self._refused_fields
        for name in sorted(new - {"max_tokens"}):  # That one is only renamed.
            _log.warning("%s refuses `%s`, so it is no longer sent.", self._host, name)

    def _request(
        self, messages: Sequence[Message], action_type: type[Action], without: frozenset[str]
    ) -> dict[str, Any]:
        llm, is_openai = self.llm, is_at(self.llm, "openai.com")
        # OpenAI's newer models refuse `max_tokens`, but many other servers know only that name.
        limit = "max_completion_tokens" if is_openai or "max_tokens" in without else "max_tokens"
        request: dict[str, Any] = {
            "model": llm.model,
            "messages": [{k: v for k, v in each.items() if k not in without} for each in messages],
            "temperature": llm.temperature,
            limit: llm.max_tokens,
        }
        schema = action_schema(action_type)
        strict = None if "strict" in without else strict_schema(schema)
        if llm.replies == "tools":
            request["tools"] = [tool := tool_for(action_type)]
            # Others only check a call afterwards, and would fail one that omits an optional field.
            if strict and is_openai:
                tool["function"] |= {"parameters": strict, "strict": True}
        elif llm.replies == "schema":
            shape = {"schema": strict, "strict": True} if strict else {"schema": schema}
            json_schema = {"name": "action", **shape}
            request["response_format"] = {"type": "json_schema", "json_schema": json_schema}
        return {name: value for name, value in request.items() if value is not None}

    def _try(self, request: dict[str, Any]) -> Reply | _Failure:
        started = time.monotonic()
        try:
            response = self._client.chat.completions.with_raw_response.create(
                **request
            ).http_response
        except openai.APITimeoutError:
            return _Failure(f"timed out after {self.llm.timeout:g} s.")
        except openai.APIConnectionError as error:
            return _Failure(f"could not be reached: {self._detail(str(error.__cause__ or error))}")
        except openai.APIStatusError as error:
            response = error.response
        body = response.text
        if self._key and len(self._key) >= _MIN_REAL_KEY_LENGTH:
            body = body.replace(self._key, "[key]")
        outcome = read_response(200 if response.is_success else response.status_code, body)
        if isinstance(outcome, Reply):
            return replace(outcome, seconds=time.monotonic() - started)
        return self._failure(outcome, _seconds(response.headers.get("retry-after", "")))

    def _failure(self, fault: Fault, retry_after: float) -> _Failure:
        status = fault.status
        # The body of a 401 often quotes part of the key, which could not be found and redacted.
        detail = "." if status == 401 else f": {self._detail(fault.message)}"
        reason = f"answered {'with no reply' if status == 200 else status}{detail}"
        if advice := _FATAL_STATUSES.get(402 if fault.code == "insufficient_quota" else status):
            return _Failure(f"{reason} {advice}", fatal=True)
        refused: frozenset[str] = frozenset()
        if status in (400, 422) and _NOT_TAKEN.search(fault.message):
            refused = frozenset(re.findall(r"\w+", fault.message)).intersection(_OPTIONAL_FIELDS)
        retryable = status in (200, 408, 409, 429) or status >= 500
        return _Failure(reason, retryable, False, retry_after, fault.is_overflow, refused)

    def _detail(self, text: str) -> str:
        """Redact and shorten an endpoint's message, and make it safe to print in a terminal."""
        text = text.replace(self._key, "[key]") if self._key else text
        words = "".join(c if c.isprintable() else " " for c in text[:_MAX_DETAIL_LENGTH]).split()
        return f"{' '.join(words).rstrip('.') or '(nothing)'}."


def _seconds(retry_after: str) -> float:
    """Parse a Retry-After header, which is a number of seconds or a date."""
    with suppress(ValueError):
        return max(0, float(retry_after))
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
