"""Reads an endpoint's response: the model's reply, or else a fault of the endpoint.

The difference decides the score. A model's mistake costs it a step even when the provider reports
it as an error, and an endpoint's fault costs the model nothing even when it comes with a 200.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from scrubgym.core.results import Tokens

CUT_OFF = "The reply was cut off at the length limit."
REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
"""Where DeepSeek, vLLM, OpenRouter and Gemini put a model's reasoning, or a signature of it."""

_UNPARSED = "The endpoint could not parse the reply."
_UNPARSED_ERRORS = re.compile(
    "tool_use_failed|json_validate_failed|output_parse_failed"  # Groq
    "|MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL"  # Gemini
    "|Failed to parse (input at pos|tool call)|produced output that does not match"  # llama.cpp
    "|error parsing tool call"  # Ollama
)
_OVERFLOW_ERRORS = re.compile(
    r"context.(length|window).exceeded|model_length|maximum (context|prompt|model) length"
    r"|(exceeds|than) the (\S+ ){0,2}context (size|window|length)|(prompt|input) is too long"
    r"|input token count.{0,40}exceeds|reduce the length of the messages",
    re.IGNORECASE,
)
_CUT_OFF_REASONS = ("length", "repetition")
_FAULT_REASONS = ("error", "abort", "insufficient_system_resource")


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None


class ToolCall(BaseModel):
    model_config = ConfigDict(extra="allow")  # Some providers want their own fields sent back.

    id: str | None = None
    function: _Function


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    model_config = ConfigDict(extra="allow")

    content: str | list[_Part] | None = None
    tool_calls: list[ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    native_finish_reason: str | None = None
    error: Any = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """The client library validates nothing, and some endpoints send other bodies with 200."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    """The arguments of the first tool call, or else the message."""
    calls: Sequence[ToolCall] = ()
    reasoning: Mapping[str, Any] = field(default_factory=dict)
    """Those of `REASONING_FIELDS` that the message had."""
    unusable: str | None = None
    """Why the reply wastes a step whatever its text holds."""
    tokens: Tokens | None = None
    seconds: float = 0


@dataclass(frozen=True)
class Fault:
    """A response with no reply in it. `message` is the endpoint's, and may quote a key."""

    status: int
    """The HTTP status, or the one that an error inside a 200 names."""
    message: str
    code: str = ""

    @property
    def is_overflow(self) -> bool:
        """Whether the prompt was too long. A rate limit may be worded like that too."""
        said = f"{self.code} {self.message}"
        return self.status == 413 or (self.status != 429 and bool(_OVERFLOW_ERRORS.search(said)))


def read_response(status: int, text: str) -> Reply | Fault:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return Fault(status, text)
    if isinstance(body, list) and body:  # Gemini puts an error in a list.
        body = body[0]
    if not isinstance(body, dict):
        return Fault(status, text)
    if status != 200 or body.get("error"):
        return _read_error(status, body.get("error") or body)
    try:
        return _read_completion(_Completion.model_validate(body))
    except ValueError:
        return Fault(status, text)


def _read_completion(completion: _Completion) -> Reply | Fault:
    choice, usage = completion.choices[0], completion.usage or _Usage()
    reasons = " ".join(filter(None, (choice.finish_reason, choice.native_finish_reason)))
    unusable = CUT_OFF if choice.finish_reason in _CUT_OFF_REASONS else None
    if _UNPARSED_ERRORS.search(reasons):
        unusable = _UNPARSED
    elif choice.error:
        return _read_error(200, choice.error)
    elif not choice.message or choice.finish_reason in _FAULT_REASONS:
        return Fault(200, f"the finish reason is {reasons or 'missing'}")
    elif (fault := Fault(200, f"the finish reason is {reasons}")).is_overflow:
        return fault

    message, tokens = choice.message or _Message(), None
    if usage.prompt_tokens is not None and usage.completion_tokens is not None:
        tokens = Tokens(prompt=usage.prompt_tokens, completion=usage.completion_tokens)
    extra = message.model_extra or {}
    reasoning = {name: extra[name] for name in REASONING_FIELDS if extra.get(name) is not None}
    return Reply(_text_of(message), message.tool_calls or (), reasoning, unusable, tokens)


def _text_of(message: _Message) -> str:
    if message.tool_calls:
        arguments = message.tool_calls[0].function.arguments or "{}"
        return arguments if isinstance(arguments, str) else json.dumps(arguments)
    if isinstance(message.content, list):
        return "".join(part.text for part in message.content if part.type.endswith("text"))
    return message.content or ""


def _read_error(status: int, error: Any) -> Reply | Fault:
    if not isinstance(error, dict):
        error = {"message": error}
    message, code = str(error.get("message") or error), str(error.get("code") or "")
    # OpenRouter says only "Provider returned error", and keeps the provider's own words here.
    if isinstance(metadata := error.get("metadata"), dict) and metadata.get("raw"):
        message += f" ({metadata.get('provider_name') or 'provider'}: {metadata['raw']})"
    if _UNPARSED_ERRORS.search(f"{code} {message}"):
        return Reply(str(error.get("failed_generation") or ""), unusable=_UNPARSED)
    is_status = status == 200 and re.fullmatch("[45][0-9][0-9]", code)
    return Fault(int(code) if is_status else status, message, code)
