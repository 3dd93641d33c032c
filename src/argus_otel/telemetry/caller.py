"""The place in the app that made a call."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from inspect import unwrap
from types import FrameType
from typing import Any

from msgspec import Struct

from argus_otel.telemetry.runs.scope import current_step

_LIBRARIES = tuple(
    """openai anthropic google boto aiobotocore litellm tenacity backoff anyio wrapt websockets
    langchain langgraph langsmith agents pydantic_ llama_index instructor dspy crewai
    opentelemetry openinference logfire ddtrace sentry_sdk starlette fastapi uvicorn gunicorn""".split()
)
_EVENT_LOOP = ("asyncio.events", "asyncio.base_events", "asyncio.runners")
_MAX_WAITERS = 16


class Caller(Struct, frozen=True, gc=False):
    function: str
    file: str
    line: int


def find_caller() -> Caller:
    """The app's nearest frame, here or in a task that awaits this one.

    A framework may call from a thread or task of its own. Then it is the app's open block, else the outermost library.
    """
    chosen = sys._getframe(1)
    frame: FrameType | None = chosen
    awaiting = None
    while frame:
        origin = _origin(frame.f_globals.get("__name__", ""), frame.f_code.co_filename)
        if origin == "app":
            chosen = frame
            break
        if origin == "library":
            chosen = frame
        elif origin == "event loop":  # what started that, such as a web server, did not make the call
            awaiting = awaiting or _awaiting_frames()
        frame = next(awaiting, None) if awaiting else frame.f_back
    if frame is None and (step := current_step()) and step.place:
        return step.place
    code = chosen.f_code
    return Caller(f"{chosen.f_globals.get('__name__')}.{code.co_qualname}", code.co_filename, chosen.f_lineno)


def place_of(function: Any) -> Caller | None:
    code = getattr(unwrap(function), "__code__", None)
    return code and Caller(f"{function.__module__}.{code.co_qualname}", code.co_filename, code.co_firstlineno)


def _awaiting_frames() -> Iterator[FrameType]:
    """Frameworks call the model in tasks of their own. A future's callbacks show who waits for it."""
    asyncio = sys.modules.get("asyncio")
    future = asyncio.current_task() if asyncio and asyncio._get_running_loop() else None
    for _ in range(_MAX_WAITERS):
        future = next(_waiters(future), None)
        if future is None:
            return
        frames, coroutine = [], future.get_coro() if hasattr(future, "get_coro") else None
        while frame := getattr(coroutine, "cr_frame", None):
            frames.append(frame)
            coroutine = getattr(coroutine, "cr_await", None)
        yield from reversed(frames)


def _waiters(future: Any) -> Iterator[Any]:
    """A task's callback is its own method. That of `gather` or `wait` holds the future that it will resolve."""
    for callback, _ in getattr(future, "_callbacks", None) or ():
        held = [getattr(callback, "__self__", None), *getattr(callback, "args", ())]
        for cell in getattr(callback, "__closure__", None) or ():
            with suppress(ValueError):  # an empty cell
                held.append(cell.cell_contents)
        yield from (
            one for one in held if hasattr(type(one), "_asyncio_future_blocking") and one is not future
        )


@lru_cache(maxsize=1024)
def _origin(module: str, file: str) -> str:
    if module in _EVENT_LOOP:
        return "event loop"
    package = module.partition(".")[0]
    if package == "argus_otel" or package in sys.stdlib_module_names:
        return "python"
    return "library" if package.startswith(_LIBRARIES) and "-packages" in file else "app"
