"""How the plugin reports errors. They are logged, and never raised into Hermes."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

log = logging.getLogger("weir")


class EngineError(Exception):
    """The engine did not answer, or answered with an error. The message says why, and quotes no tool output."""


class Unsupported(Exception):
    """This Hermes lacks something that a feature needs, or is set up so that it cannot work."""


@cache
def warn_once(message: str) -> None:
    log.warning(message)


@contextmanager
def failing_open(*, on_error: str) -> Iterator[None]:
    """Logs any error in the block, and continues after it. `on_error` says what the user then loses."""
    try:
        yield
    except Unsupported as reason:
        warn_once(f"{on_error}: {reason}")
    except EngineError as error:
        log.warning("%s: %s", on_error, error)
    except Exception:
        log.exception(on_error)
