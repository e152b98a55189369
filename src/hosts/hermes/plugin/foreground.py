"""Follows the whole output of a foreground command, of which Hermes keeps only the two ends."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from . import internals
from .backlog import BATCH_CHARS
from .call import Call
from .engine import Engine
from .faults import failing_open, log
from .recent import Recent
from .tap import Tap

# Up to this size, output is only buffered. That costs nothing unless Hermes cuts the result, and the buffer can then be
# checked whole in seconds.
MAX_HELD_CHARS = 5_000_000
# How much of the output's end is kept, to locate that end in Hermes' result.
END_CHARS = 16_000
MAX_CALLS = 16
# This many full reads make about one batch.
CHUNKS_PER_FEED = 64


class Capture:
    """The output of one attempt to run a command. It is in `chunks`, except for what has been fed to `tap` already."""

    def __init__(self, open_tap: Callable[[], Tap]) -> None:
        self.chunks: list[str] = []
        self.tap: Tap | None = None
        self._open_tap = open_tap
        self._chars_until_flush = MAX_HELD_CHARS
        self._end = ""
        self._lock = threading.Lock()
        self._is_closed = False

    def add_chunk(self, chunk: str) -> None:
        """Runs for every read that Hermes makes. No digest is needed before the end, so the tap is fed in bulk."""
        if self._is_closed:
            return
        self.chunks.append(chunk)
        self._chars_until_flush -= len(chunk)
        if self._chars_until_flush < 0:
            with self._lock:
                self._flush()

    def finish(self) -> str:
        """Feeds the rest to the tap, and returns the output's end. Later writes, as by a daemon, are ignored."""
        with self._lock:
            self._flush()
            self._is_closed = True
            return self._end

    def _flush(self) -> None:
        if self._is_closed:
            return
        self.tap = self.tap or self._open_tap()
        chunks, self.chunks, self._chars_until_flush = self.chunks, [], BATCH_CHARS
        for start in range(0, len(chunks), CHUNKS_PER_FEED):
            text = "".join(chunks[start : start + CHUNKS_PER_FEED])
            self.tap.feed(text)
            self._end = (self._end + text[-END_CHARS:])[-END_CHARS:]

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        if self.tap:
            self.tap.close()


# Set while a terminal call runs. The function creates a new capture for each attempt that Hermes makes.
open_capture: ContextVar[Callable[[], Capture] | None] = ContextVar("weir_open_capture", default=None)


def tee(append: Callable[[str], None], capture: Capture) -> Callable[[str], None]:
    def append_and_capture(text: str) -> None:
        append(text)
        # A plain `try`, since `failing_open` would cost a third as much as the read itself.
        try:
            capture.add_chunk(text)
        except Exception:
            log.exception("a piece of a command's output is missed")

    return append_and_capture


@cache
def patch_collector() -> None:
    """Patches Hermes' collector class, through which all of a command's output passes."""
    collector = internals.collector_class()
    initialize = collector.__init__

    def initialize_and_tap(self: Any, *args: Any, **kwargs: Any) -> None:
        initialize(self, *args, **kwargs)
        with failing_open(on_error="a command is not tapped"):
            # Hermes' internal commands use collectors without a limit, and are not tapped.
            new_capture = open_capture.get()
            if new_capture and self.max_chars < sys.maxsize:
                self.append = tee(self.append, new_capture())

    collector.__init__ = initialize_and_tap


class Foreground:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._captures: Recent[Capture] = Recent(MAX_CALLS)

    @contextmanager
    def capturing(self, call: Call, intent: str) -> Iterator[None]:
        def new_capture() -> Capture:
            self.discard(call)
            return self._captures.get_or_create(
                call.key, lambda: Capture(lambda: Tap(self._engine, call.command, intent, is_foreground=True))
            )

        patch_collector()
        token = open_capture.set(new_capture)
        try:
            yield
        finally:
            open_capture.reset(token)

    def capture_of(self, call: Call) -> Capture | None:
        return self._captures.get(call.key)

    def discard(self, call: Call) -> None:
        if capture := self._captures.get(call.key):
            self._captures.remove(call.key)
            capture.close()
