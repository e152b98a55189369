"""A tap streams one process's output to the engine, Weir's Node process. A look asks for a digest of it so far.

Feeding a tap only adds to a backlog, and never blocks.
A thread takes the backlog in batches, masks the secrets in each, and sends it while the next batch is masked.
"""

import threading
import time
import uuid

from .backlog import BATCH_CHARS, Backlog, Batch
from .call import to_text
from .child import Json
from .cleaner import CleanBatch, Cleaner
from .engine import Engine
from .faults import log
from .flood import check_digest
from .redaction import Redactor
from .worker import OffloadingCleaner

# The sending thread ends after this long without output.
IDLE_SECONDS = 2
# Heavy output accumulates for this long between batches, since even a small batch takes some of Hermes' time.
BATCH_DELAY_SECONDS = 0.02
# The longest that starting a worker is put off while a burst of output lasts.
MAX_BURST_WAIT_SECONDS = 1
# How much of Hermes' own output is added to a result when the engine is behind.
LAST_OUTPUT_CHARS = 1000
# The share of its time that a look spends waiting for the backlog.
CATCH_UP_SHARE = 0.75


class Tap:
    def __init__(self, engine: Engine, command: str, intent: str = "", is_foreground: bool = False) -> None:
        self._redactor = Redactor(command)
        self._engine = engine
        self._id_param = {"tap": uuid.uuid4().hex}
        # Sent with each batch, since a restarted engine knows nothing of the process.
        self._hints = {"command": self._redactor.mask(command), "intent": intent, "foreground": is_foreground}
        self._cleaner = OffloadingCleaner(Cleaner(self._redactor))
        self._unchecked_words: set[bytes] = set()
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)
        self._backlog = Backlog()
        self._fed_at = time.monotonic()
        # The offset up to which the stream has been processed, and whether that includes its end.
        self._progress = (0, False)
        # The offset at which the last whole line ends, and the unfinished line after it.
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

    def skip_if_behind(self, deadline: float) -> None:
        """Called before the final look. If the engine does not catch up in time, the tap skips to the last lines."""
        with self._lock:
            self._catch_up(deadline)
            self._backlog.skip_to_last_batch()

    def close(self) -> None:
        with self._lock:
            self.has_ended = True
            self._backlog = Backlog()
        self._engine.notify("tap.close", self._id_param)

    def look(self, envelope: Json, field: str, deadline: float, reader_params: Json) -> Json | None:
        """Returns `envelope` with a digest in `field`: of the whole run if it has ended, else of what is new.

        `envelope` is the tool's JSON result, and `field` the key under which it holds the output.
        Returns None if the engine has seen nothing of the process, or never changes this tool's results.
        """
        with self._lock:
            waiting = self._catch_up(deadline)
            total, unfinished = self._lines_end, "" if waiting else self._unfinished
        result = {**envelope, field: "", **({"unfinished_line": unfinished} if unfinished else {})}
        if waiting or self._is_failing:
            # The digest lacks the latest lines, which Hermes has.
            result["last_output"] = str(envelope.get(field, ""))[-LAST_OUTPUT_CHARS:]
        # "frame" is how many characters the result takes without the digest.
        status: Json = {"whole": self.has_ended, "total": total, "waiting": waiting, "frame": len(to_text(result))}
        status["silentSeconds"] = time.monotonic() - self._fed_at
        if isinstance(envelope.get("exit_code"), int):
            status["exitCode"] = envelope["exit_code"]
        answer = self._engine.call("tap.look", {**self._id_param, **reader_params, **status}, deadline)
        if "text" not in answer:
            return None
        result[field] = check_digest(answer["text"], self._unchecked_words, self._redactor)
        return {**result, "_weir": answer["note"]} if "note" in answer else result

    def _catch_up(self, deadline: float) -> int:
        """Waits a while for the engine to read the output so far. Returns how many characters it has not read."""
        total, has_ended = self._backlog.total, self.has_ended
        seconds = (deadline - time.monotonic()) * CATCH_UP_SHARE
        if self._changed.wait_for(lambda: self._progress >= (total, has_ended), seconds):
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
            self._cleaner.release_worker()
            with self._lock:
                if self._backlog.is_empty:
                    self._is_sending = False
                    return

    def _send_until_pause(self) -> None:
        delivery: threading.Thread | None = None
        while batch := self._next_batch():
            if self._cleaner.needs_worker(batch):
                self._wait_out_burst()
            try:
                cleaned = self._cleaner.clean(batch)
                self._unchecked_words |= cleaned.unchecked_words
            except Exception as error:
                self._log_failure(error)
                cleaned = CleanBatch.empty_at(batch.end)
            if delivery:
                delivery.join()
            delivery = threading.Thread(target=self._deliver, args=(batch, cleaned), name="weir-tap", daemon=True)
            delivery.start()
            if self._cleaner.uses_worker and not batch.waiting:
                time.sleep(BATCH_DELAY_SECONDS)
        if delivery:
            delivery.join()

    def _wait_out_burst(self) -> None:
        """Leaves the CPUs to the command during a burst of output, which is often all that the command does."""
        until = time.monotonic() + MAX_BURST_WAIT_SECONDS
        while time.monotonic() < until:
            total = self._backlog.total
            time.sleep(BATCH_DELAY_SECONDS)
            if self._backlog.total - total < BATCH_CHARS:
                return

    def _deliver(self, batch: Batch, cleaned: CleanBatch) -> None:
        try:
            if cleaned.end > cleaned.offset:
                fields = {
                    "text": cleaned.text,
                    "checked": cleaned.checked,
                    "at": cleaned.offset,
                    "chars": cleaned.end - cleaned.offset,
                }
                self._engine.call("tap.write", {**self._id_param, **self._hints, **fields})
                self._is_failing = False
        except Exception as error:
            self._log_failure(error)
        with self._lock:
            self._progress = (batch.end, batch.ends_stream)
            self._lines_end, self._unfinished = cleaned.end, cleaned.unfinished
            self._changed.notify_all()

    def _log_failure(self, error: Exception) -> None:
        if not self._is_failing:
            log.warning("output of a process is being missed: %s", error)
        self._is_failing = True
