"""Hides private keys line by line. Hermes' pattern needs a whole key at once, which a stream cannot promise."""

import re

REDACTED_KEY = "[REDACTED PRIVATE KEY]"
# Used after a gap in the stream, where it is not known whether a key has begun.
REDACTED_POSSIBLE_KEY = "[REDACTED]"
KEY_DELIMITER = re.compile(r"(-----(?:BEGIN|END)[A-Z ]{0,40}PRIVATE KEY(?: BLOCK)?-----)")
LINE = re.compile(r"[^\r\n]+")
BASE64_RUN = re.compile(r"[A-Za-z0-9+/]+={0,2}")
WORD = re.compile(r"[A-Z]?[a-z]{2,}=?|[A-Z]{3,}=?")
# What may follow a line of a key: the closing characters of a log record or of a quoted string.
LINE_CLOSING = re.compile(r"""(?:\\[rn]|[\s"',;})\]])*(?:$|\\n)|["'],""")
# A key without an END line is assumed to be over after this many lines.
MAX_KEY_LINES = 1000
# A shorter run of base64 characters may be a name, so it counts as part of a key only by its column.
MIN_RANDOM_CHARS = 32
MIN_ALIGNED_CHARS = 16
BASE64_GROUP_CHARS = 4


def is_random(run: str) -> bool:
    """Encoded bytes mix both cases, with far more capitals and digits than paths and names have."""
    if len(run) < MIN_RANDOM_CHARS or run.isalpha() or run.isupper():
        return False
    capitals, digits = sum(map(str.isupper, run)), sum(map(str.isdigit, run))
    return capitals >= len(run) / 10 and capitals + digits >= len(run) / 4


class KeyFilter:
    """After a BEGIN line, hides only what looks like part of a key.

    Other output may come between a key's lines, and a message may quote the BEGIN line with no key after it.
    """

    def __init__(self) -> None:
        self._lines_left = 0
        # The column at which this key's lines have started.
        self._column = 0
        self._has_body = False
        self._placeholder = REDACTED_KEY

    @property
    def is_open(self) -> bool:
        return self._lines_left > 0

    @property
    def is_in_body(self) -> bool:
        return self.is_open and self._has_body

    def assume_open(self) -> None:
        self._lines_left, self._column, self._has_body, self._placeholder = (
            MAX_KEY_LINES,
            0,
            True,
            REDACTED_POSSIBLE_KEY,
        )

    def hide(self, text: str) -> str:
        if not self.is_open and "PRIVATE KEY" not in text:
            return text
        return LINE.sub(lambda line: self._hide_in_line(line[0]), text)

    def _hide_in_line(self, line: str) -> str:
        self._lines_left = max(0, self._lines_left - 1)
        parts = KEY_DELIMITER.split(line)
        column = 0
        for index, part in enumerate(parts):
            is_delimiter = index % 2 == 1
            if is_delimiter:
                self._lines_left = MAX_KEY_LINES if part.startswith("-----BEGIN") else 0
                self._column, self._has_body, self._placeholder = column, False, REDACTED_KEY
            elif self.is_open:
                parts[index] = self._hide_runs(part, column, is_before_end=index + 1 < len(parts))
            column += len(part)
        return "".join(parts)

    def _hide_runs(self, text: str, column: int, is_before_end: bool) -> str:
        spans = [run.span() for run in BASE64_RUN.finditer(text) if self._is_key(run, column)]
        if not spans:
            return text
        self._column, self._has_body = column + spans[0][0], True
        return text[: spans[0][0]] + self._placeholder + ("" if is_before_end else text[spans[-1][1] :])

    def _is_key(self, run: re.Match[str], column: int) -> bool:
        text = run[0]
        if is_random(text):
            return True
        if not LINE_CLOSING.match(run.string, run.end()):
            return False
        is_aligned = column + run.start() == self._column
        if len(text) >= MIN_ALIGNED_CHARS and is_aligned:
            return True
        # A key's last line may be short, but it is aligned with the others or padded with "=". A word is spared, unless
        # its length is that of one base64 group.
        is_word = len(text) != BASE64_GROUP_CHARS and WORD.fullmatch(text)
        return self._has_body and not is_word and (is_aligned or text.endswith("="))
