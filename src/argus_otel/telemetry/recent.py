"""Identifiers lately found in requests, so that they are masked where nothing else gives them away."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from argus_otel.cache import Cache
from argus_otel.telemetry import background

if TYPE_CHECKING:
    from argus_otel.phi.finding import Finding
    from argus_otel.phi.known import KnownValues

SECONDS = 600
VALUES = 5000
"""A value stays for 10 minutes, or until 5,000 others have come; at most twice that, which is about 5 MB."""
_MISSES_BYTES = 1 << 20
_MISS_BYTES = 150


class RecentValues:
    """Each value goes into both generations. The older is searched, and the younger takes its place in time."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.forget()

    def forget(self) -> None:
        self._older: KnownValues | None = None
        self._younger: KnownValues | None = None
        self._misses: Cache[bool] = Cache(_MISSES_BYTES)
        """Hashes of texts that hold none of the values. Telemetry repeats itself."""
        self._tools: set[str] = set()
        """Their names stay whole, since paths are compared by them."""
        self._since = time.monotonic()

    def remember(self, known: KnownValues, tools: Iterable[str] = ()) -> None:
        if len(self._tools) > VALUES:
            self._tools = set()
        self._tools.update(tools)
        younger = self._younger
        news = known if younger is None else known.beyond(younger)
        if not news:
            return
        with self._lock:
            if len(self._younger or ()) >= VALUES:
                self._age()
            if self._younger is not younger:
                news = known
            if self._older is None:
                self._older, self._since = type(known)(), time.monotonic()
            if self._younger is None:
                self._younger = type(known)()
            self._older.update(news)
            self._misses = Cache(_MISSES_BYTES)
            self._younger.update(news)  # last, since another thread that sees them here returns at once

    def find(self, text: str) -> list[Finding]:
        # In this order, so that a stale miss lands in a stale cache.
        misses, older = self._misses, self._older
        if older is None or misses.get(hash(text)):
            return []
        found = older.find(text)
        if not found:
            misses.keep(hash(text), True, _MISS_BYTES)
            return found
        from argus_otel.phi.declared import outside_names  # not at start-up: it brings the lexicon and `wire`

        return outside_names(text, found, self._tools)

    def expire(self) -> None:
        with self._lock:
            if time.monotonic() - self._since >= SECONDS:
                self._age()

    def _age(self) -> None:
        self._older, self._younger = self._younger, None
        self._since = time.monotonic()

    def renew_lock(self) -> None:
        self._lock = threading.RLock()


values = RecentValues()
background.every_second(values.expire)
os.register_at_fork(after_in_child=values.renew_lock)
