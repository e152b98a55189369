"""Keeps an outline from being written back over the file that it stands for."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .child import Json
from .context import results_in
from .recent import Recent

MARKER = re.compile(
    r"\[… (?:[^\]\n\d]{0,80}\d|also defined|other fields)[^\]\n]{0,80}\]?"
    r"|\[weir: [^\n]{1,80} → [\d,]+ chars"
    r'|"_weir": ?"[^\n]{1,80} → [\d,]+ chars'
    r"|\[×[\d,]+ alike, last at line \d+\]"
)
GAP = re.compile(r"\[… lines? (\d+)(?:-(\d+))?")
CUT_IN_LINE = re.compile(r"\[… (?:\w+, )?[\d,]+ chars\]")
# An old_string counts too: Hermes matches it loosely, and would replace lines that the model has not seen.
TEXT_ARGUMENTS = ("content", "new_string", "old_string", "patch")
PATCHED_FILE = re.compile(r"^\*\*\* *Update File: *(.+?)\s*$", re.MULTILINE)
MAX_FILES = 512
MAX_RANGES_NAMED = 20

Ranges = list[tuple[int, int]]


def resolve(path: str, task_id: str) -> str:
    """The file that Hermes' tools mean by a path, which depends on the task's folder."""
    try:
        from tools.file_tools import _resolve_path_for_task

        return str(_resolve_path_for_task(path, task_id or "default"))
    except ImportError:
        return os.path.realpath(os.path.expanduser(path))


def without(ranges: Ranges, first: int, last: int) -> Ranges:
    parts = ((low, high) for a, b in ranges for low, high in ((a, min(b, first - 1)), (max(a, last + 1), b)))
    return [(low, high) for low, high in parts if low <= high]


def lines_read(content: str) -> Ranges:
    """The runs of lines that a read_file result shows whole, by the numbers in its margin."""
    runs: Ranges = []
    lines = re.findall(r"^ *(\d+)\|(.*)", content, re.MULTILINE)
    for number in (int(number) for number, text in lines if not CUT_IN_LINE.search(text)):
        first = runs.pop()[0] if runs and runs[-1][1] == number - 1 else number
        runs.append((first, number))
    return runs


def content_of(result: str) -> str:
    try:
        return str(json.JSONDecoder().raw_decode(result)[0].get("content", ""))
    except (ValueError, AttributeError):
        return ""


def file_calls_in(history: list[Any]) -> Iterator[tuple[str, str, str]]:
    """The tool, the path and the result of each call that names a path."""
    results = results_in(history)
    for call in (call for message in history for call in message.get("tool_calls") or []):
        try:
            function = call["function"]
            yield function["name"], json.loads(function["arguments"])["path"], results[call["id"]]
        except (ValueError, LookupError, TypeError):
            continue


def marker_refusal(args: Json, task_id: str) -> str | None:
    texts = [args[name] for name in TEXT_ARGUMENTS if isinstance(args.get(name), str)]
    markers = [marker for text in texts for marker in MARKER.findall(text)]
    if not markers:
        return None
    # A file that already holds a marker, such as a saved digest, can still be edited.
    paths = [args["path"]] if args.get("path") else PATCHED_FILE.findall(str(args.get("patch", "")))
    files = [Path(resolve(path, task_id)) for path in paths]
    held = "".join(file.read_text("utf-8", "replace") for file in files if file.is_file() and os.access(file, os.R_OK))
    new = next((marker for marker in markers if marker not in held), None)
    return new and (
        f"Nothing was written. The text holds {new!r}, which is Weir's mark for text left out of a shortened view. "
        "It is not part of the file, and writing it would lose what it stands for."
    )


class Outlines:
    """The lines of each file that one session's model has not been shown."""

    def __init__(self) -> None:
        self._unseen: Recent[Ranges] = Recent(MAX_FILES)
        self._has_recalled = False

    def note_read(self, file: str, result: str, omitted: Ranges) -> None:
        unseen = self._unseen.get(file) or []
        for first, last in omitted:
            unseen = sorted([*without(unseen, first, last), (first, last)])
        for first, last in lines_read(content_of(result)):
            unseen = without(unseen, first, last)
        self._unseen.remove(file)
        if unseen:
            self._unseen.obtain(file, lambda: unseen)

    def recall(self, history: list[Any], task_id: str) -> None:
        """A resumed session has outlines in its history that this process never made."""
        if self._has_recalled:
            return
        self._has_recalled = True
        for tool, path, result in file_calls_in(history):
            if tool == "read_file":
                gaps = [(int(first), int(last or first)) for first, last in GAP.findall(content_of(result))]
                self.note_read(resolve(path, task_id), result, gaps)
            elif tool == "write_file":
                self._unseen.remove(resolve(path, task_id))

    def refusal(self, path: str, task_id: str) -> str | None:
        """Refuses once. A model that repeats the write means it."""
        file = resolve(path, task_id)
        unseen = self._unseen.get(file)
        if not unseen:
            return None
        self._unseen.remove(file)
        named = ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in unseen[:MAX_RANGES_NAMED])
        if len(unseen) > MAX_RANGES_NAMED:
            named += f" and {len(unseen) - MAX_RANGES_NAMED} more ranges up to line {unseen[-1][1]}"
        return (
            f"Nothing was written. {path} was shown only in outline: lines {named} were not shown, "
            "and this write would replace them. The next write_file to this path will not be refused."
        )
