"""Parsing JSON requests and serializing JSON responses."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from pydantic_core import from_json, to_json

from scrubgym.core.environment import Observation
from scrubgym.server.errors import AtCapacity, NotJson, RequestError, TooLarge

MAX_BYTES = 4 << 20
MAX_DEPTH = 200
"""The nesting depth at which the JSON parser itself gives up."""
_RETRY_AFTER = 5
_TOO_LARGE = f"The request is larger than the limit of {MAX_BYTES >> 20} MB."

Json = dict[str, Any]


def parsed(data: str | bytes) -> Json:
    if len(data) > MAX_BYTES:
        raise TooLarge(_TOO_LARGE)
    try:
        value = from_json(data, allow_inf_nan=False)
    except ValueError as error:
        if str(error).startswith("recursion limit"):
            raise TooLarge(
                f"The request is nested deeper than the limit of {MAX_DEPTH} levels."
            ) from None
        raise NotJson(f"The request is not JSON: {error}.") from None
    return an_object(value, "The request")


def an_object(value: object, what: str) -> Json:
    """Check that a value is a JSON object. Null counts as an empty object."""
    if value is not None and not isinstance(value, dict):
        raise RequestError(f"{what} must be a JSON object.")
    return value or {}


async def body_of(request: Request) -> Json:
    """Parse the body as JSON whatever its Content-Type, since `curl -d` labels everything a
    form.
    """
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        raise TooLarge(_TOO_LARGE)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            raise TooLarge(_TOO_LARGE)
    return parsed(bytes(body).removeprefix(b"\xef\xbb\xbf").strip() or b"{}")


def fields_of(observation: Observation) -> bytes:
    """Serialize an observation with `text` added and no outer braces, so the bytes can be
    reused.
    """
    return b'%b,"text":%b' % (to_json(observation)[1:-1], to_json(observation.text()))


def response(content: object, status: int = 200, headers: Mapping[str, str] = {}) -> Response:
    body = content if isinstance(content, bytes) else to_json(content)
    return Response(body, status, headers, media_type="application/json")


def refused(refusal: RequestError) -> Response:
    headers = {"Retry-After": str(_RETRY_AFTER)} if isinstance(refusal, AtCapacity) else {}
    return response({"detail": str(refusal), **refusal.as_data()}, refusal.status, headers)


def takes(schema: Json, example: Json) -> Json:
    """The OpenAPI entry of a route that reads its own body."""
    return {
        "requestBody": {"content": {"application/json": {"schema": schema, "example": example}}}
    }
