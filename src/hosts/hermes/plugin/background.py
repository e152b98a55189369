"""Copies the output of background processes to a tap (see tap.py) as Hermes reads it. The command runs unchanged."""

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
LOOK_ACTIONS = ("poll", "wait", "kill")
ENDED_STATUSES = ("exited", "killed", "already_exited")
COMPLETION_NOTICE = re.compile(r"Background process (proc_\w+) [^\n]{0,200}\(exit code")
# How long to wait for Hermes' reader thread to finish. It takes longer only while an orphan holds the pipe open.
READER_TIMEOUT_SECONDS = 2
# How many of the latest chunks are kept, to find where the tapped text ends in Hermes' buffer.
RECENT_CHUNKS = 4


class TappedProcess:
    """A process in Hermes' registry, and its tap. The tap starts with the output that Hermes has already buffered."""

    def __init__(self, process: Any, tap: Tap) -> None:
        self.process = process
        self.tap = tap
        initial: str = process.output_buffer
        self._initial_output: str | None = initial
        self._last_chunks = deque([initial], maxlen=RECENT_CHUNKS)
        tap.feed(initial)

    def add_chunk(self, chunk: str) -> None:
        # Hermes buffers a chunk before it emits it, so the first chunk may already have been fed from the buffer.
        initial, self._initial_output = self._initial_output, None
        if initial is None or initial != self.process.output_buffer:
            self._last_chunks.append(chunk)
            self.tap.feed(chunk)

    def end(self) -> None:
        if self.tap.has_ended:
            return
        if reader := getattr(self.process, "_reader_thread", None):
            reader.join(READER_TIMEOUT_SECONDS)
        self.tap.feed(self._missed_output())
        self.tap.end()

    def _missed_output(self) -> str:
        """The output that the tap missed. A poll that finds the process gone drains its pipe into Hermes' buffer."""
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
        # The intent of each call that is starting a process. The tap must begin before the call returns the process's
        # id, since the process may overflow Hermes' buffer before then.
        self._starting_intents: list[str] = []
        self._tapped: Recent[TappedProcess] = Recent(MAX_PROCESSES)

    @contextmanager
    def starting(self, intent: str) -> Iterator[None]:
        """Wraps a terminal call that starts a background process."""
        self._hook_registry()
        self._starting_intents.append(intent)
        try:
            yield
        finally:
            self._starting_intents.remove(intent)

    def follow(self, name: str, intent: str) -> None:
        """Taps the process that a result names. Hermes also moves commands to the background by itself."""
        if process := self._hook_registry().get(name):
            self._follow(process, intent)

    def look(self, args: Json, envelope: Json, deadline: float, reader_params: Json) -> Json | None:
        """The result of a poll, wait or kill, with the tap's digest as its output. None if the process has no tap."""
        field = "output_preview" if "output_preview" in envelope else "output"
        # Newer releases accept a prefix of an id.
        name = str(envelope.get("session_id") or args.get("session_id"))
        found = self._tapped.starting_with(name if name.startswith("proc_") else f"proc_{name}")
        if args.get("action") not in LOOK_ACTIONS or field not in envelope or len(found) != 1:
            return None
        if envelope.get("status") in ENDED_STATUSES:
            found[0].end()
        return found[0].tap.look(envelope, field, deadline, reader_params)

    def digests_for(self, message: str, reader_params: Json) -> list[str]:
        """A digest of the whole output of each process whose completion notice is in the message."""
        deadline = self._engine.deadline()
        digests = []
        for name in dict.fromkeys(COMPLETION_NOTICE.findall(message)):
            tapped = self._tapped.get(name)
            if not tapped or not tapped.process.exited:
                continue
            tapped.end()
            envelope = {"session_id": name, "exit_code": tapped.process.exit_code}
            result = tapped.tap.look(envelope, "output", deadline, reader_params)
            if result and result["output"].strip() not in message:
                digests.append(f"The whole output of {name}: {to_text(result)}")
        return digests

    def _hook_registry(self) -> Any:
        with self._lock:
            if self._registry is None:
                self._registry = internals.process_registry()
                # The registry's public `on_output` takes only one listener, and Hermes' desktop app needs it.
                emit = self._registry._emit_output

                def emit_and_tap(process: Any, chunk: str, *args: Any, **kwargs: Any) -> Any:
                    self._on_output(process, chunk)
                    return emit(process, chunk, *args, **kwargs)

                self._registry._emit_output = emit_and_tap
            return self._registry

    def _on_output(self, process: Any, chunk: str) -> None:
        try:
            # A slice, since another thread may empty the list.
            for intent in self._starting_intents[-1:]:
                is_first_chunk = process.output_buffer == chunk
                if is_first_chunk:
                    self._follow(process, intent)
            tapped = self._tapped.get(process.id) if chunk else None
            if tapped:
                tapped.add_chunk(chunk)
        except Exception:
            log.exception("a process is no longer tapped")
            self._tapped.remove(process.id)

    def _follow(self, process: Any, intent: str) -> None:
        # A pty's output is a screen and not a stream, and a process on a remote backend has no pipe.
        if process.process is not None and not process._pty:
            self._tapped.get_or_create(
                process.id, lambda: TappedProcess(process, Tap(self._engine, process.command, intent))
            )
