"""One `weir serve` process, and the JSON-RPC that it speaks."""

import itertools
import json
import queue
import subprocess
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any

from .faults import EngineError, log

Json = dict[str, Any]


def encoded(value: object) -> bytes:
    """As JSON. Bytes are taken to be JSON already."""
    return value if isinstance(value, bytes) else json.dumps(value).encode()


class Child:
    """Threads of its own do all reading and writing, so that a full pipe holds up no caller."""

    def __init__(self, command: list[str], env: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        # A session of its own keeps Ctrl-C in Hermes' terminal away from it. It ends when its stdin does.
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, start_new_session=True)
        self._why_ended = ""
        self.last_answer_at: float | None = None
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._open: dict[int, Future[Json]] = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        for loop, stream in (
            (self._write, self._process.stdin),
            (self._read, self._process.stdout),
            (self._log, self._process.stderr),
        ):
            threading.Thread(target=loop, args=(stream,), name="weir-engine", daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return not self._why_ended

    def send(self, method: str, params: Json) -> Future[Json]:
        answer: Future[Json] = Future()
        number = next(self._ids)
        members = b",".join(encoded(name) + b":" + encoded(value) for name, value in params.items())
        line = b'{"jsonrpc":"2.0","id":%d,"method":%b,"params":{%b}}\n' % (number, encoded(method), members)
        with self._lock:
            if not self.is_alive:
                raise EngineError(self._why_ended)
            self._open[number] = answer
        self._outbox.put(line)
        return answer

    def stop(self, reason: str) -> None:
        with self._lock:
            self._why_ended = self._why_ended or reason
            unanswered, self._open = self._open, {}
        self._process.kill()
        self._outbox.put(None)
        for answer in unanswered.values():
            answer.set_exception(EngineError(reason))

    def _write(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:
            while line := self._outbox.get():
                stdin.write(line)
                stdin.flush()

    def _read(self, stdout: IO[bytes]) -> None:
        with stdout:
            for line in stdout:
                try:
                    self._settle(json.loads(line))
                except (ValueError, LookupError, AttributeError):
                    log.warning("the engine wrote a line that is no answer")
        self.stop("the engine has ended")
        self._process.wait()

    def _settle(self, message: Json) -> None:
        self.last_answer_at = time.monotonic()
        outcome = EngineError(message["error"]["message"]) if message.get("error") else message["result"]
        with self._lock:
            answer = self._open.pop(message["id"], None)
        if answer is None:
            return
        if isinstance(outcome, EngineError):
            answer.set_exception(outcome)
        else:
            answer.set_result(outcome)

    @staticmethod
    def _log(stderr: IO[bytes]) -> None:
        with stderr:
            for line in stderr:
                log.warning("the engine says: %s", line.decode(errors="replace").rstrip())
