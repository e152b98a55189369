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

# Up to here, output is only held. It costs nothing unless Hermes cuts it, and can then be checked whole in seconds.
MAX_HELD_CHARS = 5_000_000
# Enough of the end to find it in Hermes' result.
END_CHARS = 16_000
MAX_CALLS = 16
# About one batch of full reads.
CHUNKS_A_FEED = 64


class Capture:
    """One try of one command. Its output is in `chunks`, less the start that has gone to `tap`."""

    def __init__(self, open_tap: Callable[[], Tap]) -> None:
        self.chunks: list[str] = []
        self.tap: Tap | None = None
        self._open_tap = open_tap
        self._room = MAX_HELD_CHARS
        self._end = ""
        self._lock = threading.Lock()
        self._is_closed = False

    def take(self, chunk: str) -> None:
        """Runs for every read that Hermes makes. Nobody looks before the end, so the tap is fed in bulk."""
        if self._is_closed:
            return
        self.chunks.append(chunk)
        self._room -= len(chunk)
        if self._room < 0:
            with self._lock:
                self._pass_on()

    def finish(self) -> str:
        """Feeds the tap the rest, and gives the output's end. A daemon may go on writing to the command's pipe."""
        with self._lock:
            self._pass_on()
            self._is_closed = True
            return self._end

    def _pass_on(self) -> None:
        if self._is_closed:
            return
        self.tap = self.tap or self._open_tap()
        chunks, self.chunks, self._room = self.chunks, [], BATCH_CHARS
        for at in range(0, len(chunks), CHUNKS_A_FEED):
            text = "".join(chunks[at : at + CHUNKS_A_FEED])
            self.tap.feed(text)
            self._end = (self._end + text[-END_CHARS:])[-END_CHARS:]

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        if self.tap:
            self.tap.close()


# Set while a terminal call runs. It gives a new capture for each try that Hermes makes.
open_capture: ContextVar[Callable[[], Capture] | None] = ContextVar("weir_open_capture", default=None)


def tee(append: Callable[[str], None], capture: Capture) -> Callable[[str], None]:
    def append_and_take(text: str) -> None:
        append(text)
        # `failing_open` would cost a third as much as the read itself.
        try:
            capture.take(text)
        except Exception:
            log.exception("a piece of a command's output is missed")

    return append_and_take


@cache
def attach() -> None:
    """All of a command's output passes through a collector."""
    collector = internals.collector_class()
    initialize = collector.__init__

    def initialize_and_tap(self: Any, *args: Any, **kwargs: Any) -> None:
        initialize(self, *args, **kwargs)
        with failing_open("a command is not tapped"):
            # Hermes runs commands of its own with collectors that have no limit.
            if (make := open_capture.get()) and self.max_chars < sys.maxsize:
                self.append = tee(self.append, make())

    collector.__init__ = initialize_and_tap


class Foreground:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._captures: Recent[Capture] = Recent(MAX_CALLS)

    @contextmanager
    def capturing(self, call: Call, intent: str) -> Iterator[None]:
        def make() -> Capture:
            self.discard(call)
            return self._captures.obtain(call.key, lambda: Capture(lambda: Tap(self._engine, call.command, intent)))

        attach()
        token = open_capture.set(make)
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
