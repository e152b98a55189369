"""What Hermes calls. A fault in here is logged, and leaves the tool and its result as they were."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from . import redaction
from .background import Background
from .child import EngineError, Json, log
from .context import Context
from .engine import Engine
from .foreground import Foreground
from .recent import Recent
from .session import Call, Session, envelope_of
from .settings import Settings

MAX_SESSIONS = 64
PROCESS_TOOLS = ("process", "process_manage")
# Hermes 0.19 runs it past the result hook, so it is shortened in the middleware, which all releases call.
UNHOOKED_TOOL = "session_search"


@contextmanager
def failing_open(consequence: str) -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        log.warning("%s: %s", consequence, error)
    except Exception:
        log.exception(consequence)


class Hooks:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine = engine
        self._tap = settings.tap
        self._sessions: Recent[Session] = Recent(MAX_SESSIONS)
        self._background = Background(engine)
        self._foreground = Foreground(engine)

    def transform_tool_result(self, tool_name: str, args: Any, result: Any, **ids: Any) -> str | None:
        return None if tool_name == UNHOOKED_TOOL else self._shorten(Call.of(tool_name, args, ids), result)

    def tool_execution(self, tool_name: str, args: Any, next_call: Callable[[Any], Any], **ids: Any) -> Any:
        """Hermes logs a fault in middleware, and runs the tool without it if it has not run yet."""
        call = Call.of(tool_name, args, ids)
        # A script in execute_code calls tools without an id.
        if not call.id:
            return next_call(args)
        with failing_open("a write was not checked"):
            if refusal := self._sessions.obtain(call.session_id, Session).refusal(call):
                return json.dumps({"error": refusal}, ensure_ascii=False)
        if tool_name == "terminal" and self._tap != "off" and redaction.is_available():
            if call.args.get("background"):
                return self._background.start(lambda: next_call(args))
            if self._tap == "all":
                return self._foreground.run(call.key, call.command, lambda: next_call(args))
        result = next_call(args)
        return (self._shorten(call, result) or result) if tool_name == UNHOOKED_TOOL else result

    def pre_api_request(self, conversation_history: Any = None, **ids: Any) -> None:
        if not isinstance(conversation_history, list):
            return
        call = Call.of("", {}, ids)
        with failing_open("the history could not be read"):
            session = self._sessions.obtain(call.session_id, Session)
            session.context.observe(call.request_id, conversation_history)
            session.outlines.recall(conversation_history, call.task_id)

    def pre_llm_call(self, user_message: Any = None, **_: Any) -> Json | None:
        """A completion notice arrives as the user's message, and this hook may add to that."""
        with failing_open("a completion notice stays as it was"):
            if digests := self._background.digests_for(str(user_message)):
                return {"context": "\n".join(digests)}
        return None

    def end_session(self, session_id: str | None = None, **_: Any) -> None:
        with failing_open("a session could not be closed"):
            self._sessions.remove(session_id or "")
            self._engine.tell("close", {"session": session_id or ""})

    def savings(self, _arguments: str = "") -> str:
        try:
            return str(self._engine.call("stats", {})["text"])
        except (EngineError, OSError) as error:
            return f"Weir is not working: {error}"

    def _shorten(self, call: Call, result: Any) -> str | None:
        """None leaves the result to other plugins."""
        # What is not a string holds images.
        if not call.id or not isinstance(result, str):
            return None
        session = self._sessions.obtain(call.session_id, Session)
        text = result
        with failing_open(f"the result of {call.tool} passes unchanged"):
            text = self._digest(call, result, session)
        with failing_open("a tap could not be closed"):
            self._foreground.discard(call.key)
        session.context.record(call.id, text)
        return None if text == result else text

    def _digest(self, call: Call, result: str, session: Session) -> str:
        deadline = self._engine.deadline()
        envelope = envelope_of(result) if call.tool in (*PROCESS_TOOLS, "terminal") else {}
        if call.tool in PROCESS_TOOLS:
            replaces = {"session": call.session_id, "tool": call.tool, "inputChars": len(result)}
            if look := self._background.look(call.args, envelope, deadline, replaces=replaces):
                return json.dumps(look, ensure_ascii=False)
        tap = self._foreground.whole_output(call.key, call.command, envelope) if call.tool == "terminal" else None
        digest = self._compact(call, result, session.context, deadline, is_partial=tap is not None)
        text = str(digest["text"])
        # The digest of the cut result counts in the statistics, and its size shows which budget applies.
        if tap and (whole := tap.look(envelope, "output", deadline, budget=len(text))):
            text = json.dumps(whole, ensure_ascii=False)
        with failing_open("an outline was not noted"):
            session.note_reads(call, digest, result, text)
        return text

    def _compact(self, call: Call, result: str, context: Context, deadline: float, is_partial: bool) -> Json:
        session = {"session": call.session_id}
        gone = context.take_gone(call.id)
        if gone != []:
            self._engine.tell("forget", session if gone is None else {**session, "ids": gone})
        dedupe = bool(call.session_id) and context.is_known(call.request_id) and not is_partial
        params = {"tool": call.tool, "args": call.args, "result": result, "id": call.id}
        return self._engine.call("compact", {**session, **params, "dedupe": dedupe, "private": is_partial}, deadline)
