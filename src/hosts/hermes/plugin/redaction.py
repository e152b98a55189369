"""Applies Hermes' redaction to text that Hermes has not checked. Text is masked before the engine can cut it."""

import importlib
import os
import re
from types import FunctionType

from . import internals
from .faults import Unsupported

SAMPLE_SECRET = "ghp_" + "x" * 36
# Text that is kept from Hermes' patterns. They would mask every line between two messages that quote a key's BEGIN and
# END, though keys.py has hidden any real key already. They would also mask Weir's own marker after `Bearer` as a token.
EXEMPT = re.compile(r"(PRIVATE KEY-----|\[… (?:lines? [\d-]+|[\d,]+ chars?)\])")
# The escape codes that clear the screen, erase a line or move the cursor. The engine needs them to detect cycles and
# redrawn lines.
LAYOUT_CODE = re.compile(r"(\x1b(?:c|\[(?:[\d;]{0,9}[A-HJ]|2K)))")
# How much of the preceding text is checked too, since a secret may be on the line after its label.
CONTEXT_CHARS = 300
MODULE = "agent.redact"
# The types of the module variables that make up the redactor's rules. A function is pickled by its name.
RULE_TYPES = (re.Pattern, FunctionType, str, int, tuple, list, dict, set, frozenset)


def check_supported() -> None:
    """Raises Unsupported unless Weir can hide all that Hermes would hide in a process's raw output."""
    if SAMPLE_SECRET in Redactor("").mask(SAMPLE_SECRET):
        raise Unsupported("Hermes' redaction of secrets is off")
    if internals.has_output_filter():
        raise Unsupported("another plugin changes the output of commands")


def current_rules() -> dict[str, object]:
    """The redactor's switches, patterns and known secrets as they are now. A fresh import would lack any changes."""
    names = vars(importlib.import_module(MODULE)).copy()
    return {name: value for name, value in names.items() if isinstance(value, RULE_TYPES) and name[:2] != "__"}


def adopt_rules(rules: dict[str, object]) -> None:
    vars(importlib.import_module(MODULE)).update(rules)


class Redactor:
    def __init__(self, command: str) -> None:
        self._redact = internals.find("redact_terminal_output", MODULE)
        self._strip = internals.find("strip_ansi", "tools.ansi_strip")
        self._command = command

    def plain(self, text: str) -> str:
        """Strips escape codes, which could split a secret."""
        return text if text.isascii() and "\x1b" not in text else str(self._strip(text))

    def mask(self, text: str) -> str:
        parts = EXEMPT.split(text) if "PRIVATE KEY" in text or "[… " in text else [text]
        parts[::2] = (self._redact(part, self._command) for part in parts[::2])
        return "".join(parts)

    def as_hermes_shows(self, raw: str) -> str:
        return str(self._redact(self.plain(raw), self._command))

    def mask_after(self, earlier: str, text: str) -> str:
        """Masks `text`, given the whole lines that came before it in `earlier`."""
        context = earlier[-CONTEXT_CHARS:]
        masked = self.mask(context + text)
        return masked[len(os.path.commonprefix([self.mask(context), masked])) :]

    def with_layout(self, raw: str, plain: str) -> str:
        """Restores the layout codes of `raw` in those lines of `plain` that hold no secret."""
        if "\x1b" not in raw or not LAYOUT_CODE.search(raw) or raw.count("\n") != plain.count("\n"):
            return plain
        return "\n".join(map(self._line_with_layout, raw.split("\n"), plain.split("\n")))

    def _line_with_layout(self, raw: str, plain: str) -> str:
        parts = LAYOUT_CODE.split(raw)
        parts[::2] = map(self.plain, parts[::2])
        is_clean = len(parts) > 1 and "".join(parts[::2]) == plain and self.mask(plain) == plain
        return "".join(parts) if is_clean else plain
