"""Ways in which an SDK sends content other than by a request that we can rewrite. Each use is one PHI check."""

import sys
from types import FrameType
from typing import Any

from argus_otel.clients.call import Call
from argus_otel.clients.observer import Observer
from argus_otel.errors import PHIBlockedError, SettingsError, contained, warn_once
from argus_otel.wire.fields import Unreadable
from argus_otel.wire.outgoing import FILE, Body, Outgoing, as_body

_SDKS = ("openai.", "anthropic.", "google.genai.", "litellm.", "agents.realtime.", "agents.voice.")
_PLUMBING = ("websockets.", "argus_otel.", "wrapt.", "contextlib")


def _pass_gate(observer: Observer, url: str, body: Body) -> None:
    with Call(observer, "") as call:
        call.send(Outgoing(url, body))


def websocket(observer: Observer, wrapped: Any, _module: Any, args: Any, kwargs: Any) -> Any:
    """Wraps the parsing of the address, which every way of connecting does before it opens a socket."""
    if _opened_by_sdk(sys._getframe(1)):
        _pass_gate(observer, args[0], Unreadable("websocket", "session"))
    return wrapped(*args, **kwargs)


def _opened_by_sdk(frame: FrameType | None) -> bool:
    while frame and frame.f_globals.get("__name__", "").startswith(_PLUMBING):
        frame = frame.f_back
    return frame is not None and frame.f_globals.get("__name__", "").startswith(_SDKS)


def litellm_route(observer: Observer, wrapped: Any, _handler: Any, args: Any, kwargs: Any) -> Any:
    """A few routes send from native code or through aiohttp, past LiteLLM's usual handler."""
    _pass_gate(observer, kwargs.get("api_base") or "", FILE)
    return wrapped(*args, **kwargs)


def agents_traces(observer: Observer, wrapped: Any, exporter: Any, args: Any, kwargs: Any) -> Any:
    """The OpenAI Agents SDK uploads its own traces by default, with the prompts as the app wrote them."""
    items = [item for item in args[0] if item.tracing_api_key or exporter.api_key]  # it skips the rest
    if items:
        # We cannot put tokens into these, so enforcement refuses them.
        body: Body = Unreadable("file", "traces")
        if observer.settings.phi_mode == "detect":
            with contained("request"):
                body = as_body({"traces": [item.export() for item in items]})
        try:
            _pass_gate(observer, exporter.endpoint, body)
        except (PHIBlockedError, SettingsError):
            warn_once("the OpenAI Agents SDK's traces are not uploaded; set OPENAI_AGENTS_DISABLE_TRACING=1")
            return None
    return wrapped(*args, **kwargs)
