"""What one session's model can still see, so that nothing points at what is gone, and what it is trying to do."""

import threading
from typing import Any

from .call import PROCESS_TOOLS, Call
from .child import Json

# More than a model's window holds.
MAX_RESULTS = 1000
# A request says what it wants at its start, and the model says what it will do next at its end.
REQUEST_CHARS = 2000
LAST_WORDS_CHARS = 1000


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def results_in(history: list[Json]) -> dict[str, str]:
    messages = (message for message in history if message.get("role") == "tool")
    return {message.get("tool_call_id", ""): text_of(message.get("content")) for message in messages}


class Context:
    """Hermes signals neither compression nor pruning, but it shows the history before each request to the model."""

    def __init__(self) -> None:
        self.history: list[Json] = []
        # How many looks at processes have left the context.
        self.looks_lost = 0
        self._lock = threading.Lock()
        # The tool and the text of each result, by its call's id.
        self._sent: dict[str, tuple[str, str]] = {}
        # None stands for everything: the engine may remember more of this session than a new Context does.
        self._gone: list[str] | None = None
        self._has_unknown = False
        self._request_id: str | None = None
        self._request = ""
        self._last_words = ""

    @property
    def intent(self) -> str:
        return f"{self._request}\n{self._last_words}".strip()

    def note_request(self, text: str) -> None:
        if (request := text[:REQUEST_CHARS]) != self._request:
            self._request, self._last_words = request, ""

    def note_words(self, text: str) -> None:
        self._last_words = text.strip()[-LAST_WORDS_CHARS:] or self._last_words

    def observe(self, request_id: str, history: list[Any]) -> None:
        self.history = [message for message in history if isinstance(message, dict)]
        present = results_in(self.history)
        with self._lock:
            self._request_id = request_id
            # Pruning keeps a result's id and replaces its text. Hermes may also add text around a result.
            for call_id, (tool, text) in list(self._sent.items()):
                if text not in present.get(call_id, ""):
                    self.looks_lost += tool in PROCESS_TOOLS
                    self._drop(call_id)
            # Results from before a resume are followed too, since an undo may remove them.
            for call_id, text in list(present.items())[-MAX_RESULTS:]:
                if call_id not in self._sent:
                    self._sent[call_id] = ("", text)
                    self._has_unknown = True

    def take_has_unknown(self) -> bool:
        """Whether the history has gained results that did not pass through Weir, since this was last asked."""
        with self._lock:
            has_unknown, self._has_unknown = self._has_unknown, False
            return has_unknown

    def is_known(self, request_id: str) -> bool:
        """Whether the last history seen is the one that led to this request's tool calls."""
        return self._request_id == request_id

    def record(self, call: Call, text: str) -> None:
        with self._lock:
            if call.id in self._sent:
                self._drop(call.id)
            self._sent[call.id] = (call.tool, text)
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
