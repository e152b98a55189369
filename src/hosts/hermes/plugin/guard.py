"""Keeps Weir's markers from being written into a file."""

import os
import re
from pathlib import Path

from .child import Json
from .recent import Recent

MARKER = re.compile(
    r"\[… (?:[^\]\n\d]{0,80}\d|also defined|other fields)[^\]\n]{0,80}\]?"
    r"|\[weir: [^\n]{1,80} → [\d,]+ chars"
    r'|"_weir": ?"[^\n]{1,80} → [\d,]+ chars'
    r"|\[×[\d,]+ alike(?:, last at line \d+)?\]"
)
# In a script, a marker on a line of its own is text to be written. Elsewhere it may be what a search looks for.
GAP_LINE = re.compile(r"(?:^|\\n)[ \t]{0,80}(\[… lines? \d+(?:-\d+)?\])(?:\r?$|\\n)", re.MULTILINE)
# An old_string counts too: Hermes matches it loosely, and would replace lines that the model has not seen.
TEXT_ARGUMENTS = ("content", "new_string", "old_string", "patch")
PATCHED_FILE = re.compile(r"^\*\*\* *Update File: *(.+?)\s*$", re.MULTILINE)
MAX_SCRIPTS = 16


def resolve(path: str, task_id: str, folder: str = "") -> str:
    """The file that Hermes' tools mean by a path, which depends on the task's folder unless one is given."""
    path = path if path.startswith("~") else os.path.join(folder, path)
    try:
        from tools.file_tools import _resolve_path_for_task

        return str(_resolve_path_for_task(path, task_id or "default"))
    except ImportError:
        return os.path.realpath(os.path.expanduser(path))


def about(marker: str) -> str:
    return (
        f"The text holds {marker!r}, which is Weir's mark for text left out of a shortened view. "
        "It is not part of the file, and writing it would lose what it stands for."
    )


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
    return new and f"Nothing was written. {about(new)}"


class Scripts:
    """One session's commands and scripts. Where one puts its text is not known, so each is refused only once."""

    def __init__(self) -> None:
        self._refused: Recent[bool] = Recent(MAX_SCRIPTS)

    def refusal(self, script: str) -> str | None:
        gap = GAP_LINE.search(script)
        if not gap or self._refused.get(script):
            return None
        self._refused.put(script, True)
        return f"Nothing was run. {about(gap[1])} The same call will not be refused again."
