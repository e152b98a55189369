"""Checks a stream for secrets: every line while time allows, and in a flood of output one line of each template.

Hermes' patterns scan about 3 MB a second, and a result cannot wait for them to scan a flood. An unchecked line may
still reach the engine, so that an error in it counts. Such a line is never saved, and is checked if a digest shows it.
"""

import re
import time
from collections.abc import Sequence

from .redaction import CONTEXT_CHARS, Redactor

# A token bucket: how many characters may be checked in full at once, and how fast that allowance refills.
BURST_CHARS = 5_000_000
REFILL_CHARS_PER_SECOND = 200_000
# This much of the allowance is kept for the end of a flood, whose lines are the most likely to be read in the saved
# copy.
RESERVED_CHARS = 600_000
# Maps hex digits to 0, so that lines which differ only in ids, times and counts have the same template.
ZERO_HEX_DIGITS = bytes.maketrans(b"123456789abcdef", b"0" * 15)
MAX_CLEAN_BYTES = 2_000_000
MAX_WORDS = 100_000

CUT_IN_LINE = re.compile(r"\[… [^\]\n]*chars?\]")
# Matches one of Weir's markers with the word on each side, which the cut may have broken.
MARKER = re.compile(r"(?<!\w)\w*\[[…×][^\]\n]*\]\w*")
WORD = re.compile(rb"\w+")
# An id of five characters or more. Hermes itself shows the last four characters of a secret.
LONG_ID = re.compile(r"\b(?=\w*\d)\w{5,}")


def template_of(text: str) -> bytes:
    return text.encode(errors="replace").translate(ZERO_HEX_DIGITS)


def lines_to_check(templates: list[bytes], new: set[bytes]) -> Sequence[int]:
    """The first line, each line with a new template, and the line after that, which may hold the value of a secret."""
    if 2 * len(new) > len(templates):
        return range(len(templates))
    positions = [position for position, template in enumerate(templates) if template in new] if new else []
    return sorted({0, *positions, *(position + 1 for position in positions)} - {len(templates)})


def check_digest(digest: str, unchecked_words: set[bytes], redactor: Redactor) -> str:
    """Masks a digest's secrets. A clipped line cannot be checked, so it loses its ids if it may be unchecked."""

    def without_unchecked_ids(line: str) -> str:
        if not unchecked_words or not CUT_IN_LINE.search(line):
            return line
        if not unchecked_words.issuperset(WORD.findall(template_of(MARKER.sub(" ", line)))):
            return line
        return LONG_ID.sub("***", line)

    return redactor.mask("\n".join(map(without_unchecked_ids, digest.split("\n"))))


class SecretChecker:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._context = ""
        self._allowance = float(BURST_CHARS)
        self._refilled_at = time.monotonic()
        self._clean_templates: set[bytes] = set()
        self._clean_bytes = 0
        # The clean templates for which a line has been passed unchecked, and their words.
        self._skipped_templates: set[bytes] = set()
        self._unchecked_words: set[bytes] = set()
        self._new_words: set[bytes] = set()

    def check(self, text: str, is_behind: bool) -> tuple[str, list[int] | None]:
        """Returns whole lines with their secrets masked, and the indexes of the checked lines if some were not."""
        context = self._context
        self.add_context(text)
        has_allowance = self._try_spend(len(text), RESERVED_CHARS if is_behind else 0)
        if has_allowance or len(self._unchecked_words) > MAX_WORDS:
            return self._redactor.mask_after(context, text), None
        return self._check_sample(context, text) or (self._redactor.mask_after(context, text), None)

    def add_context(self, text: str) -> None:
        self._context = (self._context + text[-CONTEXT_CHARS:])[-CONTEXT_CHARS:]

    def take_unchecked_words(self) -> set[bytes]:
        """The words of unchecked lines that are new since the last call, for `check_digest`."""
        words, self._new_words = self._new_words - self._unchecked_words, set()
        self._unchecked_words |= words
        return words

    def _try_spend(self, chars: int, reserved: int) -> bool:
        now = time.monotonic()
        self._allowance = min(BURST_CHARS, self._allowance + (now - self._refilled_at) * REFILL_CHARS_PER_SECOND)
        self._refilled_at = now
        if self._allowance - reserved < chars:
            return False
        self._allowance -= chars
        return True

    def _check_sample(self, context: str, text: str) -> tuple[str, list[int] | None] | None:
        """Like `check`, but for only the lines with new templates. None if masking changed the number of lines."""
        templates = template_of(text).split(b"\n")
        found = set(templates)
        new = found - self._clean_templates
        picked = lines_to_check(templates, new)
        is_all = len(picked) == len(templates)
        # The split stops at the last picked line, to save time.
        sample = text if is_all else "\n".join(map(text.split("\n", picked[-1] + 1).__getitem__, picked))
        masked = self._redactor.mask_after(context, sample)
        if masked != sample and masked.count("\n") != len(picked) - 1:
            return None
        for template in found - new - self._skipped_templates:
            self._skipped_templates.add(template)
            self._new_words.update(WORD.findall(template))
        # The last line does not show that its template is clean, since the line after it is not known yet.
        new -= {template for template in templates[-2:] if templates.index(template) >= len(templates) - 2}
        if masked != sample:
            lines = text.split("\n")
            for position, line in zip(picked, masked.split("\n"), strict=True):
                if line != lines[position]:
                    lines[position] = line
                    new -= {templates[position], templates[position - 1]}
            text = "\n".join(lines)
        self._remember_clean(new)
        return text, None if is_all else list(picked)

    def _remember_clean(self, clean: set[bytes]) -> None:
        if self._clean_bytes > MAX_CLEAN_BYTES:
            self._clean_templates, self._skipped_templates, self._clean_bytes = set(), set(), 0
        self._clean_templates |= clean
        self._clean_bytes += sum(map(len, clean))
