"""Whether a run goes on in another service, whose spans are not here."""

from collections.abc import Sequence

from argus_otel.runs.dialects import RUN_ROOTS, STEPS, Role
from argus_otel.runs.rules import matcher
from argus_otel.runs.spans import Outbound, SpanRecord
from argus_otel.runs.trees import awaits_handover


class Peers:
    def __init__(self, hosts: Sequence[str] | None) -> None:
        self._hosts = hosts
        self._is_peer = matcher(hosts or ())

    def carry_on(self, root: SpanRecord, spans: Sequence[SpanRecord]) -> bool:
        """An HTTP instrumentor passes the context to every host, so a request alone proves nothing."""
        if self._hosts is not None and not self._hosts:
            return False
        if awaits_handover(spans):
            return True
        answered = {span.parent_id for span in spans if span.remote_parent}
        owners: dict[int, SpanRecord] = {}
        busy: set[int] = set()
        unanswered: list[tuple[SpanRecord, str]] = []
        for span in spans:
            owner = owners.get(span.parent_id, root)
            if span is not root and (span.remote_parent or span.role in (*STEPS, Role.MODEL)):
                busy.add(owner.span_id)
                owner = span
            owners[span.span_id] = owner
            if isinstance(span.detail, Outbound) and span.span_id not in answered and not span.failed:
                unanswered.append((owner, span.detail.host))
        if self._hosts:
            return any(self._is_peer(host) for _, host in unanswered)
        # An agent that did nothing here but call out did its work elsewhere.
        return any(owner.role in RUN_ROOTS and owner.span_id not in busy for owner, _ in unanswered)
