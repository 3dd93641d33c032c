"""The SDKs' WebSocket sessions. We cannot read them, so each counts as one unscanned request."""

import sys
from types import FrameType
from typing import Any

from argus_otel.clients.call import Call
from argus_otel.clients.observer import Observer
from argus_otel.wire.fields import Unreadable

_SDKS = ("openai.", "anthropic.", "google.genai.", "litellm.", "agents.realtime.", "agents.voice.")
_PLUMBING = ("websockets.", "argus_otel.", "wrapt.", "contextlib")


def connect(observer: Observer, wrapped: Any, _module: Any, args: Any, kwargs: Any) -> Any:
    """Wraps the parsing of the address, which every way of connecting does before it opens a socket."""
    if _opened_by_sdk(sys._getframe(1)):
        with Call(observer, "") as call:
            call.send(args[0], Unreadable("websocket", "session"))
    return wrapped(*args, **kwargs)


def _opened_by_sdk(frame: FrameType | None) -> bool:
    while frame and frame.f_globals.get("__name__", "").startswith(_PLUMBING):
        frame = frame.f_back
    return frame is not None and frame.f_globals.get("__name__", "").startswith(_SDKS)
