"""Keeps what a block hands to a thread pool in the block's run, as asyncio does for a task."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from inspect import isgenerator
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from opentelemetry import context
from opentelemetry.context import Context
from wrapt import register_post_import_hook

from argus_otel.telemetry.patch import intercept
from argus_otel.telemetry.runs.scope import current_step

_suspended: WeakKeyDictionary[object, Context] = WeakKeyDictionary()


def follow_thread_pools(undo: ExitStack) -> None:
    intercept(undo, ThreadPoolExecutor, "submit", _submit)
    _follow_starlette()


@cache  # an import hook cannot be taken back, and this one does nothing outside our blocks
def _follow_starlette() -> None:
    def patch(module: ModuleType) -> None:
        if hasattr(module, "_next"):
            intercept(ExitStack(), module, "_next", _next_in_block)

    register_post_import_hook(patch, "starlette.concurrency")


def _next_in_block(step: Callable[[Any], Any], iterator: Any) -> Any:
    """A streamed response takes each item in a new context, which would lose a block that its generator has open."""
    if not isgenerator(iterator):
        return step(iterator)
    if iterator in _suspended:
        context.attach(_suspended.pop(iterator))  # Starlette throws this context away
    item = step(iterator)
    if current_step() is not None:
        _suspended[iterator] = context.get_current()
    return item


def _submit(submit: Callable[..., Future[Any]], pool: Any, /, *task: Any, **kwargs: Any) -> Future[Any]:
    # Outside our blocks the app's traces keep their shape.
    if current_step() is None or _is_another_interpreter(pool):
        return submit(pool, *task, **kwargs)
    return submit(pool, _run_in, [context.get_current()], *task, **kwargs)


def _is_another_interpreter(pool: object) -> bool:
    """No context can pass to one."""
    return any(kind.__name__ == "InterpreterPoolExecutor" for kind in type(pool).__mro__)


def _run_in(handed: list[Context], function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    token = context.attach(handed.pop())  # a run waits for as long as anything holds its context
    try:
        return function(*args, **kwargs)
    finally:
        context.detach(token)
