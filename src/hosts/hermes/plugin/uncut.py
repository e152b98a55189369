"""Puts back the middle that Hermes cuts from a long result."""

import re
from pathlib import Path

from .child import Json
from .keys import KeyFilter
from .lines import without_cwd_line
from .redaction import Redactor

TRUNCATION_NOTICE = re.compile(
    r"\.\.\. \[OUTPUT TRUNCATED - [\d,]+ (chars|bytes) omitted out of ([\d,]+) total\] \.\.\.\s*"
)
# The keys that name Hermes' own copy in releases after 0.19.0, each with the only folder that its path may be in.
COPY_FOLDERS = {"full_output_path": ("cache", "terminal-output"), "stdout_spill_path": ("cache", "exec")}
CAP_NOTICE = re.compile(
    r"\n(?:\.\.\. \[spill capped at [\d,]+ chars\] \.\.\.|\n\[\.\.\. spill capped at [\d,]+ bytes \.\.\.\])"
)
# Hermes caps its copies at 5,000,000 characters or bytes.
MAX_COPY_CHARS = 6_000_000
# This much of an output's end is enough to locate it in the result.
END_CHARS = 100


def is_cut(envelope: Json) -> bool:
    return isinstance(envelope.get("output"), str) and TRUNCATION_NOTICE.search(envelope["output"]) is not None


def mask_secrets(raw: str, redactor: Redactor) -> str:
    return redactor.mask(KeyFilter().hide(without_cwd_line(redactor.plain(raw)))).strip()


def appended_by_hermes(raw_end: str, output: str, redactor: Redactor) -> str | None:
    """The text that Hermes appended to the output, such as a timeout notice. None if the output's end is not found."""
    end = redactor.as_hermes_shows(without_cwd_line(raw_end)).rstrip()[-END_CHARS:]
    _, found, added = output.rpartition(end) if end else ("", "", "")
    return added if found else None


def from_raw(raw: str, output: str, redactor: Redactor) -> str | None:
    """The whole output from the captured raw text, with its secrets masked."""
    added = appended_by_hermes(raw[-len(output) :], output, redactor)
    return None if added is None else mask_secrets(raw, redactor) + added


def from_copy(envelope: Json, redactor: Redactor) -> str | None:
    """The whole output from Hermes' own saved copy, if it made one."""
    candidates = (
        (Path(str(envelope[key])).resolve(), folder) for key, folder in COPY_FOLDERS.items() if key in envelope
    )
    path = next((path for path, folder in candidates if path.parent.parts[-2:] == folder and path.is_file()), None)
    if path is None:
        return None
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        raw, *capped = CAP_NOTICE.split(file.read(MAX_COPY_CHARS), maxsplit=1)
    if not capped:
        return from_raw(raw, envelope["output"], redactor)
    # The capped copy ends in the middle of a line, and the result's tail starts in one. Both partial lines are dropped.
    start = raw[: raw.rfind("\n") + 1]
    *_, unit, total, tail = TRUNCATION_NOTICE.split(envelope["output"])
    tail = tail.partition("\n")[2]
    lost = int(total.replace(",", "")) - (len((start + tail).encode()) if unit == "bytes" else len(start + tail))
    if lost <= 0:
        return None
    notice = f"... [OUTPUT TRUNCATED - {lost:,} {unit} omitted out of {total} total] ..."
    return f"{mask_secrets(start, redactor)}\n\n{notice}\n\n{tail}"
