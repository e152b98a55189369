"""Hermes' own redaction, made fast enough for a stream. Text is masked before the engine can cut it."""

# Lines that differ only in these have one shape. They are what ids, times and counts are made of.
VARIABLE = bytes.maketrans(b"123456789abcdef", b"0" * 15)
MAX_CLEAN_BYTES = 2_000_000
SAMPLE_SECRET = "ghp_" + "x" * 36


def is_available() -> bool:
    """False if the user has switched redaction off, or if this Hermes has none that Weir knows."""
    try:
        return SAMPLE_SECRET not in Redactor("").mask(SAMPLE_SECRET)
    except ImportError:
        return False


class Redactor:
    def __init__(self, command: str) -> None:
        from agent.redact import redact_terminal_output
        from tools.ansi_strip import strip_ansi

        self._redact = redact_terminal_output
        self._strip = strip_ansi
        self._command = command
        self._clean: set[bytes] = set()
        self._clean_bytes = 0

    def plain(self, text: str) -> str:
        """Without the colour codes, which could split a secret."""
        return str(self._strip(text))

    def mask(self, text: str) -> str:
        return str(self._redact(text, self._command))

    def mask_lines(self, text: str) -> str:
        """`mask` does about 3 MB a second, so it is shown one line of each shape, and all lines only of a shape
        in which it finds something."""
        lines = text.split("\n")
        shapes = text.encode(errors="replace").translate(VARIABLE).split(b"\n")
        samples = {shape: line for shape, line in zip(shapes, lines, strict=True) if shape not in self._clean}
        if not samples:
            return text
        masked = self.mask("\n".join(samples.values())).split("\n")
        if len(masked) != len(samples):
            return self.mask(text)
        secret = {shape for (shape, line), after in zip(samples.items(), masked, strict=True) if line != after}
        self._remember(samples.keys() - secret)
        if not secret:
            return text
        return "\n".join(
            self.mask(line) if shape in secret else line for shape, line in zip(shapes, lines, strict=True)
        )

    def _remember(self, clean: set[bytes]) -> None:
        if self._clean_bytes > MAX_CLEAN_BYTES:
            self._clean, self._clean_bytes = set(), 0
        self._clean |= clean
        self._clean_bytes += sum(map(len, clean))
