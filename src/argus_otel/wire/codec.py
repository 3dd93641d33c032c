"""JSON as the SDKs accept it.

msgspec is several times quicker than `json`, but refuses NaN, Infinity (which vLLM sends in logprobs) and half
of an emoji. The SDKs let those through, so they must not put a request or an answer beyond our reach.
"""

import json
from typing import Any

import msgspec


def decode(data: bytes | str) -> Any:
    try:
        return msgspec.json.decode(data)
    except ValueError:
        return json.loads(data)


def encode(value: Any) -> bytes:
    """NaN and Infinity become null."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return json.dumps(value).encode()
