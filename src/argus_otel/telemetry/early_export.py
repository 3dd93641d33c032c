"""Exports metrics at once after a breach, which must page even if the process is killed before its next export."""

import os
import threading
import time
from contextlib import suppress
from functools import cache
from queue import SimpleQueue

from opentelemetry.metrics import MeterProvider

from argus_otel.telemetry.sdk_internals import pushing_readers

_PAUSE_SECONDS = 60  # by then the alert is firing, and the usual exports keep it so


class EarlyExport:
    def __init__(self, provider: MeterProvider) -> None:
        self._provider = provider
        self._next = 0.0

    def __call__(self) -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + _PAUSE_SECONDS
            _requests(os.getpid()).put(self._provider)


@cache
def _requests(_process: int) -> SimpleQueue[MeterProvider]:
    """One thread for all exports: glibc keeps a thread's peak of memory, which encoding can raise by 60 MB."""
    requests: SimpleQueue[MeterProvider] = SimpleQueue()
    threading.Thread(target=_export, args=(requests,), name="argus-otel-export", daemon=True).start()
    return requests


def _export(requests: SimpleQueue[MeterProvider]) -> None:
    while True:
        with suppress(Exception):  # the exporters log their own failures
            for reader in pushing_readers(requests.get()):
                reader.force_flush()
