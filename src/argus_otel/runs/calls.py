"""A run's model calls, each counted once however many instrumentors traced it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from argus_otel.prices import Prices
from argus_otel.runs.spans import Call, ForeignCall, SpanRecord

Calls = list[tuple[SpanRecord, Call]]


def distinct_calls(spans: Sequence[SpanRecord], prices: Prices) -> Calls:
    """In start order. `spans` has parents before their children."""
    calls = [(span, span.detail) for span in spans if type(span.detail) is Call]
    foreign = [(span, span.detail) for span in spans if type(span.detail) is ForeignCall]
    if foreign:
        by_scope: defaultdict[str, Calls] = defaultdict(list)
        nested = _nested_repeats(spans)
        for span, detail in foreign:
            if span.span_id not in nested:
                by_scope[detail.scope].append((span, _priced(span, detail, prices)))
        # The instrumentor with the shortest spans is nearest to the wire.
        for others in sorted(by_scope.values(), key=_mean_duration):
            calls += _unseen(others, calls)
    calls.sort(key=lambda call: call[0].start)
    return calls


def _nested_repeats(spans: Sequence[SpanRecord]) -> set[int]:
    """Foreign model spans under a call of ours, and those that only add up the calls beneath them."""
    repeats: set[int] = set()
    under_call: set[int] = set()
    for span in spans:
        if span.parent_id in under_call:
            repeats.add(span.span_id)
        detail = span.detail
        if span.parent_id in under_call or isinstance(detail, Call):
            under_call.add(span.span_id)
    above_call: set[int] = set()
    above_silent: defaultdict[int, list[int]] = defaultdict(list)
    for span in reversed(spans):
        detail, silent = span.detail, above_silent.pop(span.span_id, [])
        if span.span_id in above_call:
            repeats.add(span.span_id)
        if span.span_id in above_call or isinstance(detail, Call):
            above_call.add(span.parent_id)
        elif isinstance(detail, ForeignCall) and span.span_id not in repeats:
            # A span with no usage gives way to one around it.
            repeats.update(silent)
            silent = [span.span_id]
            if detail.usage.input is not None:
                above_call.add(span.parent_id)
                silent = []
        if silent:
            above_silent[span.parent_id] += silent
    return repeats


def _unseen(candidates: Calls, known: Calls) -> Calls:
    """Frameworks that trace by callback put their span beside the client's, not around it."""
    known = sorted(known, key=lambda call: call[0].start)
    starts = [span.start for span, _ in known]
    claimed: set[int] = set()
    unseen = []
    for span, call in sorted(candidates, key=lambda call: call[0].end):
        during = range(bisect_left(starts, span.start), bisect_right(starts, span.end))
        twin = next((n for n in during if n not in claimed and may_be_same(call, known[n][1])), None)
        if twin is None:
            unseen.append((span, call))
        else:
            claimed.add(twin)
    return unseen


def may_be_same(one: Call, other: Call) -> bool:
    """Instrumentors differ on cached input, on dates and prefixes in a model's name, and on what they leave out."""
    if one.output_tokens and other.output_tokens:
        # OpenLLMetry adds the placeholder that opens an Anthropic stream to its output.
        same_input = bool(one.input_tokens) and one.input_tokens == other.input_tokens
        return same_input or one.output_tokens == other.output_tokens
    return one.model in other.model or other.model in one.model


def _mean_duration(calls: Calls) -> float:
    return sum(span.end - span.start for span, _ in calls) / len(calls)


def _priced(span: SpanRecord, foreign: ForeignCall, prices: Prices) -> Call:
    usage = foreign.usage
    if usage.input is None:
        cost = 0.0 if span.failed else None
    else:
        cost = prices.cost(foreign.provider, foreign.model, usage)
    return Call(foreign.model, 1, usage.input, usage.output, cost)
