"""The place in the app that made a call."""

import sys
from functools import lru_cache
from types import FrameType
from typing import NamedTuple

_LIBRARIES = (
    *(
        "openai",
        "anthropic",
        "google",
        "boto",
        "aiobotocore",
        "litellm",
        "tenacity",
        "backoff",
        "anyio",
        "wrapt",
    ),
    *(
        "langchain",
        "langgraph",
        "langsmith",
        "agents",
        "pydantic_",
        "llama_index",
        "instructor",
        "dspy",
        "crewai",
    ),
    *("opentelemetry", "openinference", "logfire", "ddtrace", "sentry_sdk", "websockets"),
)


class Caller(NamedTuple):
    function: str
    file: str
    line: int


def find_caller() -> Caller:
    """The nearest frame of the app. A framework's own task has none, and then its outermost frame stands in."""
    frame: FrameType | None = sys._getframe(1)
    chosen = sys._getframe(1)
    while frame:
        origin = _origin(frame.f_globals.get("__name__", ""), frame.f_code.co_filename)
        if origin != "python":
            chosen = frame
        if origin == "app":
            break
        frame = frame.f_back
    code = chosen.f_code
    return Caller(f"{chosen.f_globals.get('__name__')}.{code.co_qualname}", code.co_filename, chosen.f_lineno)


@lru_cache(maxsize=1024)
def _origin(module: str, file: str) -> str:
    package = module.partition(".")[0]
    if package == "argus_otel" or package in sys.stdlib_module_names:
        return "python"
    return "library" if package.startswith(_LIBRARIES) and "-packages" in file else "app"
