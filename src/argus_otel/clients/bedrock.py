"""Bedrock through boto3 and aiobotocore. `_make_request` has the serialized body, and comes before signing."""

from typing import Any

from argus_otel.clients.call import Call
from argus_otel.clients.observer import Observer
from argus_otel.clients.transports import hook_read, watch
from argus_otel.errors import contained
from argus_otel.phi.restoring import restore_json
from argus_otel.wire.outgoing import FILE, Body, Outgoing

_SERVICES = ("bedrock-runtime", "bedrock-agent-runtime", "bedrock-agentcore")


def new_client(observer: Observer, wrapped: Any, client: Any, args: Any, kwargs: Any) -> None:
    wrapped(*args, **kwargs)
    with contained("loading"):
        if client.meta.service_model.service_name in _SERVICES:
            observer.load_ahead()


def request(observer: Observer, wrapped: Any, _client: Any, args: Any, kwargs: Any) -> Any:
    operation, outgoing, context = args
    if not _has_content(operation, outgoing):
        return wrapped(*args, **kwargs)
    with Call(observer, outgoing["url"]) as call:
        _send(call, outgoing)
        try:
            http, parsed = wrapped(*args, **kwargs)
        finally:
            _count_attempts(call, context)
        _receive(call, operation, http, parsed)
        return http, parsed


async def async_request(observer: Observer, wrapped: Any, _client: Any, args: Any, kwargs: Any) -> Any:
    operation, outgoing, context = args
    if not _has_content(operation, outgoing):
        return await wrapped(*args, **kwargs)
    with Call(observer, outgoing["url"]) as call:
        _send(call, outgoing)
        try:
            http, parsed = await wrapped(*args, **kwargs)
        finally:
            _count_attempts(call, context)
        _receive(call, operation, http, parsed)
        return http, parsed


def _has_content(operation: Any, outgoing: dict[str, Any]) -> bool:
    return operation.service_model.service_name in _SERVICES and outgoing["method"] not in ("GET", "DELETE")


def _send(call: Call, outgoing: dict[str, Any]) -> None:
    if sent := call.send(Outgoing(outgoing["url"], _bytes(outgoing["body"]), outgoing["headers"])):
        outgoing.update(url=sent.url, body=sent.body)
        outgoing["headers"].update(sent.headers)


def _bytes(body: Any) -> Body:
    if isinstance(body, bytes | bytearray):
        return bytes(body)
    if not (hasattr(body, "seekable") and body.seekable()):
        return FILE
    start, content = body.tell(), body.read()
    body.seek(start)
    return content if isinstance(content, bytes) else content.encode()


def _count_attempts(call: Call, context: dict[str, Any]) -> None:
    call.record.attempts = context.get("retries", {}).get("attempt", 1)


def _receive(call: Call, operation: Any, http: Any, parsed: dict[str, Any]) -> None:
    with contained("reply"):
        if http.status_code >= 300:
            call.record.error = parsed.get("Error", {}).get("Code") or str(http.status_code)
        elif operation.has_event_stream_output:
            watch(call, http.raw)
        elif operation.has_streaming_output:
            _watch_body(call, http.raw, parsed[operation.output_shape.serialization["payload"]])
        else:
            call.read(http._content, http.headers)
            if pseudonyms := call.checks.pseudonyms:
                parsed.update(restore_json(parsed, pseudonyms))


def _watch_body(call: Call, raw: Any, body: Any) -> None:
    tap = watch(call, raw)
    if hasattr(raw, "read_chunked"):
        hook_read(raw, tap)
    if tap.changes_bytes:
        # Restored, it has another length. Older aiobotocore keeps that under the second name.
        body._content_length = body._self_content_length = None
