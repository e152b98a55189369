"""Turns chunks into whole lines without private keys. After this, text may be cut or dropped between any two lines."""

import re

from .redaction import Redactor

HIDDEN = "[REDACTED PRIVATE KEY]"
KEY_BEGIN = re.compile(r"-----BEGIN[A-Z ]{0,40}PRIVATE KEY(?: BLOCK)?-----")
KEY_END = re.compile(r"-----END[A-Z ]{0,40}PRIVATE KEY(?: BLOCK)?-----")
KEY_BODY = re.compile(r"[A-Za-z0-9+/]{32}")
KEY_REMNANT = re.compile(r"^\s*[A-Za-z0-9+/=]+$|[A-Za-z0-9+/]==?(?![^\s\"'\\])")
# A key that never ends must not hide the rest of the run.
MAX_KEY_LINES = 1000
LINE = re.compile(r"([^\r\n]*)(\r\n|[\r\n]|\Z)")
# How a foreground shell tells Hermes its folder.
FOLDER_LINE = re.compile(r"^(__HERMES_CWD_\w+__).*\1\n", re.MULTILINE)

MAX_LINE_CHARS = 256_000
# Longer than any secret. This much is dropped on each side of a cut through a line, after redaction.
MARGIN = 8000
UNFINISHED_CHARS = 200


class KeyFilter:
    """Hermes' pattern needs a whole key at once, which a stream cannot promise."""

    def __init__(self) -> None:
        self.lines_left = 0
        self._follows_body = False

    def hide(self, text: str) -> str:
        if not self.lines_left and "PRIVATE KEY" not in text:
            return text
        return LINE.sub(lambda line: line[0] and self._hide_in(line[1]) + line[2], text)

    def _hide_in(self, line: str) -> str:
        shown = ""
        while True:
            if not self.lines_left:
                begin = KEY_BEGIN.search(line)
                if not begin:
                    return shown + line
                shown, line = shown + line[: begin.start()] + HIDDEN, line[begin.end() :]
                self.lines_left, self._follows_body = MAX_KEY_LINES, False
            end = KEY_END.search(line)
            if not end:
                break
            shown, line = shown or HIDDEN, line[end.end() :]
            self.lines_left = 0
        self.lines_left -= 1
        # Other output may come between a key's lines, and a message may only name the line that starts one.
        is_body = KEY_BODY.search(line) is not None
        is_key = is_body or self._follows_body or KEY_REMNANT.search(line)
        self._follows_body = is_body
        return (shown or HIDDEN) if is_key else shown + line


class WholeLines:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._keys = KeyFilter()
        self._held = ""
        # How much of an overlong line has been left out so far.
        self._skipped = 0

    def feed(self, chunk: str) -> str:
        """The lines that this chunk completes. A carriage return ends one too, as progress bars use no other."""
        end = max(chunk.rfind("\n"), chunk.rfind("\r")) + 1
        if end == 0:
            return self._hold(chunk)
        lines, self._held = self._held + chunk[:end], ""
        return self._release(lines) + self._hold(chunk[end:])

    def end(self) -> str:
        lines, self._held = self._held, ""
        return self._release(lines)

    def unfinished(self) -> str:
        """The line in progress, less its last word, which may be the start of a secret."""
        text = self._redactor.plain(self._held)
        if self._skipped or self._keys.lines_left or "-----BEGIN" in text:
            return ""
        return self._redactor.mask(text[: text.rfind(" ") + 1])[-UNFINISHED_CHARS:].strip()

    def _hold(self, text: str) -> str:
        self._held += text
        if len(self._held) <= MAX_LINE_CHARS:
            return ""
        # The line's start is given out once, and from then on only its end is held.
        start = "" if self._skipped else self._redactor.mask(self._safe(self._held[: 2 * MARGIN]))[:-MARGIN]
        self._skipped += len(self._held) - 2 * MARGIN - len(start)
        self._held = self._held[-2 * MARGIN :]
        return start

    def _release(self, lines: str) -> str:
        text = self._safe(lines)
        if not self._skipped:
            return text
        length = LINE.match(text).end(1)  # type: ignore[union-attr]  # The pattern matches any text.
        kept = self._redactor.mask(text[:length][-2 * MARGIN :])[MARGIN:]
        skipped, self._skipped = self._skipped + length - len(kept), 0
        return f"[… {skipped:,} chars]{kept}{text[length:]}"

    def _safe(self, lines: str) -> str:
        text = self._keys.hide(self._redactor.plain(lines))
        return FOLDER_LINE.sub("", text) if "__HERMES_CWD_" in text else text
