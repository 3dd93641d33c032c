"""LiteLLM's own HTTP routes, such as Anthropic, Gemini and Bedrock. Its OpenAI routes go through that SDK."""

import inspect
import re
import sys
from typing import Any

from argus_otel.clients.call import Call
from argus_otel.clients.observer import Observer
from argus_otel.clients.transports import receive_httpx
from argus_otel.errors import NOT_SENT, PHIBlockedError
from argus_otel.wire import codec
from argus_otel.wire.outgoing import FILE, Outgoing, as_body

_SIGNATURE = re.compile(r"Credential=([^/]+)/\d+/([^/]+)/([^/]+)/aws4_request, SignedHeaders=([^,]+)")
_MAX_SIGNERS = 256

_signers: dict[tuple[str, ...], Any] = {}
"""LiteLLM signs for AWS before we see the body, so a tokenized body must be signed again."""


def post(observer: Observer, wrapped: Any, _handler: Any, args: Any, kwargs: Any) -> Any:
    arguments = _by_name(wrapped, args, kwargs)
    with Call(observer, str(arguments["url"])) as call:
        response = wrapped(**_send(call, arguments))
        receive_httpx(call, response)
        return response


async def async_post(observer: Observer, wrapped: Any, _handler: Any, args: Any, kwargs: Any) -> Any:
    arguments = _by_name(wrapped, args, kwargs)
    with Call(observer, str(arguments["url"])) as call:
        response = await wrapped(**_send(call, arguments))
        receive_httpx(call, response)
        return response


def _by_name(wrapped: Any, args: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
    names = ["url"] if len(args) <= 1 else inspect.signature(wrapped).parameters
    return dict(zip(names, args, strict=False)) | kwargs


def _send(call: Call, arguments: dict[str, Any]) -> dict[str, Any]:
    name = next((name for name in ("content", "data", "json") if arguments.get(name) is not None), "content")
    given = arguments.get(name) or b""
    body = FILE if arguments.get("files") else as_body(given)
    sent = call.send(Outgoing(str(arguments["url"]), body, arguments.get("headers") or {}))
    if sent is None:
        return arguments
    headers = {
        key.lower(): value for key, value in {**(arguments.get("headers") or {}), **sent.headers}.items()
    }
    headers.pop("content-length", None)
    if signature := _SIGNATURE.search(headers.get("authorization", "")):
        headers |= _sign_again(signature, sent.url, headers, sent.body)
    value = codec.decode(sent.body) if isinstance(given, dict) else sent.body
    return arguments | {name: value, "url": sent.url, "headers": headers}


def _sign_again(signature: re.Match[str], url: str, headers: dict[str, str], body: bytes) -> dict[str, str]:
    from botocore.awsrequest import AWSRequest

    *scope, names = signature.groups()
    if (signer := _signers.get(tuple(scope))) is None:
        raise PHIBlockedError(f"{NOT_SENT}: it could not be signed again once tokenized")
    outgoing = AWSRequest(
        "POST", url, {name: headers[name] for name in names.split(";") if name in headers}, body
    )
    signer.add_auth(outgoing)
    return {key.lower(): value for key, value in outgoing.headers.items()}


def sign(observer: Observer, wrapped: Any, signer: Any, args: Any, kwargs: Any) -> Any:
    if observer.settings.phi_mode == "tokenize" and signer.credentials and "litellm" in sys.modules:
        if len(_signers) >= _MAX_SIGNERS:
            _signers.clear()
        if signer._service_name.startswith(("bedrock", "sagemaker", "aws-external")):
            _signers[signer.credentials.access_key, signer._region_name, signer._service_name] = signer
    return wrapped(*args, **kwargs)
