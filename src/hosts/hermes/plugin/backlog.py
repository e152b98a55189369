"""Holds a process's output, as it came, until the tap gets to it. It is in memory only."""

from collections import deque
from dataclasses import dataclass

# How far the tap may fall behind. Past this, text is dropped, and reported as missed.
MAX_BACKLOG_BYTES = 128_000_000
BATCH_CHARS = 256_000


@dataclass(frozen=True)
class Batch:
    # Where in the stream it starts. It may start and end anywhere in a line.
    at: int
    text: str
    # How much output was waiting after it.
    waiting: int
    ends_stream: bool

    @property
    def end(self) -> int:
        return self.at + len(self.text)


class Backlog:
    def __init__(self) -> None:
        self.total = 0
        self.is_empty = True
        self._has_ended = False
        # Each batch with its place in the stream, and then the chunks that are no batch yet.
        # A batch is held as UTF-8, since one emoji would make its string four times as large.
        self._batches: deque[tuple[int, bytes]] = deque()
        self._batched_bytes = 0
        self._chunks: list[str] = []
        self._chunks_at = 0

    def add(self, chunk: str) -> None:
        self._chunks.append(chunk)
        self.total += len(chunk)
        self.is_empty = False
        if self.total - self._chunks_at >= BATCH_CHARS:
            self._join_chunks()

    def end(self) -> None:
        """One more batch will be taken, even if it has no text."""
        self._has_ended, self.is_empty = True, False

    def take(self) -> Batch:
        if not self._batches:
            self._join_chunks()
        at, data = self._remove(0)
        text = data.decode(errors="surrogatepass")
        self.is_empty = not self._batches and not self._chunks
        return Batch(at, text, self.total - at - len(text), ends_stream=self._has_ended and self.is_empty)

    def skip_to_closing_lines(self) -> None:
        while len(self._batches) > 1:
            self._remove(0)

    def _join_chunks(self) -> None:
        data = "".join(self._chunks).encode(errors="surrogatepass")
        self._batches.append((self._chunks_at, data))
        self._batched_bytes += len(data)
        self._chunks, self._chunks_at = [], self.total
        while self._batched_bytes > MAX_BACKLOG_BYTES and len(self._batches) > 1:
            # One gap near the end: the first failure and the closing lines are what matter most.
            self._remove((len(self._batches) - 1) * 15 // 16)

    def _remove(self, index: int) -> tuple[int, bytes]:
        batch = self._batches[index]
        del self._batches[index]
        self._batched_bytes -= len(batch[1])
        return batch
