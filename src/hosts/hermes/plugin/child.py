"""One `weir serve` process, and the JSON-RPC that it speaks."""

import importlib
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

# The backslash comes first, since the other escapes add one.
ESCAPES = {b"\\": b"\\\\", b'"': b'\\"', b"\n": b"\\n", b"\r": b"\\r", b"\t": b"\\t"}
ORDINARY_BYTES = bytes(range(ord(" "), 256)) + b"".join(ESCAPES)
PIPE_BYTES = 512 * 1024


def to_json_bytes(value: object) -> bytes:
    """Encodes a value as JSON. A `bytes` value is assumed to be JSON already."""
    return value if isinstance(value, bytes) else json.dumps(value).encode()


def text_to_json_bytes(text: str) -> bytes:
    """Four times as fast as `json.dumps` on ordinary output."""
    data = text.encode(errors="replace")
    if data.translate(None, ORDINARY_BYTES):
        return to_json_bytes(text)
    for byte, escape in ESCAPES.items():
        data = data.replace(byte, escape)
    return b'"%b"' % data


def widen_pipes(*pipes: IO[bytes] | None) -> None:
    """Lets a whole batch be written at once, where the system allows that."""
    with suppress(ImportError, AttributeError, OSError):
        fcntl = importlib.import_module("fcntl")
        for pipe in pipes:
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


class Child:
    """Background threads do all reading and writing, so that a full pipe never blocks a caller."""

    def __init__(self, command: list[str], env: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        # A new session keeps Ctrl-C in Hermes' terminal from reaching the child, which exits when its stdin closes.
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, start_new_session=True)
        widen_pipes(self._process.stdin)
        self._end_reason = ""
        self.last_answer_at: float | None = None
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._pending: dict[int, Future[Json]] = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        for loop, stream in (
            (self._write, self._process.stdin),
            (self._read, self._process.stdout),
            (self._log, self._process.stderr),
        ):
            threading.Thread(target=loop, args=(stream,), name="weir-engine", daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return not self._end_reason

    def send(self, method: str, params: Json) -> Future[Json]:
        answer: Future[Json] = Future()
        request_id = next(self._ids)
        members = b",".join(to_json_bytes(name) + b":" + to_json_bytes(value) for name, value in params.items())
        line = b'{"jsonrpc":"2.0","id":%d,"method":%b,"params":{%b}}\n' % (request_id, to_json_bytes(method), members)
        with self._lock:
            if not self.is_alive:
                raise EngineError(self._end_reason)
            self._pending[request_id] = answer
        self._outbox.put(line)
        return answer

    def stop(self, reason: str) -> None:
        with self._lock:
            self._end_reason = self._end_reason or reason
            unanswered, self._pending = self._pending, {}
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
                    self._resolve(json.loads(line))
                except (ValueError, LookupError, AttributeError):
                    log.warning("the engine wrote a line that is not a JSON-RPC response")
        self.stop("the engine has ended")
        self._process.wait()

    def _resolve(self, message: Json) -> None:
        self.last_answer_at = time.monotonic()
        outcome = EngineError(message["error"]["message"]) if message.get("error") else message["result"]
        with self._lock:
            answer = self._pending.pop(message["id"], None)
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
