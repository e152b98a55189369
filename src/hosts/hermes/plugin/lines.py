"""Turns chunks into whole lines without private keys."""

import copy
import re

from .keys import KeyFilter
from .redaction import Redactor

FIRST_LINE = re.compile(r"[^\r\n]*")
# How a foreground shell tells Hermes its folder. It starts a line for that, whether or not the output ended one.
FOLDER_LINE = re.compile(r"\n?^(__HERMES_CWD_\w+__).*\1\n", re.MULTILINE)

MAX_LINE_CHARS = 256_000
# Longer than any secret. This much is dropped on each side of a cut through a line, after redaction.
MARGIN = 8000
UNFINISHED_CHARS = 200
# What may yet come to make a secret of a word: the rest of a token, of a URL's password, of a number, of a string.
COMPLETIONS = ("A" * 40, "A" * 16, "AAAAAAAA@host", "1" * 7, 'A"')
LAST_WORD = re.compile(r"(?<!\S)\S+$")
TOKEN_END = re.compile(r"[\w+/=-]{16}$")
KEY_END = re.compile(r"[\w+/=]$")


def without_folder(text: str) -> str:
    return FOLDER_LINE.sub("", text) if "__HERMES_CWD_" in text else text


class WholeLines:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._keys = KeyFilter()
        self._held = ""
        self._last_lines = ""
        # How much of an overlong line has been left out so far.
        self._skipped = 0

    @property
    def held_chars(self) -> int:
        return len(self._held)

    def restart(self) -> None:
        """After a gap, in which the line in progress may have become a secret, and a key may have begun."""
        self._held, self._skipped = "", 0
        self._keys.assume_open()

    def feed(self, chunk: str) -> str:
        """The lines that this chunk completes. A carriage return ends one too, as progress bars use no other."""
        end = max(chunk.rfind("\n"), chunk.rfind("\r")) + 1
        if end == 0:
            return self._hold(chunk)
        lines, self._held = self._held + chunk[:end], ""
        self._last_lines = self._release(lines)
        return self._last_lines + self._hold(chunk[end:])

    def end(self) -> str:
        lines, self._held = self._held, ""
        return self._release(lines)

    def unfinished(self) -> str:
        """The line in progress, such as a prompt. Its last word is held back if it could be the start of a secret."""
        keys = copy.copy(self._keys)
        text = keys.hide(self._redactor.plain(self._held))
        if self._skipped or keys.is_in_body:
            return ""
        if (KEY_END if keys.is_open else TOKEN_END).search(text[-MARGIN:]) or self._may_become_secret(text):
            text = LAST_WORD.sub("", text)
        return self._redactor.mask_after(self._last_lines, text)[-UNFINISHED_CHARS:].strip()

    def _may_become_secret(self, text: str) -> bool:
        mask = self._redactor.mask
        return any(not mask(text + rest).startswith(mask(text)) for rest in COMPLETIONS)

    def _hold(self, text: str) -> str:
        self._held += text
        if len(self._held) <= MAX_LINE_CHARS:
            return ""
        # The line's start is given out once, and from then on only its end is held.
        safe = self._safe(self._held[: -2 * MARGIN])
        start = "" if self._skipped else self._redactor.mask(safe[: 2 * MARGIN])[:-MARGIN]
        self._skipped += len(self._held) - 2 * MARGIN - len(start)
        self._held = self._held[-2 * MARGIN :]
        return start

    def _release(self, lines: str) -> str:
        text = self._safe(lines)
        if not self._skipped:
            return without_folder(self._redactor.with_layout(lines, text))
        length = FIRST_LINE.match(text).end()  # type: ignore[union-attr]  # The pattern matches any text.
        kept = self._redactor.mask(text[:length][-2 * MARGIN :])[MARGIN:]
        skipped, self._skipped = self._skipped + length - len(kept), 0
        return without_folder(f"[… {skipped:,} chars]{kept}{text[length:]}")

    def _safe(self, lines: str) -> str:
        return self._keys.hide(self._redactor.plain(lines))
