"""Turns batches of raw output into what the engine may read: whole lines, with their secrets masked."""

import re
from dataclasses import dataclass

from .backlog import BATCH_CHARS, Batch
from .child import encoded
from .flood import Checker
from .lines import WholeLines
from .redaction import CONTEXT_CHARS, Redactor

LINE_END = re.compile(r"[\r\n]")


@dataclass(frozen=True)
class Piece:
    # The stretch of the raw stream that it stands for.
    at: int
    end: int
    # These two are JSON already, so that Hermes' process only passes them on. See `Checker.check`.
    text: bytes
    checked: bytes
    unchecked_words: set[bytes]
    # The line in progress, if no more output was waiting.
    unfinished: str

    @classmethod
    def empty_at(cls, position: int) -> "Piece":
        return cls(position, position, encoded(""), encoded(None), set(), "")


class Cleaner:
    """All of its state can be pickled, so that it can move to another process and back between two batches."""

    def __init__(self, redactor: Redactor) -> None:
        self._lines = WholeLines(redactor)
        self._checker = Checker(redactor)
        self._position = 0
        # After a gap, a secret may have lost its start or its name. Text is dropped up to a line's end past here.
        self._drop_until: int | None = None

    def clean(self, batch: Batch) -> Piece:
        if batch.at != self._position:
            self._lines.restart()
            self._drop_until = batch.at + CONTEXT_CHARS
        # Only a batch that was cleaned to its end counts as read.
        self._position = -1
        dropped = self._drop_start(batch)
        piece = self._clean_rest(batch, dropped) if self._drop_until is None else Piece.empty_at(batch.end)
        self._position = batch.end
        return piece

    def _clean_rest(self, batch: Batch, dropped: int) -> Piece:
        at = batch.at + dropped - self._lines.held_chars
        lines = self._lines.feed(batch.text[dropped:]) + (self._lines.end() if batch.ends_stream else "")
        text, checked = self._checker.check(lines, is_behind=batch.waiting > BATCH_CHARS)
        unfinished = "" if batch.waiting else self._lines.unfinished()
        end = batch.end - self._lines.held_chars
        return Piece(at, end, encoded(text), encoded(checked), self._checker.take_unchecked_words(), unfinished)

    def _drop_start(self, batch: Batch) -> int:
        """Gives how much was dropped. That is still read, since it may start a key or name the next line's secret."""
        if self._drop_until is None:
            return 0
        line_end = LINE_END.search(batch.text, max(0, self._drop_until - batch.at))
        length = line_end.end() if line_end else len(batch.text)
        self._checker.skip(self._lines.feed(batch.text[:length]))
        if line_end:
            self._drop_until = None
        return length
