"""A result's way to the engine: as it is, with its cut middle put back, or replaced by a look at its tap."""

from . import redaction, uncut
from .background import Background
from .call import PROCESS_TOOLS, Call, envelope_of, to_text
from .child import Json
from .context import Context
from .engine import Engine
from .faults import failing_open
from .foreground import Capture, Foreground
from .redaction import Redactor
from .remote import RemoteCopies

CUT_TOOLS = ("terminal", "execute_code")
# Hermes saves a longer result to a file, and gives the model its path.
SAVED_CHARS = 100_000
SAVED_MCP_CHARS = 50_000
# No copy is saved, and so only a file, which can be read again, is shortened.
WITHOUT_COPY = {"private": True, "mustKeep": True, "dedupe": False}


def would_be_saved(call: Call, result: str) -> bool:
    return call.tool != "read_file" and len(result) > (SAVED_MCP_CHARS if call.tool.startswith("mcp_") else SAVED_CHARS)


class Results:
    def __init__(self, engine: Engine, copies: RemoteCopies) -> None:
        self._engine = engine
        self._copies = copies
        self.background = Background(engine)
        self.foreground = Foreground(engine)

    def shorten(self, call: Call, result: str, context: Context) -> str:
        if self._copies.has_host_pointer(call, result):
            return result
        return self._copies.with_backend_paths(call, self._digest(call, result, context), result)

    def _digest(self, call: Call, result: str, context: Context) -> str:
        deadline = self._engine.deadline()
        with failing_open("repeats are sent in full"):
            context.send(deadline)
        envelope = envelope_of(result) if call.tool in (*PROCESS_TOOLS, *CUT_TOOLS) else {}
        capture = self.foreground.capture_of(call)
        # A session that has lost a look is a new reader, who is told the whole state again.
        viewer = {"session": call.session_id, "tool": call.tool, "reader": f"{call.session_id} {context.looks_lost}"}
        look = whole = None
        with failing_open("a result is shortened as Hermes has cut it"):
            if call.tool in PROCESS_TOOLS:
                look = self.background.look(call.args, envelope, deadline, viewer)
            elif uncut.is_cut(envelope) and capture and capture.tap:
                look = self._look_at_end(call, capture, envelope, deadline, viewer)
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
            **(WITHOUT_COPY if self._copies.are_out_of_reach(call) else {}),
        }
        digest = self._engine.call("compact", params, deadline)
        if whole and digest["mode"] == "unchanged":
            # To pass a result whole is not to undo Hermes' own limit. The guard may still have added a key.
            return to_text({**envelope_of(digest["text"]), "output": envelope["output"]})
        return str(digest["text"])

    @staticmethod
    def _whole_output(call: Call, capture: Capture | None, envelope: Json) -> str | None:
        if capture:
            return uncut.from_raw("".join(capture.chunks), envelope["output"], Redactor(call.command))
        if not uncut.COPIES.keys() & envelope.keys():
            return None
        redaction.require()
        return uncut.from_copy(envelope, Redactor(call.command))

    @staticmethod
    def _look_at_end(call: Call, capture: Capture, envelope: Json, deadline: float, viewer: Json) -> Json | None:
        added = uncut.added_to(capture.finish(), envelope["output"], Redactor(call.command))
        if added is None or capture.tap is None:
            return None
        capture.tap.feed(added)
        capture.tap.end()
        capture.tap.hurry(deadline)
        return capture.tap.look(envelope, "output", deadline, viewer)
