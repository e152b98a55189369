"""Rewrites each request to the model: adds Weir's sentences, and puts the engine's records in place of old results.

Hermes compacts by an estimate of its stored history, which pruning never changes, and it decides that before the
middleware runs. So the plugin wraps that decision, and the functions that show it the agent and the next request.
"""

import json
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from . import internals
from .call import Call
from .child import Json
from .context import Context, copy_message, text_of
from .engine import Engine
from .faults import Unsupported, failing_open
from .remote import RemoteCopies

API_MODE = "chat_completions"
SYSTEM_ROLES = ("system", "developer")
NOT_PRUNED = "old results are not pruned"


@dataclass
class NextRequest:
    """The request that an agent is building."""

    agent: weakref.ref[Any]
    # Hermes' last request at `max_turns`, which skips the middleware.
    is_closing: bool = False
    # Held from when they are built until Hermes has decided whether to compact.
    messages: list[Json] | None = None


NEXT_REQUEST: ContextVar[NextRequest | None] = ContextVar("weir_next_request", default=None)


def require_rewriting(api_mode: str) -> None:
    if internals.has_other_request_middleware():
        raise Unsupported("another plugin changes requests too, and Hermes would keep only one of the changes")
    if api_mode != API_MODE:
        raise Unsupported(f"the model's api_mode is {api_mode}, and Weir rewrites only {API_MODE}")


def with_sentences(messages: list[Json], sentences: str) -> list[Json]:
    """The sentences never get a message of their own, since some chat templates reject a second system message."""
    if not (sentences and messages and messages[0].get("role") in SYSTEM_ROLES):
        return messages
    content = messages[0].get("content")
    if sentences in text_of(content):
        return messages
    if isinstance(content, list):
        content = [*content[:-1], {**content[-1], "text": f"{content[-1]['text']}\n\n{sentences}"}]
    else:
        content = f"{content}\n\n{sentences}" if content else sentences
    return [{**messages[0], "content": content}, *messages[1:]]


def call_of(agent: Any) -> Call:
    return Call.of("", {}, {"session_id": agent.session_id, "task_id": getattr(agent, "_current_task_id", "")})


class Pruning:
    def __init__(self, engine: Engine, copies: RemoteCopies, context_of: Callable[[Call], Context]) -> None:
        self._engine = engine
        self._copies = copies
        self._context_of = context_of
        self._engine_settings: Json = {}
        self._wrappers = ExitStack()
        self._is_following_requests = False
        # The compressors whose last question came without a request.
        self._asked_early: weakref.WeakSet[Any] = weakref.WeakSet()
        self._record_counts: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()

    def start(self) -> None:
        """A resumed session may be compacted before any hook runs, so this wrapper is needed from the start."""
        with failing_open(on_error=NOT_PRUNED):
            self._wrappers.enter_context(internals.wrapped(internals.DEFER_COMPACTION, self._should_defer))

    def stop(self) -> None:
        self._wrappers.close()

    def follow_requests(self) -> None:
        """Called at each turn's start. When plugins load, Hermes may still be importing these modules."""
        if self._is_following_requests:
            return
        self._is_following_requests = True
        with failing_open(on_error=NOT_PRUNED):
            for function, wrapper in (
                (internals.START_REQUEST, self._start_request),
                (internals.BUILD_MESSAGES, self._build_messages),
                (internals.CLOSE_TURN, self._close_turn),
            ):
                self._wrappers.enter_context(internals.wrapped(function, wrapper))

    def llm_request(self, request: Json, api_mode: str = "", **ids: Any) -> Json | None:
        with failing_open(on_error="requests go as they came"):
            require_rewriting(api_mode)
            call = Call.of("", {}, ids)
            if next_request := NEXT_REQUEST.get():
                next_request.messages = None
            messages = with_sentences(request["messages"], self._settings()["sentences"])
            with failing_open(on_error=NOT_PRUNED):
                if self._settings()["prunes"]:
                    messages = self._pruned(self._agent_of(call), call, messages)
            return {"request": {**request, "messages": messages}, "source": "weir"}
        return None

    def _settings(self) -> Json:
        """Asked for once, so that the system prompt stays the same while the engine is down."""
        self._engine_settings = self._engine_settings or self._engine.call("request.settings", {})
        return self._engine_settings

    @staticmethod
    def _agent_of(call: Call) -> Any:
        request = NEXT_REQUEST.get()
        agent = request.agent() if request else None
        if agent is None or (agent.session_id or "") != call.session_id:
            raise Unsupported("this Hermes builds its requests in a way that Weir does not know")
        return agent

    def _size(self, agent: Any, call: Call) -> Json:
        """The parameters that go with a request's messages. Raises if this agent's requests cannot be pruned."""
        require_rewriting(agent.api_mode)
        internals.require_pruning()
        compressor = agent.context_compressor
        if not isinstance(compressor, internals.compressor_class()):
            raise Unsupported("another context engine manages the history")
        is_usage_stale = compressor.awaiting_real_usage_after_compression
        return {
            "limit": int(compressor.threshold_tokens),
            "usage": None if is_usage_stale else int(compressor.last_real_prompt_tokens),
            "otherChars": len(json.dumps(agent.tools or [])),
            "private": self._copies.are_unreadable(call),
        }

    def _ask(self, agent: Any, call: Call, messages: list[Json]) -> Json:
        return self._context_of(call).prune(call.request_id, messages, self._size(agent, call))

    def _pruned(self, agent: Any, call: Call, messages: list[Json]) -> list[Json]:
        records = self._ask(agent, call, messages)["records"]
        # This goes by the count, since a fork of the agent may have been the first to get the batch.
        if len(records) != self._record_counts.get(agent, 0):
            internals.forget_reads(agent, call.task_id)
            self._record_counts[agent] = len(records)
        return self._with_records(call, messages, records)

    def _with_records(self, call: Call, messages: list[Json], records: list[Json]) -> list[Json]:
        pruned = list(messages)
        for record in records:
            text = self._copies.with_backend_paths(call, record["text"], "")
            pruned[record["index"]] = {**messages[record["index"]], "content": text}
        return pruned

    # The wrappers. Each takes Hermes' own function first.

    def _should_defer(self, original: Callable[..., bool], compressor: Any, tokens: int) -> bool:
        """Hermes asks at a turn's start, and again once it has built each request. True puts off its compaction."""
        request = NEXT_REQUEST.get()
        agent = request.agent() if request else None
        messages = None
        if request and getattr(agent, "context_compressor", None) is compressor:
            messages, request.messages = request.messages, None
        was_asked_early = compressor in self._asked_early
        (self._asked_early.discard if messages else self._asked_early.add)(compressor)
        if original(compressor, tokens):
            return True
        with failing_open(on_error="Hermes compacts as it does without Weir"):
            if tokens < compressor.threshold_tokens or not self._settings()["prunes"]:
                return False
            if messages:
                messages = with_sentences(messages, self._settings()["sentences"])
                return bool(self._ask(agent, call_of(agent), messages)["fits"])
            # The second question decides. If that too comes without a request, this Hermes bypasses the wrappers.
            require_rewriting(compressor.api_mode)
            return not was_asked_early
        return False

    @staticmethod
    def _start_request(original: Callable[..., Any], agent: Any, *args: Any, **options: Any) -> Any:
        with failing_open(on_error=NOT_PRUNED):
            NEXT_REQUEST.set(NextRequest(weakref.ref(agent)))
        return original(agent, *args, **options)

    @staticmethod
    def _close_turn(original: Callable[..., Any], agent: Any, *args: Any, **options: Any) -> Any:
        with failing_open(on_error=NOT_PRUNED):
            NEXT_REQUEST.set(NextRequest(weakref.ref(agent), is_closing=True))
        try:
            return original(agent, *args, **options)
        finally:
            NEXT_REQUEST.set(None)

    def _build_messages(self, original: Callable[..., list[Json]], *args: Any, **options: Any) -> list[Json]:
        messages = original(*args, **options)
        request = NEXT_REQUEST.get()
        if request and request.is_closing:
            return self._closing_messages(request.agent(), messages)
        if request:
            request.messages = messages
        return messages

    def _closing_messages(self, agent: Any, messages: list[Json]) -> list[Json]:
        with failing_open(on_error="the closing request is not pruned"):
            require_rewriting(agent.api_mode)
            messages = with_sentences(messages, self._settings()["sentences"])
            if self._settings()["prunes"]:
                call = call_of(agent)
                # This request has no tools.
                params = {**self._size(agent, call), "otherChars": 0, "messages": list(map(copy_message, messages))}
                answer = self._engine.call("prunePart", {"session": call.session_id, **params})
                return self._with_records(call, messages, answer["records"])
        return messages
