"""Sends a session's messages to the engine, which works out what the model can see and what it is trying to do."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from .call import PROCESS_TOOLS
from .child import Child, Json, to_json_bytes
from .engine import Engine

# Far below the protocol's limits on a message.
PAGE_BYTES = 1 << 20


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def copy_message(message: Json) -> Json:
    """Copies a message, without the data of images. A copy is needed because Hermes changes its messages in place."""
    calls = [
        {"id": call.get("id"), "function": {**(call.get("function") or {})}} for call in message.get("tool_calls") or []
    ]
    texts = {name: text_of(message.get(name)) for name in ("role", "content", "reasoning", "tool_call_id")}
    copy = {**texts, "tool_calls": calls}
    parts = message.get("content")
    if isinstance(parts, list) and any(isinstance(part, dict) and "text" not in part for part in parts):
        return {**copy, "content": [{"text": texts["content"]}, {"type": "image_url"}]}
    return copy


def pages_of(messages: list[Json], start: int) -> Iterator[Json]:
    """Splits the messages from index `start` on into the parameters of one or more calls."""
    page: list[bytes] = []
    size = 0
    for index, message in enumerate(map(to_json_bytes, messages[start:]), start):
        if page and size + len(message) > PAGE_BYTES:
            yield {"from": start, "messages": b"[%b]" % b",".join(page), "more": True}
            page, size, start = [], 0, index
        page.append(message)
        size += len(message)
    yield {"from": start, "messages": b"[%b]" % b",".join(page)}


@dataclass
class Request:
    """A request to the model, and how the engine is told of it."""

    method: Literal["observe", "prune"]
    messages: list[Json]
    params: Json


class Context:
    """Only a request that may be pruned is sent at once. Any other is sent when a tool is called."""

    def __init__(self, engine: Engine, session_id: str, use_intent: bool) -> None:
        self.intent = ""
        # How many times the model has lost earlier results of the process tools, or the engine its history.
        self.context_resets = 0
        self._engine = engine
        self._session = {"session": session_id}
        self._use_intent = use_intent
        self._lock = threading.Lock()
        self._request: Request | None = None
        self._user_text = ""
        self._stale_usage: int | None = None
        self._latest_messages: list[Json] = []
        # The child process that is up to date, and the history that it was last sent.
        self._synced_child: Child | None = None
        self._sent: list[Json] = []

    def observe(self, request_id: str, user_text: str, history: list[Any] | None) -> None:
        with self._lock:
            is_new_text, self._user_text = user_text != self._user_text, user_text
            if self._request and self._request.method == "prune" and self._request.params["request"] == request_id:
                # The engine has this request already, as it was pruned. Only this hook names the user's own message.
                if is_new_text:
                    self._synced_child = None
                return
            self._synced_child = None
            self._latest_messages = [{"role": "user", "content": user_text}] if history is None else []
            if history is not None:
                messages = [copy_message(message) for message in history if isinstance(message, dict)]
                self._request = Request("observe", messages, {"request": request_id})

    def prune(self, request_id: str, history: list[Json], size: Json) -> Json:
        """Returns the engine's answer to `prune`. After an error, the history is observed as it is."""
        with self._lock:
            # Usage from before an undo must count in none of the times that one request is sent to the engine.
            if len(history) < len(self._sent):
                self._stale_usage = size["usage"]
            usage = None if size["usage"] == self._stale_usage else size["usage"]
            params = {**size, "usage": usage, "request": request_id}
            request = Request("prune", list(map(copy_message, history)), params)
            self._synced_child = self._request = None
            self._latest_messages = []
            child = self._engine.start()
            answer = self._send_request(request, self._engine.deadline())
            self._synced_child, self._request = child, request
            return answer

    def note_reply(self, message: Any) -> None:
        texts = {name: text_of(getattr(message, name, None)) for name in ("content", "reasoning")}
        with self._lock:
            self._synced_child = None
            self._latest_messages = [*self._latest_messages[-1:], {"role": "assistant", **texts}]

    def send(self, deadline: float) -> None:
        """Brings the engine up to date, also after it has been restarted."""
        with self._lock:
            child = self._engine.start()
            if child is self._synced_child:
                return
            if self._request:
                self._send_request(self._request, deadline)
            for message in self._latest_messages:
                self._note_intent(self._engine.call("reply", {**self._session, "message": message}, deadline))
            self._synced_child = child

    def _note_intent(self, answer: Json) -> None:
        self.intent = answer.get("intent", "") if self._use_intent else ""

    def _send_request(self, request: Request, deadline: float) -> Json:
        answer = self._send_history(request, deadline)
        if not answer["known"]:
            # The engine lacks the earlier messages, so all of them are sent again.
            self.context_resets += 1
            answer = self._send_history(request, deadline)
        self._note_intent(answer)
        return answer

    def _send_history(self, request: Request, deadline: float) -> Json:
        """Sends the messages from the first one that has changed since the last call."""
        messages, params = request.messages, {**self._session, **request.params, "userText": self._user_text}
        sent, self._sent = self._sent, []
        changed_indexes = (index for index, (old, new) in enumerate(zip(sent, messages, strict=False)) if old != new)
        for page in pages_of(messages, next(changed_indexes, min(len(sent), len(messages)))):
            answer = self._engine.call(request.method, {**params, **page}, deadline)
            if not answer["known"]:
                return answer
        self._sent = messages
        self.context_resets += any(result["tool"] in PROCESS_TOOLS for result in answer["forgotten"])
        return answer
