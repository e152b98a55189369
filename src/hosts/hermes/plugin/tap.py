"""Carries one process's output to the engine. Whoever feeds it never waits for the engine."""

import threading
import time
import uuid
from collections import deque

from .call import to_text
from .child import Json
from .engine import Engine
from .faults import log
from .flood import Checker
from .lines import WholeLines
from .redaction import Redactor

# How far the engine may fall behind. Past this, text is dropped, and reported as missed.
MAX_BACKLOG_CHARS = 64_000_000
# What a piece costs in memory besides its text.
PIECE_CHARS = 150
BATCH_CHARS = 256_000
IDLE_SECONDS = 2
LAST_CHARS = 1000
# The share of its time that a look spends waiting for the backlog.
CATCH_UP_SHARE = 0.75


class Tap:
    def __init__(self, engine: Engine, command: str, intent: str = "") -> None:
        redactor = Redactor(command)
        self._engine = engine
        self._name = {"tap": uuid.uuid4().hex}
        # With each piece, since an engine that was started again knows nothing of the process.
        self._hints = {"command": redactor.mask(command), "intent": intent}
        self._lines = WholeLines(redactor)
        self._checker = Checker(redactor)
        self._changed = threading.Condition()
        # Each piece with its place in the stream.
        self._backlog: deque[tuple[int, str]] = deque()
        self._backlog_chars = 0
        self._total = 0
        self._handled = 0
        self._fed_at = time.monotonic()
        self._is_sending = False
        self._is_failing = False
        self.has_ended = False

    def feed(self, chunk: str) -> None:
        with self._changed:
            if not self.has_ended:
                self._fed_at = time.monotonic()
                self._add(self._lines.feed(chunk))

    def end(self) -> None:
        with self._changed:
            self._add(self._lines.end())
            self.has_ended = True

    def hurry(self, deadline: float) -> None:
        """Before a look that no other will follow. If the engine is still behind, it skips to the closing lines."""
        with self._changed:
            self._catch_up(deadline)
            while self._backlog and self._backlog[0][0] + len(self._backlog[0][1]) < self._total - BATCH_CHARS:
                self._backlog_chars -= len(self._backlog.popleft()[1]) + PIECE_CHARS

    def close(self) -> None:
        with self._changed:
            self.has_ended = True
            self._backlog.clear()
        self._engine.tell("tap.close", self._name)

    def look(self, envelope: Json, field: str, deadline: float, viewer: Json) -> Json | None:
        """`envelope` with a digest in `field`: of the whole run once it has ended, else of what is new to `viewer`.
        None if the engine has seen nothing of the process, or leaves this tool's results alone."""
        with self._changed:
            total = self._catch_up(deadline)
            waiting = max(0, total - self._handled)
            unfinished = self._lines.unfinished()
        result = {**envelope, field: "", **({"unfinished_line": unfinished} if unfinished else {})}
        if waiting or self._is_failing:
            # The digest lacks the latest lines, which Hermes has.
            result["last_output"] = str(envelope.get(field, ""))[-LAST_CHARS:]
        facts: Json = {"whole": self.has_ended, "total": total, "waiting": waiting, "frame": len(to_text(result))}
        facts["silentSeconds"] = time.monotonic() - self._fed_at
        if isinstance(envelope.get("exit_code"), int):
            facts["exitCode"] = envelope["exit_code"]
        answer = self._engine.call("tap.look", {**self._name, **viewer, **facts}, deadline)
        if "text" not in answer:
            return None
        result[field] = self._checker.check_digest(answer["text"])
        return {**result, "_weir": answer["note"]} if "note" in answer else result

    def _catch_up(self, deadline: float) -> int:
        """Waits a while for the engine to read all that has come so far, and gives the length of that."""
        total = self._total
        self._changed.wait_for(lambda: self._handled >= total, (deadline - time.monotonic()) * CATCH_UP_SHARE)
        return total

    def _add(self, text: str) -> None:
        if not text:
            return
        self._backlog.append((self._total, text))
        self._total += len(text)
        self._backlog_chars += len(text) + PIECE_CHARS
        while self._backlog_chars > MAX_BACKLOG_CHARS:
            # One gap near the end: the first failure and the closing lines are what matter most.
            index = len(self._backlog) * 15 // 16
            self._backlog_chars -= len(self._backlog[index][1]) + PIECE_CHARS
            del self._backlog[index]
        if not self._is_sending:
            threading.Thread(target=self._send_all, name="weir-tap", daemon=True).start()
            self._is_sending = True
        self._changed.notify_all()

    def _next_batch(self) -> tuple[int, str] | None:
        with self._changed:
            if not self._backlog:
                self._handled = self._total
            self._changed.notify_all()
            if not self._changed.wait_for(lambda: self._backlog, IDLE_SECONDS):
                self._is_sending = False
                return None
            start = end = self._handled = self._backlog[0][0]
            pieces = []
            while self._backlog and self._backlog[0][0] == end and end - start < BATCH_CHARS:
                pieces.append(self._backlog.popleft()[1])
                end += len(pieces[-1])
            self._backlog_chars -= end - start + PIECE_CHARS * len(pieces)
            return start, "".join(pieces)

    def _send_all(self) -> None:
        while batch := self._next_batch():
            at, text = batch
            try:
                # First, so that no time goes into redaction while there is no engine.
                self._engine.start()
                masked, checked = self._checker.check(text)
                piece = {"text": masked, "checked": checked, "at": at, "chars": len(text)}
                self._engine.call("tap.write", {**self._name, **self._hints, **piece})
                self._is_failing = False
            except Exception as error:
                if not self._is_failing:
                    log.warning("output of a process is being missed: %s", error)
                self._is_failing = True
