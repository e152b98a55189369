"""Turns chunks into whole lines without private keys."""

import copy
import re

from .keys import KeyFilter
from .redaction import Redactor

FIRST_LINE = re.compile(r"[^\r\n]*")
# The line by which a foreground shell reports its folder to Hermes. A line feed is always printed before it.
CWD_LINE = re.compile(r"\n?^(__HERMES_CWD_\w+__).*\1\n", re.MULTILINE)

MAX_LINE_CHARS = 256_000
# Longer than any secret. This much is dropped on each side of a cut through a line, after redaction.
MARGIN_CHARS = 8000
UNFINISHED_CHARS = 200
# Endings that could make an unfinished word a secret: the rest of a token, a URL's password, a number or a string.
COMPLETIONS = ("A" * 40, "A" * 16, "AAAAAAAA@host", "1" * 7, 'A"')
LAST_WORD = re.compile(r"(?<!\S)\S+$")
TOKEN_END = re.compile(r"[\w+/=-]{16}$")
KEY_END = re.compile(r"[\w+/=]$")


def without_cwd_line(text: str) -> str:
    return CWD_LINE.sub("", text) if "__HERMES_CWD_" in text else text


class LineBuffer:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._keys = KeyFilter()
        self._pending = ""
        self._last_lines = ""
        # How many characters of an overlong line have been left out so far.
        self._skipped_chars = 0

    @property
    def pending_chars(self) -> int:
        return len(self._pending)

    def restart(self) -> None:
        """Called after a gap, in which the pending line may have become a secret, or a key may have begun."""
        self._pending, self._skipped_chars = "", 0
        self._keys.assume_open()

    def feed(self, chunk: str) -> str:
        """Returns the lines that this chunk completes. A carriage return also ends a line, as in progress bars."""
        end = max(chunk.rfind("\n"), chunk.rfind("\r")) + 1
        if end == 0:
            return self._buffer(chunk)
        lines, self._pending = self._pending + chunk[:end], ""
        self._last_lines = self._finish_lines(lines)
        return self._last_lines + self._buffer(chunk[end:])

    def end(self) -> str:
        lines, self._pending = self._pending, ""
        return self._finish_lines(lines)

    def unfinished(self) -> str:
        """The line in progress, such as a prompt. Its last word is held back if it could be the start of a secret."""
        keys = copy.copy(self._keys)
        text = keys.hide(self._redactor.plain(self._pending))
        if self._skipped_chars or keys.is_in_body:
            return ""
        if (KEY_END if keys.is_open else TOKEN_END).search(text[-MARGIN_CHARS:]) or self._may_become_secret(text):
            text = LAST_WORD.sub("", text)
        return self._redactor.mask_after(self._last_lines, text)[-UNFINISHED_CHARS:].strip()

    def _may_become_secret(self, text: str) -> bool:
        mask = self._redactor.mask
        return any(not mask(text + rest).startswith(mask(text)) for rest in COMPLETIONS)

    def _buffer(self, text: str) -> str:
        self._pending += text
        if len(self._pending) <= MAX_LINE_CHARS:
            return ""
        # The start of an overlong line is returned once. After that, only the line's end is buffered.
        safe = self._without_keys(self._pending[: -2 * MARGIN_CHARS])
        start = "" if self._skipped_chars else self._redactor.mask(safe[: 2 * MARGIN_CHARS])[:-MARGIN_CHARS]
        self._skipped_chars += len(self._pending) - 2 * MARGIN_CHARS - len(start)
        self._pending = self._pending[-2 * MARGIN_CHARS :]
        return start

    def _finish_lines(self, lines: str) -> str:
        text = self._without_keys(lines)
        if not self._skipped_chars:
            return without_cwd_line(self._redactor.with_layout(lines, text))
        length = FIRST_LINE.match(text).end()  # type: ignore[union-attr]  # The pattern matches any text.
        kept = self._redactor.mask(text[:length][-2 * MARGIN_CHARS :])[MARGIN_CHARS:]
        skipped, self._skipped_chars = self._skipped_chars + length - len(kept), 0
        return without_cwd_line(f"[… {skipped:,} chars]{kept}{text[length:]}")

    def _without_keys(self, lines: str) -> str:
        return self._keys.hide(self._redactor.plain(lines))
