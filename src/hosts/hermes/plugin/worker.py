"""Runs a tap's cleaner in a separate Python process while output is heavy.

Hermes reads a process 4 KB at a time, and needs the GIL for each read. Any busy thread in Hermes would delay those
reads, and so slow the command.
"""

import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from . import redaction
from .backlog import Batch
from .child import widen_pipes
from .cleaner import CleanBatch, Cleaner
from .faults import failing_open, log

# Up to this much output without a pause is checked in Hermes, which is faster than starting a worker.
MAX_LIGHT_CHARS = 100_000
# The worker finds modules where Hermes does, and knows this package by the same name, which pickles refer to.
BOOTSTRAP = """
import importlib, sys, types
package, folder, *sys.path = sys.argv[1:]
name = package
while name:
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [folder]
    name = name.rpartition(".")[0]
importlib.import_module(f"{package}.worker").serve()
"""


def send(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream)
    stream.flush()


class Worker:
    """Its methods raise if the process has ended, or if the redactor cannot be copied to it."""

    def __init__(self, cleaner: Cleaner) -> None:
        self._unsent_cleaner: Cleaner | None = cleaner
        # -P keeps the project's folder off the path, and an empty entry would put it back.
        arguments = [str(__package__), str(Path(__file__).parent), *filter(None, sys.path)]
        command = [sys.executable, "-B", "-P", "-c", BOOTSTRAP, *arguments]
        # A new session keeps Ctrl-C in Hermes' terminal from reaching the worker, which exits when its stdin closes.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
        )
        self._requests, self._answers = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        widen_pipes(self._requests, self._answers)

    def clean(self, batch: Batch) -> CleanBatch:
        return cast(CleanBatch, self._request(batch))

    def fetch_cleaner(self) -> Cleaner:
        """Returns the cleaner with its current state."""
        return cast(Cleaner, self._request(None))

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answers.close()
        with suppress(OSError):
            self._requests.close()

    def _request(self, batch: Batch | None) -> Any:
        if self._unsent_cleaner:
            send(self._requests, self._unsent_cleaner)
            self._unsent_cleaner = None
        # The rules are sent with each batch, since Hermes may learn of another secret at any time.
        send(self._requests, (redaction.current_rules(), batch))
        return pickle.load(self._answers)


def serve() -> None:
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    # Hermes' modules may print as they load.
    sys.stdout = sys.stderr
    cleaner = pickle.load(requests)
    with suppress(EOFError):
        while True:
            rules, batch = pickle.load(requests)
            redaction.adopt_rules(rules)
            send(answers, cleaner.clean(batch) if batch else cleaner)


class OffloadingCleaner:
    """Cleans light output in Hermes' process, and heavy output in a worker. If the worker fails, Hermes takes over."""

    def __init__(self, cleaner: Cleaner) -> None:
        self._cleaner = cleaner
        self._worker: Worker | None = None
        self._worker_allowed = True
        self._chars_since_pause = 0

    @property
    def uses_worker(self) -> bool:
        return self._worker is not None

    def needs_worker(self, batch: Batch) -> bool:
        return (
            self._worker_allowed
            and not self.uses_worker
            and self._chars_since_pause + len(batch.text) > MAX_LIGHT_CHARS
        )

    def clean(self, batch: Batch) -> CleanBatch:
        is_heavy = self.uses_worker or self.needs_worker(batch)
        self._chars_since_pause += len(batch.text)
        if is_heavy:
            try:
                self._worker = self._worker or Worker(self._cleaner)
                return self._worker.clean(batch)
            except Exception as error:
                # The local cleaner treats all that the worker has processed as a gap in the stream.
                log.warning("output is checked inside Hermes, which may slow the command: %s", type(error).__name__)
                self._worker_allowed = False
                self._stop_worker()
        return self._cleaner.clean(batch)

    def release_worker(self) -> None:
        """Called when the output pauses or ends, so that no worker sits idle for a quiet process."""
        self._chars_since_pause = 0
        if self._worker:
            with failing_open(on_error="a line of output may be missed"):
                self._cleaner = self._worker.fetch_cleaner()
        self._stop_worker()

    def _stop_worker(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None
