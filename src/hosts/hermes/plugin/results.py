"""Shortens a result: as it is, with the middle that Hermes cut restored, or from the tap of its process."""

from . import redaction, uncut
from .background import Background
from .call import PROCESS_TOOLS, Call, parse_envelope, to_text
from .child import Json
from .context import Context
from .engine import Engine
from .faults import failing_open
from .foreground import Capture, Foreground
from .redaction import Redactor
from .remote import RemoteCopies

TRUNCATING_TOOLS = ("terminal", "execute_code")
# Hermes saves a longer result to a file, and gives the model its path.
HERMES_MAX_CHARS = 100_000
HERMES_MAX_MCP_CHARS = 50_000
# Parameters for when no copy can be saved. Only a file, which can be read again, is then shortened.
WITHOUT_COPY = {"private": True, "mustKeep": True, "dedupe": False}


def would_be_saved(call: Call, result: str) -> bool:
    max_chars = HERMES_MAX_MCP_CHARS if call.tool.startswith("mcp_") else HERMES_MAX_CHARS
    return call.tool != "read_file" and len(result) > max_chars


class Results:
    def __init__(self, engine: Engine, copies: RemoteCopies) -> None:
        self._engine = engine
        self._copies = copies
        self.background = Background(engine)
        self.foreground = Foreground(engine)

    def shorten(self, call: Call, result: str, context: Context) -> str:
        if self._copies.names_local_copy(call, result):
            return result
        return self._copies.with_backend_paths(call, self._digest(call, result, context), result)

    def _digest(self, call: Call, result: str, context: Context) -> str:
        deadline = self._engine.deadline()
        with failing_open(on_error="repeats are sent in full"):
            context.send(deadline)
        envelope = parse_envelope(result) if call.tool in (*PROCESS_TOOLS, *TRUNCATING_TOOLS) else {}
        capture = self.foreground.capture_of(call)
        # A session that has lost earlier results gets a new reader name, so that the tap reports the whole state again.
        reader_params = {
            "session": call.session_id,
            "tool": call.tool,
            "reader": f"{call.session_id} {context.context_resets}",
        }
        look = whole = None
        with failing_open(on_error="a result is shortened as Hermes has cut it"):
            if call.tool in PROCESS_TOOLS:
                look = self.background.look(call.args, envelope, deadline, reader_params)
            elif uncut.is_cut(envelope) and capture and capture.tap:
                look = self._final_look(call, capture, envelope, deadline, reader_params)
            elif uncut.is_cut(envelope):
                whole = self._whole_output(call, capture, envelope)
        if look:
            shown = {**call.params, "result": result, "text": to_text(look)}
            return str(self._engine.call("tap.shown", shown, deadline)["text"])
        params = {
            **call.params,
            "result": to_text({**envelope, "output": whole}) if whole else result,
            "dedupe": bool(call.session_id),
            "request": call.request_id,
            "intent": context.intent,
            "mustKeep": would_be_saved(call, result),
            "originalChars": len(result),
            **(WITHOUT_COPY if self._copies.are_unreadable(call) else {}),
        }
        digest = self._engine.call("compact", params, deadline)
        if whole and digest["mode"] == "unchanged":
            # Passing a result unchanged must not undo Hermes' own cut. The guard may still have added a key.
            return to_text({**parse_envelope(digest["text"]), "output": envelope["output"]})
        return str(digest["text"])

    @staticmethod
    def _whole_output(call: Call, capture: Capture | None, envelope: Json) -> str | None:
        if capture:
            return uncut.from_raw("".join(capture.chunks), envelope["output"], Redactor(call.command))
        if not uncut.COPY_FOLDERS.keys() & envelope.keys():
            return None
        redaction.check_supported()
        return uncut.from_copy(envelope, Redactor(call.command))

    @staticmethod
    def _final_look(call: Call, capture: Capture, envelope: Json, deadline: float, reader_params: Json) -> Json | None:
        added = uncut.appended_by_hermes(capture.finish(), envelope["output"], Redactor(call.command))
        if added is None or capture.tap is None:
            return None
        capture.tap.feed(added)
        capture.tap.end()
        capture.tap.skip_if_behind(deadline)
        return capture.tap.look(envelope, "output", deadline, reader_params)
