"""Keeps one `weir serve` child running: starts it on first use, and replaces it when it dies or ignores a ping."""

import os
import shutil
import threading
import time
from concurrent.futures import wait

from .child import Child, Json
from .faults import EngineError, log
from .settings import Settings

# As fractions of the deadline: how long an answer may take before the child is pinged, and how long the ping may take.
PING_AFTER = 0.1
PING_TIMEOUT = 0.4
# After this many children in a row have died without answering, no child is started for PAUSE_SECONDS.
MAX_FAILED_STARTS = 3
PAUSE_SECONDS = 60


class Engine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._child: Child | None = None
        self._failed_starts = 0
        self._started_at = 0.0
        self._is_stopped = False

    def deadline(self) -> float:
        """The time by which work that starts now must be done."""
        return time.monotonic() + self._settings.deadline_seconds

    def call(self, method: str, params: Json, deadline: float | None = None) -> Json:
        deadline = deadline or self.deadline()
        child = self.start()
        answer = child.send(method, params)
        while (remaining := deadline - time.monotonic()) > 0:
            if wait([answer], min(remaining, self._settings.deadline_seconds * PING_AFTER)).done:
                return answer.result()
            self._ping(child)
        raise EngineError(f"the engine did not answer {method} in time")

    def notify(self, method: str, params: Json) -> None:
        """Sends a request without waiting for its answer. Does nothing if no child is running."""
        if self._child and self._child.is_alive:
            self._child.send(method, params)

    def start(self) -> Child:
        with self._lock:
            if self._is_stopped:
                raise EngineError("the plugin was unloaded")
            if self._child and self._child.is_alive:
                return self._child
            if self._child:
                self._failed_starts = 0 if self._child.last_answer_at else self._failed_starts + 1
                self._child = None
                log.warning("the engine has ended, and will be started again")
            if self._failed_starts >= MAX_FAILED_STARTS and time.monotonic() < self._started_at + PAUSE_SECONDS:
                raise EngineError("the engine keeps failing to start; `weir hermes doctor` says why")
            self._started_at = time.monotonic()
            self._child = self._spawn()
            return self._child

    def stop(self) -> None:
        self._is_stopped = True
        if self._child:
            self._child.stop("the plugin was unloaded")

    def _spawn(self) -> Child:
        settings = self._settings
        # A version manager removes the recorded Node when it upgrades.
        node = shutil.which(settings.node) or shutil.which("node")
        if node is None:
            raise EngineError(f"Node is neither at {settings.node} nor on the PATH; run `weir hermes install` again")
        return Child([node, settings.weir, "serve"], {**os.environ, **settings.variables})

    def _ping(self, child: Child) -> None:
        """Stops the child if it does not answer a ping. A slow answer to another request is no reason to stop it."""
        pinged_at = time.monotonic()
        child.send("ping", {})

        def stop_if_silent() -> None:
            if child.is_alive and (child.last_answer_at or 0) < pinged_at:
                child.stop("the engine did not answer a ping")

        timer = threading.Timer(self._settings.deadline_seconds * PING_TIMEOUT, stop_if_silent)
        timer.daemon = True
        timer.start()
