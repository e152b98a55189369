"""Which earlier results a session's model can still see, so that no stub points at nothing."""

import threading
from typing import Any

from .child import Json

# More than the engine remembers.
MAX_RESULTS = 256


def text_of(message: Json) -> str:
    content = message.get("content")
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def results_in(history: list[Any]) -> dict[str, str]:
    messages = (message for message in history if isinstance(message, dict) and message.get("role") == "tool")
    return {message.get("tool_call_id", ""): text_of(message) for message in messages}


class Context:
    """Hermes signals neither compression nor pruning, but it shows the history before each request to the model."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sent: dict[str, str] = {}
        # None stands for everything: the engine may remember more of this session than a new Context does.
        self._gone: list[str] | None = None
        self._request_id: str | None = None

    def observe(self, request_id: str, history: list[Any]) -> None:
        present = results_in(history)
        with self._lock:
            self._request_id = request_id
            # Pruning keeps a result's id and replaces its text. Hermes may also add text around a result.
            for call_id, text in list(self._sent.items()):
                if text not in present.get(call_id, ""):
                    self._drop(call_id)

    def is_known(self, request_id: str) -> bool:
        """Whether the last history seen is the one that led to this request's tool calls."""
        return self._request_id == request_id

    def record(self, call_id: str, text: str) -> None:
        with self._lock:
            if call_id in self._sent:
                self._drop(call_id)
            self._sent[call_id] = text
            if len(self._sent) > MAX_RESULTS:
                self._drop(next(iter(self._sent)))

    def take_gone(self, next_call_id: str) -> list[str] | None:
        """The results that the engine must forget before the next call, or None for all."""
        with self._lock:
            # Some servers give every call the same id.
            if next_call_id in self._sent:
                self._drop(next_call_id)
            gone, self._gone = self._gone, []
            return gone

    def _drop(self, call_id: str) -> None:
        del self._sent[call_id]
        if self._gone is not None:
            self._gone.append(call_id)
