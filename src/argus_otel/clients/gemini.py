"""Google's google-genai, on the Gemini API and Vertex.

One `generate_content` can make several billed requests, so each request is a call.
"""

from dataclasses import replace
from typing import Any

from argus_otel.clients.call import Call, current_call
from argus_otel.clients.observer import Observer
from argus_otel.clients.sdk import argument
from argus_otel.clients.transports import receive_httpx, send_httpx, watch
from argus_otel.errors import contained
from argus_otel.wire import codec
from argus_otel.wire.outgoing import Outgoing, as_body


def request(observer: Observer, wrapped: Any, _client: Any, args: Any, kwargs: Any) -> Any:
    with Call(observer, argument(args, kwargs, 0, "http_request").url) as call:
        return _receive(call, wrapped(*args, **kwargs))


async def async_request(observer: Observer, wrapped: Any, _client: Any, args: Any, kwargs: Any) -> Any:
    with Call(observer, argument(args, kwargs, 0, "http_request").url) as call:
        return _receive(call, await wrapped(*args, **kwargs))


def attempt(_observer: Observer, wrapped: Any, _client: Any, args: Any, kwargs: Any) -> Any:
    given, call = args[0], current_call.get()
    if call is None or given.method.lower() in ("get", "delete"):
        return wrapped(*args, **kwargs)
    if sent := call.send(Outgoing(given.url, as_body(given.data or {}), given.headers)):
        headers = {**given.headers, **sent.headers}
        given = replace(given, url=sent.url, data=codec.decode(sent.body), headers=headers)
    return wrapped(given, *args[1:], **kwargs)


def _receive(call: Call, response: Any) -> Any:
    with contained("reply"):
        body = response.response_stream
        if isinstance(body, list):
            body[:] = [call.receive(text.encode(), response.headers).decode() for text in body]
        elif body is not None:
            watch(call, body)
    return response


def _interaction(observer: Observer, args: Any, kwargs: Any) -> Call:
    outgoing = argument(args, kwargs, 1, "request")
    return Call(observer, str(outgoing.url) if outgoing.method == "POST" else "")


def interaction(observer: Observer, wrapped: Any, _sdk: Any, args: Any, kwargs: Any) -> Any:
    with _interaction(observer, args, kwargs) as call:
        _check_interaction(call, args, kwargs)
        response = wrapped(*args, **kwargs)
        receive_httpx(call, response)
        return response


async def async_interaction(observer: Observer, wrapped: Any, _sdk: Any, args: Any, kwargs: Any) -> Any:
    with _interaction(observer, args, kwargs) as call:
        _check_interaction(call, args, kwargs)
        response = await wrapped(*args, **kwargs)
        receive_httpx(call, response)
        return response


def _check_interaction(call: Call, args: Any, kwargs: Any) -> None:
    """The same request object serves every attempt, so it is checked here and the attempts are counted apart."""
    send_httpx(call, argument(args, kwargs, 1, "request"))
    call.record.attempts = 0


def interaction_attempt(_observer: Observer, wrapped: Any, _hooks: Any, args: Any, kwargs: Any) -> Any:
    if call := current_call.get():
        call.record.attempts += 1
    return wrapped(*args, **kwargs)
