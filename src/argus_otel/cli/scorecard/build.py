"""Evidence to a scorecard."""

from collections import defaultdict

from argus_otel.cli.evidence import Evidence
from argus_otel.cli.scorecard.model import Scorecard
from argus_otel.cli.scorecard.trends import run_trends
from argus_otel.cli.scorecard.wording import MAX_WORKFLOWS
from argus_otel.cli.scorecard.workflows import summarize_workflow
from argus_otel.cli.shown import shown
from argus_otel.runs.run import Run
from argus_otel.version import __version__

_WORKFLOWS_WITH_TRENDS = 4
_EXPORTED_ONLY = "This scorecard sees only exported spans: what a sampler dropped is not in it."
_NO_RUN = "No run was seen. A run is a model call, or the spans under workflow() or agent()."
_NO_TREND = "A trend needs at least four scored calls or runs, spread over time."


def build_scorecard(evidence: Evidence) -> Scorecard:
    by_name: defaultdict[str, list[Run]] = defaultdict(list)
    for run in evidence.runs.values():
        by_name[shown(run.workflow)].append(run)
    workflows = sorted(by_name.items(), key=lambda item: (-len(item[1]), item[0]))

    trends = [trend for name, runs in workflows[:_WORKFLOWS_WITH_TRENDS] for trend in run_trends(name, runs)]
    trends = [trend for trend in evidence.scores.trends() + trends if len(trend.points) > 1]

    notes = [_EXPORTED_ONLY, *evidence.notes]
    if evidence.repeated_spans:
        notes.append(f"Repeated spans, counted once: {evidence.repeated_spans:,}.")
    if len(workflows) > MAX_WORKFLOWS:
        notes.append(
            f"Of {len(workflows):,} workflows the {MAX_WORKFLOWS} largest are shown. The JSON has all."
        )
    calls = evidence.spending.summary()
    start, end = [time / 1e9 for time in evidence.times] or (None, None)
    return Scorecard(
        version=__version__,
        spans=evidence.spans,
        repeated_spans=evidence.repeated_spans,
        start=start,
        end=end,
        runs=len(evidence.runs),
        calls=calls,
        gate=evidence.screening.summary(calls.count),
        quality=evidence.scores.summary(calls.count),
        workflows=[summarize_workflow(name, runs) for name, runs in workflows],
        trends=trends,
        outcome_rows=evidence.outcome_rows,
        notes=notes,
        unmeasured=({} if workflows else {"runs": _NO_RUN}) | ({} if trends else {"trends": _NO_TREND}),
    )
