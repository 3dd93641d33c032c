"""multiprocessing's children and uvicorn end without running `atexit`, so their last telemetry would be lost."""

import os
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import cache
from typing import Any

from wrapt import register_post_import_hook

from argus_otel.errors import contained
from argus_otel.telemetry.patch import intercept

_FLUSH_SECONDS = 3.0
"""How long a collector that is down may keep a process from ending."""

_flushes: list[Callable[[], object]] = []


def flush_at_exit(undo: ExitStack, flush: Callable[[], object]) -> None:
    _set_hooks()
    _flushes.append(flush)
    undo.callback(_flushes.remove, flush)


@cache  # neither kind of hook can be taken back, so they do nothing while there is no flush
def _set_hooks() -> None:
    os.register_at_fork(after_in_child=_after_fork)
    register_post_import_hook(
        lambda pools: intercept(ExitStack(), pools.Pool, "terminate", _terminate), "multiprocessing.pool"
    )
    register_post_import_hook(
        lambda servers: intercept(ExitStack(), servers.Server, "shutdown", _shut_down), "uvicorn.server"
    )


def _after_fork() -> None:
    if util := sys.modules.get("multiprocessing.util"):
        # A new child clears its finalizers, and then calls what was registered in this way.
        util.register_after_fork(_flush, lambda flush: util.Finalize(None, flush, exitpriority=-100))


def _flush() -> None:
    for flush in _flushes:
        flusher = threading.Thread(target=flush, name="argus-otel-flush", daemon=True)
        flusher.start()
        flusher.join(_FLUSH_SECONDS)


async def _shut_down(
    shutdown: Callable[..., Awaitable[None]], server: Any, *args: Any, **kwargs: Any
) -> None:
    """Once it has shut down, uvicorn raises the signal again, and that kills the process."""
    try:
        await shutdown(server, *args, **kwargs)
    finally:
        if getattr(server, "_captured_signals", None):
            with contained("shutdown"):
                _flush()


def _terminate(terminate: Callable[[Any], None], pool: Any) -> None:
    """`with Pool()` ends by killing its workers. When no task is left, they may first end by themselves."""
    from multiprocessing.connection import wait
    from multiprocessing.pool import ThreadPool

    try:
        with contained("pool"):
            if _flushes and not isinstance(pool, ThreadPool) and not pool._cache:
                workers = list(pool._pool)
                pool.close()
                deadline = time.monotonic() + _FLUSH_SECONDS
                for worker in workers:
                    wait([worker.sentinel], deadline - time.monotonic())
    finally:
        terminate(pool)
