"""Taps background processes where Hermes reads their output, so that a command runs exactly as it would without."""

import json
import re
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .child import Json, log
from .engine import Engine
from .recent import Recent
from .tap import Tap

# Hermes tracks 64 processes at most.
MAX_PROCESSES = 80
LOOKS = ("poll", "wait", "kill")
ENDED = ("exited", "killed", "already_exited")
NOTICE = re.compile(r"Background process (proc_\w+) [^\n]{0,200}\(exit code")
# How long Hermes' reader gets for its last chunk. It takes longer only while an orphan holds the pipe.
READER_SECONDS = 2


class Followed:
    """A process in Hermes' registry, and its tap."""

    def __init__(self, process: Any, tap: Tap) -> None:
        self.process = process
        self.tap = tap
        self.last_chunks: deque[str] = deque(maxlen=4)

    def end(self) -> None:
        if self.tap.has_ended:
            return
        if reader := getattr(self.process, "_reader_thread", None):
            reader.join(READER_SECONDS)
        self.tap.feed(self._bypassed())
        self.tap.end()

    def _bypassed(self) -> str:
        """A poll that finds the process gone empties its pipe into Hermes' buffer, past the reader and the tap."""
        buffer: str = self.process.output_buffer
        chunks = list(self.last_chunks)
        # The reader's last chunk may have reached the buffer after that text.
        for count in range(len(chunks), 0, -1):
            _, found, rest = buffer.rpartition("".join(chunks[:count]))
            if found:
                return rest.replace("".join(chunks[count:]), "", 1)
        return ""


class Background:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._is_attached = False
        # A process may print before the call that starts it has returned its id.
        self._starts_under_way = 0
        self._started: Recent[bool] = Recent(MAX_PROCESSES)
        self._followed: Recent[Followed] = Recent(MAX_PROCESSES)

    def start(self, run: Callable[[], Any]) -> Any:
        """Runs a terminal call that starts a process."""
        with self._lock:
            self._attach()
            self._starts_under_way += 1
        try:
            result = run()
            with suppress(ValueError, LookupError, TypeError):
                self._started.put(json.loads(result)["session_id"], True)
            return result
        finally:
            with self._lock:
                self._starts_under_way -= 1

    def look(self, args: Json, envelope: Json, deadline: float, **more: object) -> Json | None:
        """A poll, wait or kill with the tap's digest for its output. None if the process has no tap."""
        field = "output_preview" if "output_preview" in envelope else "output"
        # Newer releases take the start of an id.
        name = str(envelope.get("session_id") or args.get("session_id"))
        found = self._followed.starting_with(name if name.startswith("proc_") else f"proc_{name}")
        if args.get("action") not in LOOKS or field not in envelope or len(found) != 1:
            return None
        if envelope.get("status") in ENDED:
            found[0].end()
        return found[0].tap.look(envelope, field, deadline, **more)

    def digests_for(self, message: str) -> list[str]:
        """The whole run of each process whose completion notice is in a message."""
        deadline = self._engine.deadline()
        digests = []
        for name in dict.fromkeys(NOTICE.findall(message)):
            followed = self._followed.get(name)
            if not followed or not followed.process.exited:
                continue
            followed.end()
            result = followed.tap.look(
                {"session_id": name, "exit_code": followed.process.exit_code}, "output", deadline
            )
            if result and result["output"].strip() not in message:
                digests.append(f"The whole output of {name}: {json.dumps(result, ensure_ascii=False)}")
        return digests

    def _attach(self) -> None:
        if self._is_attached:
            return
        self._is_attached = True
        from tools.process_registry import process_registry

        # The registry's public `on_output` has room for one listener, and Hermes' desktop app needs it.
        emit = process_registry._emit_output

        def emit_and_tap(process: Any, chunk: str, *args: Any, **kwargs: Any) -> Any:
            try:
                self._take(process, chunk)
            except Exception:
                log.exception("a process is no longer tapped")
                self._followed.remove(process.id)
            return emit(process, chunk, *args, **kwargs)

        process_registry._emit_output = emit_and_tap

    def _take(self, process: Any, chunk: str) -> None:
        if not chunk or not (self._followed.get(process.id) or self._is_wanted(process, chunk)):
            return
        followed = self._followed.obtain(process.id, lambda: Followed(process, Tap(self._engine, process.command)))
        followed.last_chunks.append(chunk)
        followed.tap.feed(chunk)

    def _is_wanted(self, process: Any, chunk: str) -> bool:
        is_ours = self._starts_under_way > 0 or self._started.get(process.id)
        # A pty is a screen and not a stream, and another backend has no pipe.
        is_piped_here = process.process is not None and not process._pty
        return bool(is_ours and is_piped_here and process.output_buffer == chunk)
