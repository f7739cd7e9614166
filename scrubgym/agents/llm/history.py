"""The messages of one episode, kept within a budget of characters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from scrubgym.agents.llm.responses import ToolCall
from scrubgym.core.agent import Unreachable

Message = dict[str, Any]

_LEFT_OUT = "\n\n[Your first {} steps are left out here. They still hold.]"
_MIN_ROOM = 300
_CUT = "\n[cut]"


@dataclass(frozen=True)
class _Exchange:
    reply: str
    """The model's message, or the arguments of its tool call."""
    feedback: str
    call: Message | None
    reasoning: Mapping[str, Any]

    @property
    def chars(self) -> int:
        return len(self.reply) + len(self.feedback)

    def within(self, max_chars: int) -> "_Exchange":
        reply = _fitted(self.reply, max(max_chars // 2, max_chars - len(self.feedback)))
        # Servers refuse a tool call with truncated arguments.
        call = self.call if reply == self.reply else None
        return _Exchange(
            reply, _fitted(self.feedback, max_chars - len(reply)), call, self.reasoning
        )

    def messages(self) -> tuple[Message, Message]:
        said = {"role": "assistant", "content": self.reply, **self.reasoning}
        if self.call is None:
            return said, {"role": "user", "content": self.feedback}
        return (
            said | {"content": None, "tool_calls": [self.call]},
            {"role": "tool", "tool_call_id": self.call["id"], "content": self.feedback},
        )


class History:
    """A chat history that always keeps the brief, and drops the oldest turns to fit its budget.

    Reasoning is sent back whole, since it may be signed. It does not count against the budget,
    since most servers leave earlier reasoning out of the prompt.
    """

    def __init__(self, system: str, opening: str, budget: int) -> None:
        self._system, self._opening = system, opening
        self._exchanges: list[_Exchange] = []
        self._room = budget - len(system) - len(opening) - len(_LEFT_OUT.format(9999))
        self.left_out = 0
        if self._room < _MIN_ROOM:
            # Cutting the task would score the model on what it was never shown.
            needed = budget - self._room + _MIN_ROOM
            raise Unreachable(f"This task needs a --context-chars of {needed} or more.")

    @property
    def newest(self) -> str:
        """The last message, as it is sent."""
        return self._exchanges[-1].feedback if self._exchanges else self._opening

    def messages(self) -> list[Message]:
        return [
            {"role": "system", "content": self._system},
            {"role": "user", "content": self._opening + left_out_notice(self.left_out)},
            *(message for exchange in self._exchanges for message in exchange.messages()),
        ]

    def add(
        self, reply: str, call: ToolCall | None, feedback: str, reasoning: Mapping[str, Any]
    ) -> None:
        """Append one exchange. If the model made a tool call, `reply` is the call's arguments."""
        made = None
        if call:
            made = call.model_dump() | {
                "id": call.id or f"call{self.left_out + len(self._exchanges):05}",
                "type": "function",
                "function": {"name": call.function.name, "arguments": reply},
            }
        exchange = _Exchange(reply or "(nothing)", feedback, made, _encodable(reasoning))
        self._exchanges.append(exchange.within(self._room))
        if self._chars > self._room:
            # Half is dropped at once, so that the server's prompt cache lasts for several steps.
            while len(self._exchanges) > 1 and self._chars > self._room // 2:
                del self._exchanges[0]
                self.left_out += 1

    def shrink(self) -> bool:
        """Shorten the prompt after the endpoint found it too long. False if little is left to cut.

        The older half of the turns goes. A last turn loses its reasoning, and then half its text,
        so that a model cannot get out of a task by filling its context.
        """
        if dropped := len(self._exchanges) // 2:
            del self._exchanges[:dropped]
            self.left_out += dropped
            return True
        if not self._exchanges:
            return False
        (last,) = self._exchanges
        # DeepSeek needs the field, and accepts it empty.
        emptied = {name: "" for name, value in last.reasoning.items() if isinstance(value, str)}
        if last.reasoning != emptied:
            self._exchanges = [replace(last, reasoning=emptied)]
        elif last.chars > _MIN_ROOM:
            self._exchanges = [last.within(last.chars // 2)]
        return self._exchanges != [last]

    @property
    def _chars(self) -> int:
        return sum(exchange.chars for exchange in self._exchanges)


def left_out_notice(steps: int) -> str:
    """Return what is added to the first message once this many steps have been dropped."""
    return _LEFT_OUT.format(steps) if steps else ""


def _encodable(value: Any) -> Any:
    """Escape lone surrogates, which cannot be sent."""
    if isinstance(value, Mapping):
        return {key: _encodable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_encodable, value))
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _fitted(text: str, max_chars: int) -> str:
    text = str(_encodable(text))
    return text if len(text) <= max_chars else text[: max_chars - len(_CUT)] + _CUT
