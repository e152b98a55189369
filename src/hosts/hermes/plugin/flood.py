"""Checks a stream for secrets: every line while time allows, and in a flood one line of each shape.

Hermes' patterns read about 3 MB a second, and a result cannot wait for them to read a flood. A line that they have
not seen may still reach the engine, so that an error in it counts. It is never saved, and is checked if it is shown.
"""

import re
import time
from collections.abc import Sequence

from .redaction import CONTEXT_CHARS, Redactor

# How much is checked in full at once, and how fast that allowance comes back.
BURST_CHARS = 5_000_000
CHARS_A_SECOND = 200_000
# So much of the allowance is kept for the end of a flood, whose lines are the most likely to be read in the copy.
RESERVED_CHARS = 600_000
# Lines that differ only in these have one shape. They are what ids, times and counts are made of.
VARIABLE = bytes.maketrans(b"123456789abcdef", b"0" * 15)
MAX_CLEAN_BYTES = 2_000_000
MAX_WORDS = 100_000

CUT_IN_LINE = re.compile(r"\[… [^\]\n]*chars?\]")
# With the word on each side, which a cut may have broken.
MARKER = re.compile(r"(?<!\w)\w*\[[…×][^\]\n]*\]\w*")
WORD = re.compile(rb"\w+")
# Hermes itself shows the last four characters of a secret.
LONG_ID = re.compile(r"\b(?=\w*\d)\w{5,}")


def shape_of(text: str) -> bytes:
    return text.encode(errors="replace").translate(VARIABLE)


def lines_to_check(shapes: list[bytes], new: set[bytes]) -> Sequence[int]:
    """The first line, and each of a new shape with the line after it, for which it may be the name of a secret."""
    if 2 * len(new) > len(shapes):
        return range(len(shapes))
    places = [at for at, shape in enumerate(shapes) if shape in new] if new else []
    return sorted({0, *places, *(at + 1 for at in places)} - {len(shapes)})


def check_digest(digest: str, unchecked_words: set[bytes], redactor: Redactor) -> str:
    """A line that is shown whole can be checked now. One that is clipped cannot, so it loses its ids."""

    def without_unchecked_ids(line: str) -> str:
        if not unchecked_words or not CUT_IN_LINE.search(line):
            return line
        if not unchecked_words.issuperset(WORD.findall(shape_of(MARKER.sub(" ", line)))):
            return line
        return LONG_ID.sub("***", line)

    return redactor.mask("\n".join(map(without_unchecked_ids, digest.split("\n"))))


class Checker:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._earlier = ""
        self._allowance = float(BURST_CHARS)
        self._allowed_at = time.monotonic()
        self._clean: set[bytes] = set()
        self._clean_bytes = 0
        # The clean shapes that have stood in for a line, and their words.
        self._trusted: set[bytes] = set()
        self._unchecked_words: set[bytes] = set()
        self._new_words: set[bytes] = set()

    def check(self, text: str, is_behind: bool) -> tuple[str, list[int] | None]:
        """Whole lines with their secrets masked, and which of them were checked, if not all."""
        earlier = self._earlier
        self.skip(text)
        if self._spend(len(text), RESERVED_CHARS if is_behind else 0) or len(self._unchecked_words) > MAX_WORDS:
            return self._redactor.mask_after(earlier, text), None
        return self._sample(earlier, text) or (self._redactor.mask_after(earlier, text), None)

    def skip(self, text: str) -> None:
        self._earlier = (self._earlier + text[-CONTEXT_CHARS:])[-CONTEXT_CHARS:]

    def take_unchecked_words(self) -> set[bytes]:
        """Those that are new since the last call, for `check_digest`."""
        words, self._new_words = self._new_words - self._unchecked_words, set()
        self._unchecked_words |= words
        return words

    def _spend(self, chars: int, reserved: int) -> bool:
        now = time.monotonic()
        self._allowance = min(BURST_CHARS, self._allowance + (now - self._allowed_at) * CHARS_A_SECOND)
        self._allowed_at = now
        if self._allowance - reserved < chars:
            return False
        self._allowance -= chars
        return True

    def _sample(self, earlier: str, text: str) -> tuple[str, list[int] | None] | None:
        shapes = shape_of(text).split(b"\n")
        found = set(shapes)
        new = found - self._clean
        picked = lines_to_check(shapes, new)
        is_all = len(picked) == len(shapes)
        # The lines after the last that is picked stay in one piece.
        sample = text if is_all else "\n".join(map(text.split("\n", picked[-1] + 1).__getitem__, picked))
        masked = self._redactor.mask_after(earlier, sample)
        if masked != sample and masked.count("\n") != len(picked) - 1:
            return None
        for shape in found - new - self._trusted:
            self._trusted.add(shape)
            self._new_words.update(WORD.findall(shape))
        # The last line proves nothing, since what follows it is not known yet.
        new -= {shape for shape in shapes[-2:] if shapes.index(shape) >= len(shapes) - 2}
        if masked != sample:
            lines = text.split("\n")
            for at, line in zip(picked, masked.split("\n"), strict=True):
                if line != lines[at]:
                    lines[at] = line
                    new -= {shapes[at], shapes[at - 1]}
            text = "\n".join(lines)
        self._remember(new)
        return text, None if is_all else list(picked)

    def _remember(self, clean: set[bytes]) -> None:
        if self._clean_bytes > MAX_CLEAN_BYTES:
            self._clean, self._trusted, self._clean_bytes = set(), set(), 0
        self._clean |= clean
        self._clean_bytes += sum(map(len, clean))
