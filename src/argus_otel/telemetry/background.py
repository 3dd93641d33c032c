"""Work that must not run where it was asked for.

The garbage collector can interrupt a thread that holds any lock, ours or the SDK's.
A finalizer that then records a span or a metric deadlocks the app, so there we only enqueue.
"""

import gc
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import ParamSpec
from weakref import WeakMethod

from argus_otel.errors import contained

P = ParamSpec("P")

_TICK_SECONDS = 1.0
_DRAIN_SECONDS = 5.0

_jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()
_ticks: list[WeakMethod[Callable[[], object]]] = []
_collecting_thread: int | None = None
_worker: threading.Thread | None = None


def in_finalizer() -> bool:
    return _collecting_thread == threading.get_ident()


def later(job: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> None:
    """Run the job on our thread. Takes no lock, so it is safe anywhere."""
    _jobs.put(lambda: job(*args, **kwargs))


def every_second(method: Callable[[], object]) -> None:
    """Call a bound method on our thread for as long as its object lives."""
    _ticks.append(WeakMethod(method, _ticks.remove))


def start() -> None:
    global _worker
    if _worker is None:
        gc.callbacks.append(_note_collection)
        os.register_at_fork(after_in_child=_restart_in_child)
        _worker = _new_worker()


def drain() -> None:
    """Wait until the jobs queued so far have run."""
    if _worker is not None and _worker is not threading.current_thread():
        done = threading.Event()
        _jobs.put(done.set)
        done.wait(_DRAIN_SECONDS)


def _note_collection(phase: str, _info: dict[str, int]) -> None:
    global _collecting_thread
    _collecting_thread = threading.get_ident() if phase == "start" else None


def _restart_in_child() -> None:
    global _jobs, _worker, _collecting_thread
    _jobs, _collecting_thread = SimpleQueue(), None  # the parent finishes its own jobs
    _worker = _new_worker()


def _new_worker() -> threading.Thread:
    worker = threading.Thread(target=_work, name="argus-otel", daemon=True)
    worker.start()
    return worker


def _work() -> None:
    next_tick = time.monotonic() + _TICK_SECONDS
    while True:
        with suppress(Empty):
            _run(_jobs.get(timeout=_TICK_SECONDS))
        if time.monotonic() >= next_tick:
            next_tick = time.monotonic() + _TICK_SECONDS
            for reference in list(_ticks):
                _run(reference())


def _run(job: Callable[[], object] | None) -> None:
    # Under test a contained error is raised again, and the thread must outlive that too.
    with suppress(Exception), contained("background"):
        if job is not None:
            job()
