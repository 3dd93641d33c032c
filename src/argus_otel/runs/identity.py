"""The ids that join an outcome to its run."""

import re

from argus_otel.settings import Settings

_RUN_ID = re.compile(r"([0-9a-f]{32})-([0-9a-f]{16})")


def run_id(trace_id: int, root_span_id: int) -> str:
    return f"{trace_id:032x}-{root_span_id:016x}"


def parse_run_id(text: object) -> tuple[int, int] | None:
    """The trace id and the root's span id."""
    match = _RUN_ID.fullmatch(text) if isinstance(text, str) else None
    return (int(match[1], 16), int(match[2], 16)) if match else None


def case_hash(settings: Settings, case_id: object) -> str:
    return settings.keyed_hash("case", str(case_id).strip())


def key_fingerprint(settings: Settings) -> str:
    """Tells whether two case hashes were made with the same key."""
    return settings.keyed_hash("fingerprint", "")[:8]
