"""Members that documents have and table rows lack: defaults, tags, and text that needs escapes."""

from collections.abc import Callable, Mapping, Sequence

from scrubgym.core.streams import Stream
from scrubgym.documents.values import JsonValue
from scrubgym.envs.json_repair.generate.parts import Subdocument, array_of, constant, typed

Extra = Callable[[Stream], Subdocument]

_THINGS = ("export", "invoice", "backup", "roster", "archive", "report", "batch", "form", "upload")
_NAMES = ("north", "final", "on hold", "draft 2", "as is", "legacy", "do not merge", "Q3")
_STATES = ("is late", "was approved", "needs a second look", "is locked", "failed twice")
_STEPS = ("call back at 09:40", "check the totals", "don't resend it", "retry, then escalate")
_FORMULAS = (r"\frac{a \times %d}{2}", r"\sqrt{x^%d + 1}", r"\beta_%d \cdot \theta")
_TAGS = ("urgent", "internal", "reviewed", "beta", "imported", "recurring", "eu", "follow-up")


def _remark(rng: Stream) -> Subdocument:
    thing, name, state, step = map(rng.choice, (_THINGS, _NAMES, _STATES, _STEPS))
    quoting = (f'The "{name}" {thing} {state}, {step}', f'Marked "{name}" by the owner; {step}.')
    return typed(rng.choice((*quoting, f"The {thing} {state}, so {step}.")), "string")


def _message(rng: Stream) -> Subdocument:
    thing, state, step = map(rng.choice, (_THINGS, _STATES, _STEPS))
    lines = (f"The {thing} {state}.", f"Next: {step}.")
    return typed("\n".join(rng.choice((lines, ("Hello,", *lines, "Thanks")))), "string")


def _folder(rng: Stream) -> Subdocument:
    root = rng.choice(("C:\\Users", "D:\\data", "\\\\files\\shared"))
    return typed("\\".join([root, *rng.sample(_THINGS, 2)]), "string")


def _formula(rng: Stream) -> Subdocument:
    return typed(rng.choice(_FORMULAS) % rng.randint(2, 9), "string", description="LaTeX.")


def _tags(rng: Stream) -> Subdocument:
    return array_of([typed(tag, "string") for tag in rng.sample(_TAGS, rng.choice((1, 1, 2, 3)))])


def _digits(rng: Stream) -> Subdocument:
    return typed(str(rng.randrange(10**5, 10**9)), "string", pattern="^[0-9]+$")


def _address(rng: Stream) -> Subdocument:
    address = f"https://api.example.com/v{rng.randint(1, 4)}/{rng.choice(_THINGS)}s"
    return typed(address, "string", format="uri")


def _version(rng: Stream) -> Subdocument:
    return constant(f"{rng.randint(1, 4)}.{rng.randint(1, 9)}")


def _count(low: int, high: int) -> Extra:
    return lambda rng: typed(rng.randint(low, high), "integer", minimum=0)


def _setting(type_: str, values: Sequence[JsonValue]) -> Extra:
    """Return a generator of settings that have a default, and usually hold that value."""

    def draw(rng: Stream) -> Subdocument:
        default = rng.choice(values)
        listed = {"enum": list(values)} if type_ == "string" else {}
        return typed(rng.choice((default, rng.choice(values))), type_, **listed, default=default)

    return draw


_FLAG = _setting("boolean", (True, False))

RECORD: Mapping[str, Extra] = {
    "schema version": _version,
    "review state": _setting("string", ("draft", "in review", "approved")),
    "archived": _FLAG,
    "batch number": _digits,
    "tags": _tags,
    "note": _remark,
    "cover letter": _message,
    "source folder": _folder,
}
TOOL_CALL: Mapping[str, Extra] = {
    "dry run": _FLAG,
    "on conflict": _setting("string", ("skip", "replace", "fail")),
    "timeout ms": _count(1000, 90_000),
    "labels": _tags,
    "reason": _remark,
    "message": _message,
    "log folder": _folder,
    "score formula": _formula,
}
API_REPLY: Mapping[str, Extra] = {
    "api version": _version,
    "page size": _setting("integer", (20, 50, 100)),
    "total count": _count(20, 250_000),
    "has more": _FLAG,
    "next cursor": _digits,
    "self link": _address,
    "warning": _remark,
    "notice": _message,
}
CONFIG: Mapping[str, Extra] = {
    "log level": _setting("string", ("DEBUG", "INFO", "WARN", "ERROR")),
    "retries": _setting("integer", (0, 3, 5)),
    "verify tls": _FLAG,
    "max bytes": _count(4096, 50_000_000),
    "endpoint": _address,
    "work folder": _folder,
    "profiles": _tags,
    "banner": _message,
}
ENVIRONMENT: Mapping[str, Extra] = {
    "use cache": _setting("string", ("true", "false")),
    "account id": _digits,
}
