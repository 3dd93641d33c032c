"""What both encodings of OTLP are read into, and the dropping of spans that come twice."""

from collections import defaultdict
from typing import Any

from argus_otel.runs.spans import SpanRecord

Received = tuple[SpanRecord, dict[str, Any]]
"""A span as the run engine takes it, and its attributes."""

SERVICE_NAME = "service.name"
STATUS_ERROR = 2

_SAYS_IF_REMOTE, _IS_REMOTE = 0x100, 0x200


def has_remote_parent(flags: int) -> bool | None:
    return bool(flags & _IS_REMOTE) if flags & _SAYS_IF_REMOTE else None


class Seen:
    """The ids of spans, at about 10 bytes each: a tenth of what a set takes."""

    def __init__(self) -> None:
        self._shards: defaultdict[int, bytearray] = defaultdict(bytearray)
        self.count = 0

    def add(self, span: SpanRecord, unless_in: "Seen | None" = None) -> bool:
        """Says whether the span is new."""
        key = hash((span.trace_id, span.span_id))
        shard, entry = self._shards[key & 0xFFFF], key.to_bytes(8, signed=True)
        # On bytes, `find` is several times as fast as `in`.
        if shard.find(entry) >= 0 or (unless_in and unless_in._shards[key & 0xFFFF].find(entry) >= 0):
            return False
        shard += entry
        self.count += 1
        return True
