"""Lets a task on another backend, such as SSH or Docker, read the copies that are saved on Hermes' machine.

A digest names a path on the backend. The copy is uploaded there only when a call names it, and is removed when the turn
ends. So output that nobody asks for never reaches the other machine, and a sandbox that was replaced gets it again.
"""

import hashlib
import json
import re
import socket
from pathlib import Path

from . import internals
from .call import Call, to_text
from .faults import Unsupported
from .recent import Recent
from .settings import Settings

# As in session/keep.ts. Only text that matches this goes from a call's arguments into a path or a command.
COPY_NAME = r"weir-[0-9a-f]{32}\.txt"
WEB_TOOLS = ("web_extract", "browser_")
MAX_SESSIONS = 64
TIMEOUT_SECONDS = 60
# Runs in a subshell, since Hermes keeps its shell's state. The folder is in shared /tmp, so the user must own it.
# `find` removes what an interrupted turn has left, and `head` drops the line feed that some backends add to stdin.
UPLOAD_SCRIPT = """(
umask 077 && mkdir -p {folder} && [ -O {folder} ] && [ ! -L {folder} ] || exit 1
find {folder} -type f -mtime +0 -delete
draft=$(mktemp {folder}/draft-XXXXXX) && head -c {size} > "$draft" && mv -f "$draft" {folder}/{name}
)"""


class RemoteCopies:
    def __init__(self, settings: Settings, has_middleware: bool) -> None:
        self._keep_folder = settings.variables["WEIR_KEEP"]
        self._web_cache = json.dumps(str(settings.home / "cache" / "web"), ensure_ascii=False)[1:-1]
        # The name stays the same after a resume, and differs for each installation that shares a backend.
        self._folder = (
            "/tmp/weir-" + hashlib.sha256(f"{socket.gethostname()} {self._keep_folder}".encode()).hexdigest()[:8]
        )
        self._can_upload = has_middleware
        # For each session, the task through which each copy was uploaded.
        self._uploaded: Recent[dict[str, str]] = Recent(MAX_SESSIONS)

    def are_unreadable(self, call: Call) -> bool:
        """Whether the model would have no way to read a copy, so that what is cut from a result would be lost."""
        return bool(self._keep_folder) and is_remote(call) and not (self._can_upload and internals.has_backends())

    def names_local_copy(self, call: Call, result: str) -> bool:
        """Whether the result names Hermes' own copy, by a path that the backend lacks. Weir would then save no copy."""
        return call.tool.startswith(WEB_TOOLS) and self._web_cache in result and is_remote(call)

    def with_backend_paths(self, call: Call, digest: str, result: str) -> str:
        """Replaces local paths of saved copies with their backend paths. Paths that were in the result already stay."""
        if not self._keep_folder or not is_remote(call):
            return digest
        for name in set(re.findall(COPY_NAME, digest)):
            path = str(Path(self._keep_folder, name))
            for written in (path, json.dumps(path, ensure_ascii=False)[1:-1]):
                if written not in result:
                    digest = digest.replace(written, f"{self._folder}/{name}")
        return digest

    def upload_referenced(self, call: Call) -> None:
        """Uploads the copies that a call names, before it runs. If an upload fails, later results pass whole."""
        names = set(re.findall(COPY_NAME, to_text(call.args)))
        if not (names and self._keep_folder and is_remote(call)):
            return
        for name in names:
            path = Path(self._keep_folder, name)
            if not path.is_file():
                continue
            self._uploaded.get_or_create(call.session_id, dict)[name] = call.task_id
            text = path.read_bytes().decode(errors="replace")
            command = UPLOAD_SCRIPT.format(folder=self._folder, name=name, size=len(text.encode()))
            outcome = internals.backend(call.task_id).execute(command, timeout=TIMEOUT_SECONDS, stdin_data=text)
            self._can_upload = outcome.get("returncode") == 0
            if not self._can_upload:
                raise Unsupported(f"the backend does not take files in {self._folder}, so results now pass whole")

    def remove_uploaded(self, session_id: str) -> None:
        uploaded = self._uploaded.get(session_id) or {}
        self._uploaded.remove(session_id)
        for task_id in set(uploaded.values()):
            # A sandbox that has ended is not started again for this.
            if backend := internals.running_backend(task_id):
                paths = " ".join(f"{self._folder}/{name}" for name in uploaded)
                # The folder stays, since the task may have made it its working directory.
                backend.execute(f"rm -f {paths}", timeout=TIMEOUT_SECONDS)


def is_remote(call: Call) -> bool:
    try:
        return internals.is_remote(call.task_id)
    except Unsupported:
        # The guard logs this error, and also treats the task as local.
        return False
