"""Turns batches of raw output into what the engine may read: whole lines, with their secrets masked."""

import re
from dataclasses import dataclass

from .backlog import Batch
from .child import text_to_json_bytes, to_json_bytes
from .flood import SecretChecker
from .lines import LineBuffer
from .redaction import CONTEXT_CHARS, Redactor

LINE_END = re.compile(r"[\r\n]")


@dataclass(frozen=True)
class CleanBatch:
    # The range of the raw stream that this text came from, in characters.
    offset: int
    end: int
    # `text` and `checked` are encoded as JSON already, so that Hermes' process only forwards them. See
    # `SecretChecker.check`.
    text: bytes
    checked: bytes
    unchecked_words: set[bytes]
    # The line in progress, if no more output was waiting.
    unfinished: str

    @classmethod
    def empty_at(cls, position: int) -> "CleanBatch":
        return cls(position, position, to_json_bytes(""), to_json_bytes(None), set(), "")


class Cleaner:
    """A cleaner can be pickled, so that it can move to a worker process and back between two batches."""

    def __init__(self, redactor: Redactor) -> None:
        self._lines = LineBuffer(redactor)
        self._checker = SecretChecker(redactor)
        self._position = 0
        # After a gap, a secret may have lost its start or its label. So text is dropped up to the first line end after
        # this offset.
        self._drop_until: int | None = None

    def clean(self, batch: Batch) -> CleanBatch:
        if batch.offset != self._position:
            self._lines.restart()
            self._drop_until = batch.offset + CONTEXT_CHARS
        # If cleaning raises, this position makes the next batch count as following a gap.
        self._position = -1
        dropped = self._drop_after_gap(batch)
        cleaned = self._clean_rest(batch, dropped) if self._drop_until is None else CleanBatch.empty_at(batch.end)
        self._position = batch.end
        return cleaned

    def _clean_rest(self, batch: Batch, dropped: int) -> CleanBatch:
        offset = batch.offset + dropped - self._lines.pending_chars
        lines = self._lines.feed(batch.text[dropped:]) + (self._lines.end() if batch.ends_stream else "")
        text, checked = self._checker.check(lines, batch.waiting)
        unfinished = "" if batch.waiting else self._lines.unfinished()
        end = batch.end - self._lines.pending_chars
        words = self._checker.take_unchecked_words()
        return CleanBatch(offset, end, text_to_json_bytes(text), to_json_bytes(checked), words, unfinished)

    def _drop_after_gap(self, batch: Batch) -> int:
        """Returns how many characters were dropped. They are still scanned for a key's start or a secret's label."""
        if self._drop_until is None:
            return 0
        line_end = LINE_END.search(batch.text, max(0, self._drop_until - batch.offset))
        length = line_end.end() if line_end else len(batch.text)
        self._checker.add_context(self._lines.feed(batch.text[:length]))
        if line_end:
            self._drop_until = None
        return length
