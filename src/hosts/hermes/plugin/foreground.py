"""Recovers the middle that Hermes cuts from long foreground output, from its saved copy or from a tap."""

import importlib
import re
import sys
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from .child import Json, log
from .engine import Engine
from .recent import Recent
from .tap import Tap

CUT = re.compile(r"\.\.\. \[OUTPUT TRUNCATED - [\d,]+ chars omitted out of [\d,]+ total\] \.\.\.\s*")
CAPPED = re.compile(r"\n\.\.\. \[spill capped at [\d,]+ chars\] \.\.\.\s*")
# What Hermes adds to the output of a command that it ended.
ENDING = re.compile(r"\n\[Command (?:timed out after [\d.]+s|interrupted)\]$")
COLLECTOR_MODULES = ("tools.environments.base_output", "tools.environments.base")
# Hermes caps its copy at 5,000,000 characters.
MAX_SAVED_CHARS = 20_000_000
CHUNK_CHARS = 64_000
MAX_CALLS = 16

# Set while a terminal call runs. It gives a new tap for each try that Hermes makes.
open_tap: ContextVar[Callable[[], Tap] | None] = ContextVar("weir_open_tap", default=None)


def collector_class() -> Any:
    for name in COLLECTOR_MODULES:
        try:
            return importlib.import_module(name)._BoundedOutputCollector
        except (ImportError, AttributeError):
            continue
    raise ImportError("this Hermes collects foreground output in a way that Weir does not know")


def tap_collectors() -> None:
    """All of a command's output passes through a collector, which keeps only its two ends."""
    collector = collector_class()
    initialize = collector.__init__

    def initialize_and_tap(self: Any, *args: Any, **kwargs: Any) -> None:
        initialize(self, *args, **kwargs)
        try:
            # Hermes runs commands of its own with collectors that have no limit.
            if (make := open_tap.get()) and self.max_chars < sys.maxsize:
                self.append = tee(self.append, make())
        except Exception:
            log.exception("a command is not tapped")

    collector.__init__ = initialize_and_tap


def tee(append: Callable[[str], None], tap: Tap) -> Callable[[str], None]:
    def append_and_feed(text: str) -> None:
        append(text)
        try:
            tap.feed(text)
        except Exception:
            log.exception("a command is no longer tapped")
            tap.close()

    return append_and_feed


def saved_copy(envelope: Json) -> Path | None:
    """Hermes' own copy of the output, if it made one. No other file is opened."""
    path = Path(str(envelope.get("full_output_path"))).resolve()
    return path if path.parent.parts[-2:] == ("cache", "terminal-output") and path.is_file() else None


def feed_saved(tap: Tap, path: Path, envelope: Json) -> None:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        text, *capped = CAPPED.split(file.read(MAX_SAVED_CHARS), maxsplit=1)
    if capped:
        # The cap and the start of the result's own tail both cut through a line.
        text = text[: max(text.rfind("\n"), 0)]
    for start in range(0, len(text), CHUNK_CHARS):
        tap.feed(text[start : start + CHUNK_CHARS])
    if capped:
        tail = ENDING.sub("", CUT.split(envelope["output"])[-1]).partition("\n")[2]
        tap.skip(max(1, int(envelope.get("output_total_chars", 0)) - len(text) - len(tail)))
        tap.feed(tail)


class Foreground:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._is_attached = False
        self._taps: Recent[Tap] = Recent(MAX_CALLS)

    def run(self, call: str, command: str, run: Callable[[], Any]) -> Any:
        """Runs a terminal call with a tap."""
        if not self._is_attached:
            self._is_attached = True
            tap_collectors()

        def make() -> Tap:
            self.discard(call)
            return self._taps.obtain(call, lambda: Tap(self._engine, command))

        token = open_tap.set(make)
        try:
            return run()
        finally:
            open_tap.reset(token)

    def whole_output(self, call: str, command: str, envelope: Json) -> Tap | None:
        """A tap that holds more than the result does, if Hermes has cut the result."""
        output = envelope.get("output")
        if not isinstance(output, str) or not CUT.search(output):
            return None
        tap = self._taps.get(call)
        if tap is None and (path := saved_copy(envelope)):
            tap = self._taps.obtain(call, lambda: Tap(self._engine, command))
            feed_saved(tap, path, envelope)
        if tap is None or tap.has_ended:
            return None
        if ending := ENDING.search(output):
            tap.feed(ending[0])
        tap.end()
        return tap

    def discard(self, call: str) -> None:
        if tap := self._taps.get(call):
            self._taps.remove(call)
            tap.close()
