"""The hooks that Hermes calls. An error in one is logged, and leaves the tool and its result unchanged."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from . import guard, redaction
from .call import Call, parse_envelope, to_text
from .child import Json
from .context import Context, text_of
from .engine import Engine
from .faults import EngineError, Unsupported, failing_open
from .pruning import Pruning
from .recent import Recent
from .remote import RemoteCopies
from .results import Results
from .settings import Settings

MAX_SESSIONS = 64
# Hermes 0.19 skips the result hook for this tool, so its result is shortened in the middleware, if there is one.
UNHOOKED_TOOL = "session_search"


class Hooks:
    def __init__(self, engine: Engine, settings: Settings, has_middleware: bool) -> None:
        self._engine = engine
        self._settings = settings
        self._has_middleware = has_middleware
        self._contexts: Recent[Context] = Recent(MAX_SESSIONS)
        self._copies = RemoteCopies(settings, has_middleware)
        self._results = Results(engine, self._copies)
        self.pruning = Pruning(engine, self._copies, self._context)

    def transform_tool_result(self, tool_name: str, args: Any, result: Any, **ids: Any) -> str | None:
        if tool_name == UNHOOKED_TOOL and self._has_middleware:
            return None
        return self._shorten(Call.of(tool_name, args, ids), result)

    def tool_execution(self, tool_name: str, args: Any, next_call: Callable[[Any], Any], **ids: Any) -> Any:
        call = Call.of(tool_name, args, ids)
        if refusal := self._refusal(call):
            return to_text({"error": refusal})
        with failing_open(on_error="a saved copy is not on the backend"):
            self._copies.upload_referenced(call)
        if call.id and tool_name == "terminal" and self._settings.tap != "off":
            return self._run_tapped(call, lambda: next_call(args))
        result = next_call(args)
        return (self._shorten(call, result) or result) if tool_name == UNHOOKED_TOOL else result

    def pre_tool_call(self, tool_name: str, args: Any, **ids: Any) -> Json | None:
        """Runs the guard on a Hermes that has no middleware."""
        refusal = self._refusal(Call.of(tool_name, args, ids))
        return {"action": "block", "message": refusal} if refusal else None

    def pre_api_request(self, conversation_history: Any = None, user_message: Any = None, **ids: Any) -> None:
        call = Call.of("", {}, ids)
        with failing_open(on_error="repeats are sent in full"):
            history = conversation_history if isinstance(conversation_history, list) else None
            self._context(call).observe(call.request_id, text_of(user_message), history)
            if history is None:
                raise Unsupported("this Hermes does not show its history to plugins")

    def post_api_request(self, assistant_message: Any = None, **ids: Any) -> None:
        # A reply without calls ends the turn. Hermes' own hook for that runs too late, after the backend has closed.
        if not getattr(assistant_message, "tool_calls", None):
            self._remove_uploaded(Call.of("", {}, ids).session_id)
        if self._settings.use_intent:
            with failing_open(on_error="the model's last message is not used"):
                self._context(Call.of("", {}, ids)).note_reply(assistant_message)

    def pre_llm_call(self, user_message: Any = None, session_id: str | None = None, **_: Any) -> Json | None:
        """Adds a digest to the completion notice of a background process, which arrives as the user's message."""
        if self._has_middleware:
            self.pruning.follow_requests()
        with failing_open(on_error="a completion notice stays as it was"):
            reader_params = {"session": session_id or "", "tool": "process"}
            if digests := self._results.background.digests_for(str(user_message), reader_params):
                return {"context": "\n".join(digests)}
        return None

    def end_session(self, session_id: str | None = None, **_: Any) -> None:
        self._remove_uploaded(session_id or "")
        with failing_open(on_error="a session could not be closed"):
            self._contexts.remove(session_id or "")
            self._engine.notify("close", {"session": session_id or ""})

    def savings(self, _arguments: str = "") -> str:
        try:
            return str(self._engine.call("stats", {})["text"])
        except (EngineError, OSError) as error:
            return f"Weir is not working: {error}"

    def _context(self, call: Call) -> Context:
        return self._contexts.get_or_create(
            call.session_id, lambda: Context(self._engine, call.session_id, self._settings.use_intent)
        )

    def _remove_uploaded(self, session_id: str) -> None:
        with failing_open(on_error="a saved copy stays on the backend"):
            self._copies.remove_uploaded(session_id)

    def _refusal(self, call: Call) -> str | None:
        with failing_open(on_error=f"a call of {call.tool} was not checked"):
            return guard.refusal(self._engine, call, self._context(call)) if call.id else None
        return None

    def _run_tapped(self, call: Call, run: Callable[[], Any]) -> Any:
        intent = self._context(call).intent
        with ExitStack() as taps:
            with failing_open(on_error="commands are not tapped"):
                redaction.check_supported()
                if call.args.get("background"):
                    taps.enter_context(self._results.background.starting(intent))
                elif self._settings.tap == "all":
                    taps.enter_context(self._results.foreground.capturing(call, intent))
            result = run()
            with failing_open(on_error="commands are not tapped"):
                if name := parse_envelope(result).get("session_id"):
                    redaction.check_supported()
                    self._results.background.follow(str(name), intent)
        return result

    def _shorten(self, call: Call, result: Any) -> str | None:
        """Returns the shortened result, or None if it is unchanged, so that other plugins may handle it."""
        # A result that is not a string contains images.
        if not call.id or not isinstance(result, str):
            return None
        context = self._context(call)
        text = result
        with failing_open(on_error=f"the result of {call.tool} passes unchanged"):
            text = self._results.shorten(call, result, context)
        with failing_open(on_error="a tap could not be closed"):
            self._results.foreground.discard(call)
        with failing_open(on_error="repeats are sent in full"):
            self._engine.notify("sent", {**call.params, "args": None, "text": text})
        return None if text == result else text
