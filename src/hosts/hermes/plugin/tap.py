"""Carries one process's output to the engine. Whoever feeds it only adds to a backlog, and waits for nothing.

A thread takes the backlog in batches, has each one cleaned, and sends it on while the next is cleaned.
"""

import threading
import time
import uuid

from .backlog import BATCH_CHARS, Backlog, Batch
from .call import to_text
from .child import Json
from .cleaner import Cleaner, Piece
from .engine import Engine
from .faults import log
from .flood import check_digest
from .redaction import Redactor
from .worker import MovingCleaner

IDLE_SECONDS = 2
# Heavy output is left to gather for this long, since each batch takes some of Hermes' time however small it is.
GATHER_SECONDS = 0.02
GIVE_WAY_SECONDS = 1
LAST_CHARS = 1000
# The share of its time that a look spends waiting for the backlog.
CATCH_UP_SHARE = 0.75


class Tap:
    def __init__(self, engine: Engine, command: str, intent: str = "") -> None:
        self._redactor = Redactor(command)
        self._engine = engine
        self._name = {"tap": uuid.uuid4().hex}
        # With each piece, since an engine that was started again knows nothing of the process.
        self._hints = {"command": self._redactor.mask(command), "intent": intent}
        self._cleaner = MovingCleaner(Cleaner(self._redactor))
        self._unchecked_words: set[bytes] = set()
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)
        self._backlog = Backlog()
        self._fed_at = time.monotonic()
        # How far the stream has been dealt with, and whether that includes its end.
        self._handled = (0, False)
        # Where the whole lines among that end, and what follows them.
        self._lines_end = 0
        self._unfinished = ""
        self._is_sending = False
        self._is_failing = False
        self.has_ended = False

    def feed(self, chunk: str) -> None:
        """Runs for every read that Hermes makes, so it must do next to nothing."""
        with self._lock:
            if chunk and not self.has_ended:
                self._fed_at = time.monotonic()
                if self._backlog.is_empty:
                    self._wake_sender()
                self._backlog.add(chunk)

    def end(self) -> None:
        with self._lock:
            if not self.has_ended:
                self._wake_sender()
                self._backlog.end()
                self.has_ended = True

    def hurry(self, deadline: float) -> None:
        """Before a look that no other will follow. If the engine is still behind, it skips to the closing lines."""
        with self._lock:
            self._catch_up(deadline)
            self._backlog.skip_to_closing_lines()

    def close(self) -> None:
        with self._lock:
            self.has_ended = True
            self._backlog = Backlog()
        self._engine.tell("tap.close", self._name)

    def look(self, envelope: Json, field: str, deadline: float, viewer: Json) -> Json | None:
        """`envelope` with a digest in `field`: of the whole run once it has ended, else of what is new to `viewer`.
        None if the engine has seen nothing of the process, or leaves this tool's results alone."""
        with self._lock:
            waiting = self._catch_up(deadline)
            total, unfinished = self._lines_end, "" if waiting else self._unfinished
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
        result[field] = check_digest(answer["text"], self._unchecked_words, self._redactor)
        return {**result, "_weir": answer["note"]} if "note" in answer else result

    def _catch_up(self, deadline: float) -> int:
        """Waits a while for the engine to read all that has come so far, and gives how much of that it has not."""
        total, has_ended = self._backlog.total, self.has_ended
        seconds = (deadline - time.monotonic()) * CATCH_UP_SHARE
        if self._changed.wait_for(lambda: self._handled >= (total, has_ended), seconds):
            return 0
        return total - self._lines_end

    def _wake_sender(self) -> None:
        if not self._is_sending:
            threading.Thread(target=self._send_all, name="weir-tap", daemon=True).start()
            self._is_sending = True
        self._changed.notify_all()

    def _next_batch(self) -> Batch | None:
        with self._lock:
            self._changed.wait_for(lambda: not self._backlog.is_empty or self.has_ended, IDLE_SECONDS)
            return None if self._backlog.is_empty else self._backlog.take()

    def _send_all(self) -> None:
        while True:
            self._send_until_pause()
            self._cleaner.rest()
            with self._lock:
                if self._backlog.is_empty:
                    self._is_sending = False
                    return

    def _send_until_pause(self) -> None:
        delivery: threading.Thread | None = None
        while batch := self._next_batch():
            if self._cleaner.would_move(batch):
                self._give_way()
            try:
                piece = self._cleaner.clean(batch)
                self._unchecked_words |= piece.unchecked_words
            except Exception as error:
                self._fail(error)
                piece = Piece.empty_at(batch.end)
            if delivery:
                delivery.join()
            delivery = threading.Thread(target=self._deliver, args=(batch, piece), name="weir-tap", daemon=True)
            delivery.start()
            if self._cleaner.has_moved and not batch.waiting:
                time.sleep(GATHER_SECONDS)
        if delivery:
            delivery.join()

    def _give_way(self) -> None:
        """Leaves the processors to a burst of output, which is often all that the command does."""
        until = time.monotonic() + GIVE_WAY_SECONDS
        while time.monotonic() < until:
            total = self._backlog.total
            time.sleep(GATHER_SECONDS)
            if self._backlog.total - total < BATCH_CHARS:
                return

    def _deliver(self, batch: Batch, piece: Piece) -> None:
        try:
            if piece.end > piece.at:
                fields = {"text": piece.text, "checked": piece.checked, "at": piece.at, "chars": piece.end - piece.at}
                self._engine.call("tap.write", {**self._name, **self._hints, **fields})
                self._is_failing = False
        except Exception as error:
            self._fail(error)
        with self._lock:
            self._handled = (batch.end, batch.ends_stream)
            self._lines_end, self._unfinished = piece.end, piece.unfinished
            self._changed.notify_all()

    def _fail(self, error: Exception) -> None:
        if not self._is_failing:
            log.warning("output of a process is being missed: %s", error)
        self._is_failing = True
