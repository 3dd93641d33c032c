"""The errors that we raise on purpose, and the containment of those that we do not."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from traceback import extract_tb
from types import TracebackType

log = logging.getLogger("argus_otel")

counts: Counter[str] = Counter()
"""Our own failures in this process, by the part that failed. Exported as `argus.errors`."""

_said: set[str] = set()

NOT_SENT = "argus-otel did not send this request"
"""Opens the message of every refusal."""


class SettingsError(ValueError):
    """A setting or the config file is wrong. The message names it and what is allowed."""


class PHIBlockedError(Exception):
    """A request was not sent, because it held identifiers or could not be checked."""

    def __init__(self, message: str, kinds: Sequence[str] = (), locations: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.kinds = tuple(kinds)
        self.locations = tuple(locations)


def warn_once(message: str) -> None:
    if message not in _said:
        _said.add(message)
        log.warning("argus-otel: %s", message)


def report(part: str, error: BaseException) -> None:
    """Count a failure of ours and log it once. Our tests set ARGUS_RAISE_ERRORS to see it raised."""
    counts[part] += 1
    if os.environ.get("ARGUS_RAISE_ERRORS"):
        raise error
    # The error's own text may quote a prompt, so only its type and place are logged.
    place = "".join(f" at {frame.filename}:{frame.lineno}" for frame in extract_tb(error.__traceback__)[-1:])
    warn_once(f"internal error in {part}: {type(error).__name__}{place}")


class contained:
    """`with contained("scoring"):` keeps an error of ours from reaching the app."""

    __slots__ = ("part",)

    def __init__(self, part: str) -> None:
        self.part = part

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: TracebackType | None) -> bool:
        if not isinstance(error, Exception):
            return False
        report(self.part, error)
        return True
