"""Hides private keys line by line. Hermes' pattern needs a whole key at once, which a stream cannot promise."""

import re

HIDDEN = "[REDACTED PRIVATE KEY]"
# Where it is not known that a key has begun.
HIDDEN_IN_DOUBT = "[REDACTED]"
MARK = re.compile(r"(-----(?:BEGIN|END)[A-Z ]{0,40}PRIVATE KEY(?: BLOCK)?-----)")
LINE = re.compile(r"[^\r\n]+")
RUN = re.compile(r"[A-Za-z0-9+/]+={0,2}")
WORD = re.compile(r"[A-Z]?[a-z]{2,}=?|[A-Z]{3,}=?")
# What a logger or a string's end may put after a line of a key.
CLOSING = re.compile(r"""(?:\\[rn]|[\s"',;})\]])*(?:$|\\n)|["'],""")
# A key that never ends is looked for in this many lines.
MAX_KEY_LINES = 1000
# A shorter run may be a name, and counts only by where it stands.
LEAST_RANDOM_CHARS = 32
LEAST_FIRST_LINE_CHARS = 16


def is_random(run: str) -> bool:
    """Encoded bytes mix both cases, with far more capitals and digits than paths and names have."""
    if len(run) < LEAST_RANDOM_CHARS or run.isalpha() or run.isupper():
        return False
    capitals, digits = sum(map(str.isupper, run)), sum(map(str.isdigit, run))
    return capitals >= len(run) / 10 and capitals + digits >= len(run) / 4


class KeyFilter:
    """Other output may come between a key's lines, and a message may only name the line that starts one.
    So after that line, only what looks like part of a key is hidden."""

    def __init__(self) -> None:
        self._lines_left = 0
        # Where on their lines the parts of this key have stood.
        self._column = 0
        self._has_body = False
        self._stand_in = HIDDEN

    @property
    def is_open(self) -> bool:
        return self._lines_left > 0

    @property
    def is_in_body(self) -> bool:
        return self.is_open and self._has_body

    def assume_open(self) -> None:
        self._lines_left, self._column, self._has_body, self._stand_in = MAX_KEY_LINES, 0, True, HIDDEN_IN_DOUBT

    def hide(self, text: str) -> str:
        if not self.is_open and "PRIVATE KEY" not in text:
            return text
        return LINE.sub(lambda line: self._hide_in(line[0]), text)

    def _hide_in(self, line: str) -> str:
        self._lines_left = max(0, self._lines_left - 1)
        parts = MARK.split(line)
        column = 0
        for at, part in enumerate(parts):
            if at % 2:
                self._lines_left = MAX_KEY_LINES if part.startswith("-----BEGIN") else 0
                self._column, self._has_body, self._stand_in = column, False, HIDDEN
            elif self.is_open:
                parts[at] = self._hide_runs(part, column, is_before_end=at + 1 < len(parts))
            column += len(part)
        return "".join(parts)

    def _hide_runs(self, text: str, column: int, is_before_end: bool) -> str:
        spans = [run.span() for run in RUN.finditer(text) if self._is_key(run, column)]
        if not spans:
            return text
        self._column, self._has_body = column + spans[0][0], True
        return text[: spans[0][0]] + self._stand_in + ("" if is_before_end else text[spans[-1][1] :])

    def _is_key(self, run: re.Match[str], column: int) -> bool:
        text = run[0]
        if is_random(text):
            return True
        if not CLOSING.match(run.string, run.end()):
            return False
        is_in_line = column + run.start() == self._column
        if len(text) >= LEAST_FIRST_LINE_CHARS and is_in_line:
            return True
        # A key's last line may be short. It stands where the others did, or is padded. Four letters may be a word too.
        is_word = len(text) != 4 and WORD.fullmatch(text)
        return self._has_body and not is_word and (is_in_line or text.endswith("="))
