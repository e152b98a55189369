"""A tool call, as Hermes' hooks describe it."""

import json
from dataclasses import dataclass
from typing import Any

from .child import Json

PROCESS_TOOLS = ("process", "process_manage")


def parse_envelope(result: Any) -> Json:
    """The JSON object that a result holds, or an empty one."""
    try:
        envelope = json.loads(result)
    except (ValueError, TypeError):
        return {}
    return envelope if isinstance(envelope, dict) else {}


def to_text(envelope: Json) -> str:
    return json.dumps(envelope, ensure_ascii=False)


@dataclass
class Call:
    tool: str
    args: Json
    # Empty for a call that a script makes inside execute_code.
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

    @property
    def params(self) -> Json:
        """The call as parameters for the engine's methods."""
        return {"session": self.session_id, "tool": self.tool, "args": self.args, "id": self.id}
