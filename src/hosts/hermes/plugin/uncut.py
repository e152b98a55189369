"""Puts back the middle that Hermes cuts from a long result."""

import re
from pathlib import Path

from .child import Json
from .keys import KeyFilter
from .lines import without_folder
from .redaction import Redactor

CUT = re.compile(r"\.\.\. \[OUTPUT TRUNCATED - [\d,]+ (chars|bytes) omitted out of ([\d,]+) total\] \.\.\.\s*")
# The keys that name Hermes' own copy in releases after 0.19.0, each with the only folder that it may lead to.
COPIES = {"full_output_path": ("cache", "terminal-output"), "stdout_spill_path": ("cache", "exec")}
CAPPED = re.compile(
    r"\n(?:\.\.\. \[spill capped at [\d,]+ chars\] \.\.\.|\n\[\.\.\. spill capped at [\d,]+ bytes \.\.\.\])"
)
# Hermes caps its copies at 5,000,000.
MAX_COPY_CHARS = 6_000_000
# So much of an output's end is enough to find it in the result.
END_CHARS = 100


def is_cut(envelope: Json) -> bool:
    return isinstance(envelope.get("output"), str) and CUT.search(envelope["output"]) is not None


def checked(raw: str, redactor: Redactor) -> str:
    return redactor.mask(KeyFilter().hide(without_folder(redactor.plain(raw)))).strip()


def added_to(raw_end: str, output: str, redactor: Redactor) -> str | None:
    """What Hermes has added to the output in a result, such as that it timed out. None if it ends otherwise."""
    end = redactor.as_hermes_shows(without_folder(raw_end)).rstrip()[-END_CHARS:]
    _, found, added = output.rpartition(end) if end else ("", "", "")
    return added if found else None


def from_raw(raw: str, output: str, redactor: Redactor) -> str | None:
    added = added_to(raw[-len(output) :], output, redactor)
    return None if added is None else checked(raw, redactor) + added


def from_copy(envelope: Json, redactor: Redactor) -> str | None:
    """The output by Hermes' own copy, if it made one."""
    named = ((Path(str(envelope[key])).resolve(), folder) for key, folder in COPIES.items() if key in envelope)
    path = next((path for path, folder in named if path.parent.parts[-2:] == folder and path.is_file()), None)
    if path is None:
        return None
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        raw, *capped = CAPPED.split(file.read(MAX_COPY_CHARS), maxsplit=1)
    if not capped:
        return from_raw(raw, envelope["output"], redactor)
    # The cap and the start of the result's own tail both cut through a line.
    start = raw[: raw.rfind("\n") + 1]
    *_, unit, total, tail = CUT.split(envelope["output"])
    tail = tail.partition("\n")[2]
    lost = int(total.replace(",", "")) - (len((start + tail).encode()) if unit == "bytes" else len(start + tail))
    if lost <= 0:
        return None
    notice = f"... [OUTPUT TRUNCATED - {lost:,} {unit} omitted out of {total} total] ..."
    return f"{checked(start, redactor)}\n\n{notice}\n\n{tail}"
