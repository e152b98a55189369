"""Runs a tap's cleaner in a Python process of its own while output is heavy.

Hermes reads a process 4 KB at a time, and needs the interpreter's lock for each read. Any busy thread in Hermes
would hold those reads up, and with them the command.
"""

import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from . import redaction
from .backlog import Batch
from .cleaner import Cleaner, Piece
from .faults import failing_open, log

# So much output without a pause takes Hermes less time to check than a worker takes to start.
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
        self._unsent: Cleaner | None = cleaner
        # -P keeps the project's folder off the path, and an empty entry would put it back.
        arguments = [str(__package__), str(Path(__file__).parent), *filter(None, sys.path)]
        command = [sys.executable, "-B", "-P", "-c", BOOTSTRAP, *arguments]
        # A session of its own keeps Ctrl-C in Hermes' terminal away from it. It ends when its stdin does.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
        )
        self._requests, self._answers = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)

    def clean(self, batch: Batch) -> Piece:
        return cast(Piece, self._ask(batch))

    def hand_back(self) -> Cleaner:
        """The cleaner as it is now."""
        return cast(Cleaner, self._ask(None))

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answers.close()
        with suppress(OSError):
            self._requests.close()

    def _ask(self, batch: Batch | None) -> Any:
        if self._unsent:
            send(self._requests, self._unsent)
            self._unsent = None
        # With each batch, since Hermes may learn of another secret at any time.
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


class MovingCleaner:
    """Cleans light output in Hermes, and heavy output in a worker. If that fails, it goes on in Hermes."""

    def __init__(self, cleaner: Cleaner) -> None:
        self._cleaner = cleaner
        self._worker: Worker | None = None
        self._may_move = True
        self._chars = 0

    @property
    def has_moved(self) -> bool:
        return self._worker is not None

    def would_move(self, batch: Batch) -> bool:
        return self._may_move and not self.has_moved and self._chars + len(batch.text) > MAX_LIGHT_CHARS

    def clean(self, batch: Batch) -> Piece:
        uses_worker = self.has_moved or self.would_move(batch)
        self._chars += len(batch.text)
        if uses_worker:
            try:
                self._worker = self._worker or Worker(self._cleaner)
                return self._worker.clean(batch)
            except Exception as error:
                # The cleaner that stayed behind takes all that it has not seen for a gap.
                log.warning("output is checked inside Hermes, which may slow the command: %s", type(error).__name__)
                self._may_move = False
                self._stop_worker()
        return self._cleaner.clean(batch)

    def rest(self) -> None:
        """For when the output pauses or ends, so that no worker waits for a quiet process."""
        self._chars = 0
        if self._worker:
            with failing_open("a line of output may be missed"):
                self._cleaner = self._worker.hand_back()
        self._stop_worker()

    def _stop_worker(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None
