"""Buffers a process's raw output in memory, until tap.py can send it to the engine."""

from collections import deque
from dataclasses import dataclass

# How far the tap may fall behind. Past this, text is dropped, and reported as missed.
MAX_BACKLOG_BYTES = 128_000_000
BATCH_CHARS = 256_000
# Where in a full backlog batches are dropped. One gap near the end keeps the first failure and the last lines.
GAP_POSITION = 15 / 16


@dataclass(frozen=True)
class Batch:
    # The batch's offset in the stream, in characters. A batch may start and end in the middle of a line.
    offset: int
    text: str
    # How many characters were still in the backlog after this batch.
    waiting: int
    ends_stream: bool

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


class Backlog:
    def __init__(self) -> None:
        self.total = 0
        self.is_empty = True
        self._has_ended = False
        # The batches, each with its offset in the stream, followed by the chunks that have not been joined into a batch
        # yet. A batch is stored as UTF-8, since one emoji would make its string four times as large.
        self._batches: deque[tuple[int, bytes]] = deque()
        self._batched_bytes = 0
        self._chunks: list[str] = []
        self._chunks_offset = 0

    def add(self, chunk: str) -> None:
        self._chunks.append(chunk)
        self.total += len(chunk)
        self.is_empty = False
        if self.total - self._chunks_offset >= BATCH_CHARS:
            self._join_chunks()

    def end(self) -> None:
        """Marks the end of the stream. One more batch can then be taken, even if it has no text."""
        self._has_ended, self.is_empty = True, False

    def take(self) -> Batch:
        if not self._batches:
            self._join_chunks()
        offset, data = self._remove(0)
        text = data.decode(errors="surrogatepass")
        self.is_empty = not self._batches and not self._chunks
        return Batch(offset, text, self.total - offset - len(text), ends_stream=self._has_ended and self.is_empty)

    def skip_to_last_batch(self) -> None:
        while len(self._batches) > 1:
            self._remove(0)

    def _join_chunks(self) -> None:
        data = "".join(self._chunks).encode(errors="surrogatepass")
        self._batches.append((self._chunks_offset, data))
        self._batched_bytes += len(data)
        self._chunks, self._chunks_offset = [], self.total
        while self._batched_bytes > MAX_BACKLOG_BYTES and len(self._batches) > 1:
            self._remove(int((len(self._batches) - 1) * GAP_POSITION))

    def _remove(self, index: int) -> tuple[int, bytes]:
        batch = self._batches[index]
        del self._batches[index]
        self._batched_bytes -= len(batch[1])
        return batch
