"""Keeps what a block hands to a thread pool in the block's run, as asyncio does for a task."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from opentelemetry import context
from opentelemetry.context import Context

from argus_otel.telemetry.patch import intercept
from argus_otel.telemetry.runs.scope import current_step


def follow_thread_pools(undo: ExitStack) -> None:
    intercept(undo, ThreadPoolExecutor, "submit", _submit)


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
