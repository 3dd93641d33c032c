"""ERR: which attempts failed, and which of those failures the run overcame."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from argus_otel.runs.calls import Calls
from argus_otel.runs.run import Fault, FaultKind
from argus_otel.runs.spans import SpanRecord


class Attempt(NamedTuple):
    time: int
    kind: FaultKind
    step: str
    failed: bool


def find_faults(attempts: list[Attempt], escalated_at: float) -> tuple[Fault, ...]:
    """Repeats on one step before it succeeds are one fault."""
    faults: list[Fault] = []
    failing: dict[tuple[FaultKind, str], int] = {}
    for time, kind, step, failed in sorted(attempts, key=attrgetter("time")):
        if failed:
            if failing.setdefault((kind, step), len(faults)) == len(faults):
                faults.append(Fault(kind, step, overcome=False))
        elif (place := failing.pop((kind, step), None)) is not None:
            faults[place] = Fault(kind, step, overcome=time <= escalated_at)
    return tuple(faults)


def tool_attempts(tools: Sequence[SpanRecord], calls: Calls) -> list[Attempt]:
    """One for each tool span, and one for each result of a tool that has no spans.

    A tool that returns "Error..." ends its span well, so a result also speaks for the span that made it.
    """
    attempts = [Attempt(span.end, "tool", span.name, span.failed) for span in tools]
    upcoming = sorted(range(len(tools)), key=lambda place: tools[place].end, reverse=True)
    traced = {span.name for span in tools}
    unreported: defaultdict[str, list[int]] = defaultdict(list)
    for time, results in _new_results(calls):
        while upcoming and tools[upcoming[-1]].end <= time:
            unreported[tools[upcoming[-1]].name].append(upcoming.pop())
        attempts += [Attempt(time, "tool", name, failed) for name, failed in results if name not in traced]
        for name in traced.intersection(name for name, _ in results):
            failures = [failed for tool, failed in results if tool == name]
            places = sorted(unreported.pop(name, ()))[-len(failures) :]
            # Parallel spans need not start in the order of their results, so only the surplus is new.
            surplus = sum(failures) - sum(attempts[place].failed for place in places)
            for place, failed in zip(reversed(places), reversed(failures), strict=False):
                if failed and surplus > 0 and not attempts[place].failed:
                    attempts[place] = attempts[place]._replace(failed=True)
                    surplus -= 1
    return attempts


def _new_results(calls: Calls) -> Iterator[tuple[int, list[tuple[str, bool]]]]:
    """Each tool result once, though a retried request repeats them and ids may be reused or empty."""
    awaited: Counter[tuple[str, str]] = Counter()
    name_of: dict[str, str] = {}
    for span, call in calls:
        if call.results:
            named = [(name or name_of.get(id, ""), id, failed) for name, id, failed in call.results]
            # A result that no call of this run asked for answers an earlier run.
            awaited.update([(name, id) for name, id, _ in named if (name, id) not in awaited])
            new = []
            for name, id, failed in named:
                if awaited[name, id]:
                    awaited[name, id] -= 1
                    new.append((name, failed))
            yield span.start, new
        for name, id in call.asked:
            awaited[name, id] += 1
            name_of[id] = name
