"""Runs are made of spans, so their metrics must not depend on which traces are exported."""

from collections.abc import Callable
from typing import Any

from opentelemetry.context import Context
from opentelemetry.sdk.trace import SpanProcessor
from opentelemetry.sdk.trace.sampling import Decision, Sampler, SamplingResult
from opentelemetry.trace import SpanKind
from opentelemetry.util.types import Attributes

_SAMPLE = Decision.RECORD_AND_SAMPLE


class RecordUnsampled(Sampler):
    """Records the spans that the app's sampler drops, for `processor` alone. They are never exported.

    The SDK's AlwaysRecordSampler hands them to every processor, and on 1.45 loses their first attributes.
    """

    def __init__(self, sampler: Sampler, processor: SpanProcessor, prepare: Callable[[], object]) -> None:
        """`prepare` is called before the first span is dropped; twice, if two threads race."""
        self._prepare: Callable[[], object] | None = prepare
        self.sampler = sampler
        self.processor = processor
        self.app_records_unsampled = False
        """Then its processors expect unsampled spans, and we cannot tell those from ours."""

    def should_sample(
        self,
        parent_context: Context | None,
        trace_id: int,
        name: str,
        kind: SpanKind | None = None,
        attributes: Attributes = None,
        *args: Any,
        **kwargs: Any,
    ) -> SamplingResult:
        result = self.sampler.should_sample(parent_context, trace_id, name, kind, attributes, *args, **kwargs)
        if result.decision is _SAMPLE:
            return result
        if result.decision is Decision.DROP:
            if prepare := self._prepare:
                prepare()
                self._prepare = None
            return SamplingResult(Decision.RECORD_ONLY, attributes, result.trace_state)
        self.app_records_unsampled = True
        return result

    def get_description(self) -> str:
        return self.sampler.get_description()
