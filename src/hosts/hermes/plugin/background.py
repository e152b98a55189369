"""Taps background processes where Hermes reads their output, so that a command runs exactly as it would without."""

import re
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import internals
from .call import to_text
from .child import Json
from .engine import Engine
from .faults import log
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
    """A process in Hermes' registry, and its tap, which begins with what Hermes holds of it."""

    def __init__(self, process: Any, tap: Tap) -> None:
        self.process = process
        self.tap = tap
        start: str = process.output_buffer
        self._start: str | None = start
        self._last_chunks = deque([start], maxlen=4)
        tap.feed(start)

    def take(self, chunk: str) -> None:
        # Hermes adds a chunk to its buffer before it passes it on, so the first may have been read from there.
        start, self._start = self._start, None
        if start is None or start != self.process.output_buffer:
            self._last_chunks.append(chunk)
            self.tap.feed(chunk)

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
        chunks = [chunk for chunk in self._last_chunks if chunk]
        # The reader's last chunk may have reached the buffer after that text.
        for count in range(len(chunks), 0, -1):
            _, found, rest = buffer.rpartition("".join(chunks[:count]))
            if found:
                return rest.replace("".join(chunks[count:]), "", 1)
        return "" if chunks else buffer


class Background:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._registry: Any = None
        # The intent of each start under way. A process may print more than Hermes holds before its id is known.
        self._starts: list[str] = []
        self._followed: Recent[Followed] = Recent(MAX_PROCESSES)

    @contextmanager
    def starting(self, intent: str) -> Iterator[None]:
        """Around a terminal call that asks for a background process."""
        self._attach()
        self._starts.append(intent)
        try:
            yield
        finally:
            self._starts.remove(intent)

    def follow(self, name: str, intent: str) -> None:
        """Taps the process that a result names. Hermes also moves commands to the background by itself."""
        if process := self._attach().get(name):
            self._follow(process, intent)

    def look(self, args: Json, envelope: Json, deadline: float, viewer: Json) -> Json | None:
        """A poll, wait or kill with the tap's digest for its output. None if the process has no tap."""
        field = "output_preview" if "output_preview" in envelope else "output"
        # Newer releases take the start of an id.
        name = str(envelope.get("session_id") or args.get("session_id"))
        found = self._followed.starting_with(name if name.startswith("proc_") else f"proc_{name}")
        if args.get("action") not in LOOKS or field not in envelope or len(found) != 1:
            return None
        if envelope.get("status") in ENDED:
            found[0].end()
        return found[0].tap.look(envelope, field, deadline, viewer)

    def digests_for(self, message: str, viewer: Json) -> list[str]:
        """The whole run of each process whose completion notice is in a message."""
        deadline = self._engine.deadline()
        digests = []
        for name in dict.fromkeys(NOTICE.findall(message)):
            followed = self._followed.get(name)
            if not followed or not followed.process.exited:
                continue
            followed.end()
            envelope = {"session_id": name, "exit_code": followed.process.exit_code}
            result = followed.tap.look(envelope, "output", deadline, viewer)
            if result and result["output"].strip() not in message:
                digests.append(f"The whole output of {name}: {to_text(result)}")
        return digests

    def _attach(self) -> Any:
        with self._lock:
            if self._registry is None:
                self._registry = internals.process_registry()
                # The registry's public `on_output` has room for one listener, and Hermes' desktop app needs it.
                emit = self._registry._emit_output

                def emit_and_tap(process: Any, chunk: str, *args: Any, **kwargs: Any) -> Any:
                    self._take(process, chunk)
                    return emit(process, chunk, *args, **kwargs)

                self._registry._emit_output = emit_and_tap
            return self._registry

    def _take(self, process: Any, chunk: str) -> None:
        try:
            for intent in self._starts[-1:]:
                if process.output_buffer == chunk:
                    self._follow(process, intent)
            if chunk and (followed := self._followed.get(process.id)):
                followed.take(chunk)
        except Exception:
            log.exception("a process is no longer tapped")
            self._followed.remove(process.id)

    def _follow(self, process: Any, intent: str) -> None:
        # A pty is a screen and not a stream, and another backend has no pipe.
        if process.process is not None and not process._pty:
            self._followed.obtain(process.id, lambda: Followed(process, Tap(self._engine, process.command, intent)))
