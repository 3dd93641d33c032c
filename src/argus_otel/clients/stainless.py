"""OpenAI's and Anthropic's SDKs, which Stainless generates alike.

Every call style passes once through `request`. What is really sent shows only in `_build_request`: once per
attempt, after `extra_body` and middleware, and before signing.
"""

from typing import Any

from argus_otel.cache import Cache
from argus_otel.clients.call import Call, current_call
from argus_otel.clients.observer import Observer
from argus_otel.clients.sdk import argument
from argus_otel.clients.transports import receive_httpx, send_httpx

_BASE_BYTES = 1000
_bases: Cache[tuple[object, str]] = Cache(100 * _BASE_BYTES)
"""Writing a URL out is slow. They go by id, and an entry holds the URL, so that no other object can take that."""


def _written(base_url: object) -> str:
    if (entry := _bases.get(id(base_url))) is None:
        entry = base_url, str(base_url).rstrip("/") + "/"
        _bases.keep(id(base_url), entry, _BASE_BYTES)
    return entry[1]


def _call(observer: Observer, client: Any, args: Any, kwargs: Any) -> Call:
    options = argument(args, kwargs, 1, "options")
    base = _written(client.base_url)
    # Listing or fetching from an endpoint is no model call, though it has the same path.
    return Call(observer, base + options.url.lstrip("/") if options.method.lower() == "post" else base)


def request(observer: Observer, wrapped: Any, client: Any, args: Any, kwargs: Any) -> Any:
    with _call(observer, client, args, kwargs):
        return wrapped(*args, **kwargs)


async def async_request(observer: Observer, wrapped: Any, client: Any, args: Any, kwargs: Any) -> Any:
    with _call(observer, client, args, kwargs):
        return await wrapped(*args, **kwargs)


def build_request(observer: Observer, wrapped: Any, _client: Any, args: Any, kwargs: Any) -> Any:
    built = wrapped(*args, **kwargs)
    if call := current_call.get():
        send_httpx(call.for_next_request(), built)
    else:  # a way around `request` is still no way around the check
        with Call(observer, "") as call:
            send_httpx(call, built)
    return built


def process_response(_observer: Observer, wrapped: Any, _client: Any, args: Any, kwargs: Any) -> Any:
    if (call := current_call.get()) and (call.record.attempts or call.checks.pseudonyms):
        receive_httpx(call, kwargs["response"])
    return wrapped(*args, **kwargs)
