"""How the plugin tells of trouble. It never lets any reach Hermes."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

log = logging.getLogger("weir")


class EngineError(Exception):
    """The engine gave no answer, or an error for one. The text says why, and quotes no output."""


class Unsupported(Exception):
    """This Hermes lacks something that a feature needs, or is set up so that it cannot work."""


@cache
def warn_once(message: str) -> None:
    log.warning(message)


@contextmanager
def failing_open(consequence: str) -> Iterator[None]:
    try:
        yield
    except Unsupported as lack:
        warn_once(f"{consequence}: {lack}")
    except EngineError as error:
        log.warning("%s: %s", consequence, error)
    except Exception:
        log.exception(consequence)
