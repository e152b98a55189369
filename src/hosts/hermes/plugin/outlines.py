"""Keeps a write from replacing lines of a file that the model has not been shown."""

import glob
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from .context import results_in
from .guard import resolve
from .recent import Recent

GAP = re.compile(r"\[… lines? (\d+)(?:-(\d+))?")
CUT_IN_LINE = re.compile(r"\[… (?:\w+, )?[\d,]+ chars\]")
MAX_FILES = 512
MAX_FILE_BYTES = 5_000_000
MAX_RANGES_NAMED = 20

Ranges = list[tuple[int, int]]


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


def lines_lost(file: Path, printed: Counter[str], shown: set[str]) -> Ranges:
    """The runs of a file's lines that a command printed and its digest lacks. A line that was printed more than once,
    as a closing brace is, may be shown from another place, so it counts with the lost lines beside it."""
    lines = enumerate(map(str.strip, file.read_text("utf-8-sig", "replace").removesuffix("\n").split("\n")), 1)
    runs = groupby(lines, lambda line: printed[line[1]] > (line[1] in shown))
    doubtful = (list(run) for is_doubtful, run in runs if is_doubtful)
    return [(run[0][0], run[-1][0]) for run in doubtful if any(text and text not in shown for _, text in run)]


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
        if unseen:
            self._unseen.put(file, unseen)
        else:
            self._unseen.remove(file)

    def note_printed(self, pattern: str, output: str, digest: str) -> None:
        """For output that holds more than one file, or an unknown part of one. The files say which lines are theirs."""
        printed = Counter(map(str.strip, output.split("\n")))
        shown = set(map(str.strip, digest.split("\n")))
        names = [pattern] if os.path.exists(pattern) else islice(glob.iglob(pattern), MAX_FILES)
        for file in map(Path, names):
            if file.is_file() and os.access(file, os.R_OK) and file.stat().st_size <= MAX_FILE_BYTES:
                self.note_read(str(file.resolve()), "", lines_lost(file, printed, shown))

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
