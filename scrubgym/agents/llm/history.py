"""The messages of one episode, kept within a budget of characters."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from scrubgym.core.agent import Unreachable

if TYPE_CHECKING:
    from scrubgym.agents.llm.endpoint import Message, ToolCall

_LEFT_OUT = "\n\n[Your first {} steps are left out here. They still hold.]"
_MIN_ROOM = 300
_CUT = "\n[cut]"


@dataclass(frozen=True)
class _Exchange:
    messages: "tuple[Message, Message]"
    chars: int


class History:
    """A chat history that always keeps the brief, and drops the oldest turns to fit its budget."""

    def __init__(self, system: str, opening: str, budget: int) -> None:
        self._system, self._opening = system, opening
        self._exchanges: list[_Exchange] = []
        self._room = budget - len(system) - len(opening) - len(_LEFT_OUT.format(9999))
        self.newest = opening
        self.left_out = 0
        if self._room < _MIN_ROOM:
            # Cutting the task would score the model on what it was never shown.
            needed = budget - self._room + _MIN_ROOM
            raise Unreachable(f"This task needs a --context-chars of {needed} or more.")

    def messages(self) -> "list[Message]":
        notice = _LEFT_OUT.format(self.left_out) if self.left_out else ""
        return [
            {"role": "system", "content": self._system},
            {"role": "user", "content": self._opening + notice},
            *(message for exchange in self._exchanges for message in exchange.messages),
        ]

    def add(self, reply: str, call: "ToolCall | None", feedback: str) -> None:
        """Append one exchange. If the model made a tool call, `reply` is the call's arguments."""
        shown = _fitted(reply, max(self._room // 2, self._room - len(feedback))) or "(nothing)"
        self.newest = _fitted(feedback, self._room - len(shown))
        messages: tuple[Message, Message]
        if call and shown == reply:  # Servers refuse a tool call with truncated arguments.
            made = call.model_dump() | {
                "id": call.id or f"call{self.left_out + len(self._exchanges):05}",
                "type": "function",
                "function": {"name": call.function.name, "arguments": shown},
            }
            messages = (
                {"role": "assistant", "content": None, "tool_calls": [made]},
                {"role": "tool", "tool_call_id": made["id"], "content": self.newest},
            )
        else:
            messages = (
                {"role": "assistant", "content": shown},
                {"role": "user", "content": self.newest},
            )
        self._exchanges.append(_Exchange(messages, len(shown) + len(self.newest)))
        if self._chars > self._room:
            # Half is dropped at once, so that the server's prompt cache lasts for several steps.
            while len(self._exchanges) > 1 and self._chars > self._room // 2:
                del self._exchanges[0]
                self.left_out += 1

    @property
    def _chars(self) -> int:
        return sum(exchange.chars for exchange in self._exchanges)


def _fitted(text: str, max_chars: int) -> str:
    text = text.encode(errors="backslashreplace").decode()  # A lone surrogate cannot be sent.
    return text if len(text) <= max_chars else text[: max_chars - len(_CUT)] + _CUT
