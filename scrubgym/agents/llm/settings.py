"""The settings of a model agent. An API key stays in its environment variable until it is sent."""

import math
import os
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args
from urllib.parse import urlsplit

from scrubgym.errors import ScrubgymError, suggest

Replies = Literal["json", "schema", "tools"]

_OWN_KEYS = {"openai.com": "OPENAI_API_KEY", "huggingface.co": "HF_TOKEN"}
_MINIMUMS = {
    "max_tokens": 1,
    "context_chars": 1000,
    "timeout": 0.01,
    "retries": 0,
    "temperature": 0,
}


@dataclass(frozen=True, kw_only=True)
class LLM:
    """A model behind an OpenAI-compatible endpoint, as an agent for `scrubgym.run`.

    `replies` is how the model gives its action: as JSON in its text (`json`), as structured output
    (`schema`), or as a tool call (`tools`). `temperature` and `max_tokens` are sent only if set.
    The oldest turns are dropped to keep the prompt within `context_chars` characters. A request
    that fails for a temporary reason is retried up to `retries` times.
    """

    model: str | None = None
    """The model's name. By default it is read from `MODEL_NAME`."""
    base_url: str | None = None
    """The endpoint's URL. By default it is read from `API_BASE_URL`."""
    key_variable: str | None = None
    """The environment variable that has the key. `HF_TOKEN` or `OPENAI_API_KEY` by default."""
    replies: Replies = "json"
    temperature: float | None = None
    max_tokens: int | None = None
    context_chars: int = 100_000
    timeout: float = 300
    """Seconds to wait for one reply."""
    retries: int = 6
    hide_breaches: bool = False
    """Whether the model is kept from seeing where a table breaks its rules, as in `make`."""

    def __post_init__(self) -> None:
        if self.replies not in get_args(Replies):
            hint = suggest(self.replies, get_args(Replies))
            raise ScrubgymError(f"A model cannot reply by {self.replies!r}. {hint}")
        for name, least in _MINIMUMS.items():
            if (value := getattr(self, name)) is not None and not least <= value < math.inf:
                raise ScrubgymError(f"{name} must be a number from {least} up, not {value}.")


def completed(llm: LLM) -> LLM:
    """Fill in the model and URL from environment variables. There is no default endpoint."""
    model = (llm.model or os.environ.get("MODEL_NAME", "")).strip()
    base_url = (llm.base_url or os.environ.get("API_BASE_URL", "")).strip()
    if not base_url:
        raise ScrubgymError("No endpoint is named. Set API_BASE_URL, or give --base-url.")
    if not model:
        raise ScrubgymError("No model is named. Set MODEL_NAME, or give --model.")
    check_url(base_url, "The endpoint's URL")
    llm = replace(llm, model=model, base_url=base_url)
    key_for(llm)
    return llm


def check_url(url: str, what: str) -> None:
    """Validate a URL. The error never quotes it, since it may contain a key."""
    try:
        parts = urlsplit(url)
        is_http = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_http = False
    if not is_http or not url.isprintable() or " " in url:
        raise ScrubgymError(f"{what} must be like http://HOST:PORT/PATH or https://HOST/PATH.")
    if "@" in parts.netloc or parts.query:
        raise ScrubgymError(f"{what} cannot have a password or a query in it.")


def key_for(llm: LLM) -> str | None:
    """Return the API key, if any.

    By default, OpenAI and Hugging Face never get each other's key.
    """
    own = [variable for domain, variable in _OWN_KEYS.items() if is_at(llm, domain)]
    variables = [llm.key_variable] if llm.key_variable else own or ["HF_TOKEN", "OPENAI_API_KEY"]
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise ScrubgymError(f"{variable} has a character in it that no key can have.")
            return key
    if llm.key_variable:
        raise ScrubgymError(
            "The variable that --key-variable names is not set. Give its name, not the key."
        )
    return None


def is_at(llm: LLM, domain: str) -> bool:
    return f".{urlsplit(llm.base_url or '').hostname}".endswith(f".{domain}")


def behaviour(llm: LLM) -> dict[str, Any]:
    """Return the settings that affect the model's replies, leaving out connection settings."""
    names = ("model", "replies", "temperature", "max_tokens", "context_chars")
    # It is left out when it is off, so that runs from before the setting existed still resume.
    hidden = {"hide_breaches": True} if llm.hide_breaches else {}
    return {name: getattr(llm, name) for name in names} | hidden
