"""The `[phi]` table of the config file."""

import re
from typing import Any, Literal
from urllib.parse import urlsplit

from msgspec import Struct

from argus_otel.phi.finding import KIND

Unreadable = Literal["image", "audio", "video", "file", "token_ids", "websocket", "oversize"]


class PHIConfig(Struct, frozen=True, kw_only=True):
    permitted_hosts: tuple[str, ...] = ()
    allow_unscanned: tuple[Unreadable, ...] = ()
    allow: tuple[str, ...] = ()
    known: dict[str, tuple[str, ...]] = {}
    patterns: dict[str, tuple[str, ...]] = {}
    recognizers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for host in self.permitted_hosts:
            _check_host(host)
        for kind in (*self.known, *self.patterns):
            check_kind(kind)
        for kind, values in self.known.items():
            if not all(any(map(str.isalnum, value)) for value in values):
                raise ValueError(f"a known {kind} has no letter or digit")
        for patterns in self.patterns.values():
            for pattern in patterns:
                compile_pattern(pattern)
        for recognizer in self.recognizers:
            if not re.fullmatch(r"[\w.]+:[\w.]+", recognizer):
                raise ValueError(f"recognizer {recognizer!r} must be written as 'module:function'")


def _check_host(host: str) -> None:
    """Calls are matched by host name alone, so an entry with more would silently never match."""
    if "/" in host or host.count(":") == 1 or "]:" in host:
        bare = urlsplit(host if "//" in host else f"//{host}").hostname
        raise ValueError(f"permitted_hosts takes host names, with no scheme, port or path: write {bare!r}")


def check_kind(kind: str) -> None:
    if not re.fullmatch(KIND, kind):
        raise ValueError(f"kind {kind!r} must be 1 to 32 capitals, digits or underscores, such as 'MRN'")


def compile_pattern(pattern: str) -> Any:
    """A user's pattern runs in RE2, whose time is linear whatever the pattern."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(f"pattern {pattern!r} is not valid RE2 syntax: {error.args[0].decode()}") from None
    if compiled.search(""):
        raise ValueError(f"pattern {pattern!r} matches empty text")
    return compiled
