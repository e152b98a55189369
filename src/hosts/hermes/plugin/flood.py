"""Checks a stream for secrets: every line while time allows, and in a flood each line with an unknown word.

Hermes' patterns scan about 3 MB a second, and a result cannot wait for them to scan a flood. An unchecked line may
still reach the engine, so that an error in it counts. Such a line is never saved, and is checked if a digest shows it.
"""

import re
import time
from collections.abc import Sequence

from .backlog import BATCH_CHARS
from .redaction import CONTEXT_CHARS, Redactor

# A token bucket: how many characters may be checked in full at once, and how fast that allowance refills.
BURST_CHARS = 5_000_000
REFILL_CHARS_PER_SECOND = 200_000
# This much of the allowance is kept for the end of a flood, whose lines are the most likely to be read in the saved
# copy.
RESERVED_CHARS = 600_000
# A copy can hold little of a flood this large, so only its two ends are checked in full.
LARGE_FLOOD_CHARS = 20_000_000
# Maps hex digits to 0, so that words which differ only in ids, times and counts have the same template.
ZERO_HEX_DIGITS = bytes.maketrans(b"123456789abcdef", b"0" * 15)
# A word is harmless if nothing is masked in this line, where it stands as a label would.
TRIAL = "{0} Zq7Kab3xZq7Kab3xZq7K x x {0} : Zq7Kab3xZq7Kab3xZq7K x x {0} = Zq7Kab3xZq7Kab3xZq7K x x"
# A secret may be this many lines below its label, as below "Authorization:" and "Bearer".
FOLLOWING_LINES = 2
MAX_SEEN_BYTES = 4_000_000
MAX_WORDS = 100_000

CUT_IN_LINE = re.compile(r"\[… [^\]\n]*chars?\]")
# Matches one of Weir's markers with the word on each side, which the cut may have broken.
MARKER = re.compile(r"(?<!\w)\w*\[[…×][^\]\n]*\]\w*")
WORD = re.compile(rb"\w+")
# An id of five characters or more. Hermes itself shows the last four characters of a secret.
LONG_ID = re.compile(r"\b(?=\w*\d)\w{5,}")


def template_of(text: str) -> bytes:
    return text.encode(errors="replace").translate(ZERO_HEX_DIGITS)


def lines_to_check(templates: list[bytes], unknown: set[bytes]) -> Sequence[int]:
    """Each line with an unknown template, and those that follow it or the previous batch."""
    positions = [position for position, template in enumerate(templates) if template in unknown] if unknown else []
    if 2 * len(positions) > len(templates):
        return range(len(templates))
    picked = {position + step for position in (-1, *positions) for step in range(FOLLOWING_LINES + 1)}
    return sorted(position for position in picked if 0 <= position < len(templates))


def check_digest(digest: str, unchecked_words: set[bytes], redactor: Redactor) -> str:
    """Masks a digest's secrets. A clipped line cannot be checked, so it loses its ids if it may be unchecked."""

    def without_unchecked_ids(line: str) -> str:
        if not unchecked_words or not CUT_IN_LINE.search(line):
            return line
        if not unchecked_words.issuperset(WORD.findall(template_of(MARKER.sub(" ", line)))):
            return line
        return LONG_ID.sub("***", line)

    return redactor.mask("\n".join(map(without_unchecked_ids, digest.split("\n"))))


class HarmlessWords:
    """The templates of words that are neither a secret nor the label of one. A word is text between spaces."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._harmless: set[bytes] = set()
        self._seen: set[bytes] = set()
        self._seen_bytes = 0

    def unknown_among(self, templates: list[bytes]) -> set[bytes]:
        """The templates of lines that have any other word."""
        are_harmless = self._harmless.issuperset
        distinct = set(templates)
        if are_harmless(b" ".join(distinct).split()):
            return set()
        return {template for template in distinct if not are_harmless(template.split())}

    def learn(self, text: str) -> list[bytes]:
        """Tests the words that an earlier text had too, since most others never recur. Returns the harmless ones."""
        if self._seen_bytes > MAX_SEEN_BYTES:
            self._harmless, self._seen, self._seen_bytes = set(), set(), 0
        data = text.encode(errors="replace")
        examples = dict(zip(data.translate(ZERO_HEX_DIGITS).split(), data.split(), strict=True))
        recurring = list((examples.keys() & self._seen) - self._harmless)
        new = examples.keys() - self._seen
        self._seen |= new
        self._seen_bytes += sum(map(len, new))
        trials = [TRIAL.format(examples[word].decode()) for word in recurring]
        masked = self._redactor.mask("\n".join(trials)).split("\n")
        if len(masked) != len(trials):
            return []
        harmless = [word for word, trial, result in zip(recurring, trials, masked, strict=True) if result == trial]
        self._harmless.update(harmless)
        return harmless


class SecretChecker:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._context = ""
        self._allowance = float(BURST_CHARS)
        self._refilled_at = time.monotonic()
        self._words = HarmlessWords(redactor)
        self._unchecked_words: set[bytes] = set()
        self._new_words: set[bytes] = set()

    def check(self, text: str, waiting: int) -> tuple[str, list[int] | None]:
        """Returns whole lines with their secrets masked, and the indexes of the checked lines if some were not.

        `waiting` is how many characters are in the backlog behind them.
        """
        context = self._context
        self.add_context(text)
        has_allowance = self._try_spend(len(text), waiting)
        if has_allowance or len(self._unchecked_words) > MAX_WORDS:
            return self._redactor.mask_after(context, text), None
        return self._check_sample(context, text) or (self._redactor.mask_after(context, text), None)

    def add_context(self, text: str) -> None:
        self._context = (self._context + text[-CONTEXT_CHARS:])[-CONTEXT_CHARS:]

    def take_unchecked_words(self) -> set[bytes]:
        """The words that unchecked lines may have, as far as they are new since the last call, for `check_digest`."""
        words, self._new_words = self._new_words - self._unchecked_words, set()
        self._unchecked_words |= words
        return words

    def _try_spend(self, chars: int, waiting: int) -> bool:
        now = time.monotonic()
        limit = BURST_CHARS if waiting < LARGE_FLOOD_CHARS else min(BURST_CHARS, 2 * RESERVED_CHARS)
        self._allowance = min(limit, self._allowance + (now - self._refilled_at) * REFILL_CHARS_PER_SECOND)
        self._refilled_at = now
        if self._allowance - (RESERVED_CHARS if waiting > BATCH_CHARS else 0) < chars:
            return False
        self._allowance -= chars
        return True

    def _check_sample(self, context: str, text: str) -> tuple[str, list[int] | None] | None:
        """Like `check`, but passes over lines of harmless words. None if masking changed the number of lines."""
        templates = template_of(text).split(b"\n")
        picked = lines_to_check(templates, self._words.unknown_among(templates))
        is_all = len(picked) == len(templates)
        # The split stops at the last picked line, to save time.
        sample = text if is_all else "\n".join(map(text.split("\n", picked[-1] + 1).__getitem__, picked))
        masked = self._redactor.mask_after(context, sample)
        self._new_words.update(WORD.findall(b" ".join(self._words.learn(sample))))
        if is_all:
            return masked, None
        if masked == sample:
            return text, list(picked)
        if masked.count("\n") != len(picked) - 1:
            return None
        lines = text.split("\n")
        for position, line in zip(picked, masked.split("\n"), strict=True):
            lines[position] = line
        return "\n".join(lines), list(picked)
