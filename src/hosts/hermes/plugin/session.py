"""A tool call, and what the plugin knows of the Hermes session that makes it."""

import json
from dataclasses import dataclass
from typing import Any

from .child import Json
from .context import Context
from .guard import Scripts, marker_refusal, resolve
from .outlines import Outlines

SCRIPT_ARGUMENTS = {"terminal": "command", "execute_code": "code"}


def envelope_of(result: str) -> Json:
    try:
        envelope = json.loads(result)
    except ValueError:
        return {}
    return envelope if isinstance(envelope, dict) else {}


@dataclass
class Call:
    tool: str
    args: Json
    id: str
    session_id: str
    task_id: str
    request_id: str

    @classmethod
    def of(cls, tool: str, args: Any, ids: Json) -> "Call":
        names = ("tool_call_id", "session_id", "task_id", "api_request_id")
        return cls(tool, args if isinstance(args, dict) else {}, *(str(ids.get(name) or "") for name in names))

    @property
    def key(self) -> str:
        return f"{self.session_id} {self.id}"

    @property
    def command(self) -> str:
        return str(self.args.get("command", ""))


class Session:
    def __init__(self) -> None:
        self.context = Context()
        self.outlines = Outlines()
        self._scripts = Scripts()
        # Where the latest command started. By the time of its result, a `cd` in it has moved the task's folder.
        self._folder = ""

    def refusal(self, call: Call) -> str | None:
        """Sees each call before it runs, and says why it must not, if so."""
        if call.tool == "terminal":
            self._folder = resolve(".", call.task_id)
        if call.tool in SCRIPT_ARGUMENTS:
            return self._scripts.refusal(str(call.args.get(SCRIPT_ARGUMENTS[call.tool])))
        if call.tool in ("write_file", "patch") and (refusal := marker_refusal(call.args, call.task_id)):
            return refusal
        if call.tool == "write_file" and call.args.get("path"):
            return self.outlines.refusal(call.args["path"], call.task_id)
        return None

    def note_reads(self, call: Call, digest: Json, result: str, text: str) -> None:
        """Notes which lines of files the model is shown, when it gets `text` for `result`."""
        folder = self._folder if call.tool == "terminal" else ""
        omitted = digest.get("omitted") or {}
        if path := omitted.get("path") or (call.tool == "read_file" and call.args.get("path")):
            self.outlines.note_read(resolve(path, call.task_id, folder), text, omitted.get("ranges", []))
        for pattern in digest.get("files", []):
            output, shown = (str(envelope_of(one).get("output", one)) for one in (result, text))
            self.outlines.note_printed(resolve(pattern, call.task_id, folder), output, shown)
