"""The instruments that model calls record to."""

from opentelemetry.metrics import Meter

from argus_otel.telemetry import names, semconv
from argus_otel.telemetry.distribution import distribution
from argus_otel.telemetry.tally import tally

_SECONDS = [0.01 * 2**power for power in range(14)]
_TOKENS = [4**power for power in range(14)]
_SCORES = [0.25, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95]

PLACE = (semconv.WORKFLOW_NAME, semconv.AGENT_NAME, semconv.REQUEST_MODEL)
"""The labels that every metric of a call has, where they are known."""


class CallMetrics:
    def __init__(self, meter: Meter) -> None:
        call = (*PLACE, semconv.OPERATION, semconv.PROVIDER)
        self.duration = distribution(
            meter,
            semconv.DURATION_METRIC,
            "s",
            "GenAI operation duration",
            _SECONDS,
            (*call, semconv.ERROR_TYPE),
        )
        self.first_chunk = distribution(
            meter, semconv.FIRST_CHUNK_METRIC, "s", "Time to the first chunk of a stream", _SECONDS, call
        )
        self.tokens = distribution(
            meter, semconv.TOKEN_USAGE_METRIC, "{token}", "Tokens used", _TOKENS, (*call, semconv.TOKEN_TYPE)
        )
        self.composite = distribution(
            meter,
            names.COMPOSITE,
            "{score}",
            "G-ARVIS composite of calls with enough evidence",
            _SCORES,
            PLACE,
        )
        self.calls = tally(
            meter,
            "argus.calls",
            "{call}",
            "Model calls, by how their cost is known: reported, estimated, unpriced or free",
            (names.COST_BASIS,),
            PLACE,
        )
        self.cost = tally(meter, names.COST, "{USD}", "Spend on model calls", (names.COST_BASIS,), PLACE)
        self.phi_checks = tally(
            meter,
            "argus.phi.checks",
            "{check}",
            "Requests and responses checked for identifiers",
            (names.PHI_STATUS, names.PHI_CONFIDENCE, names.PHI_DIRECTION),
            PLACE,
        )
        self.phi_findings = tally(
            meter,
            "argus.phi.findings",
            "{finding}",
            "Identifiers found",
            (names.PHI_KIND, names.PHI_STATUS, names.PHI_DIRECTION),
            PLACE,
        )
        self.unrestored = tally(
            meter,
            "argus.phi.unrestored",
            "{token}",
            "Tokens in answers that could not be restored",
            (),
            PLACE,
        )
        self.verdicts = tally(
            meter, "argus.garvis.verdicts", "{call}", "Scored calls, by verdict", (names.VERDICT,), PLACE
        )
        self.measured = tally(
            meter,
            "argus.garvis.measured",
            "{call}",
            "Calls with a score for the dimension",
            (names.DIMENSION,),
            PLACE,
        )
        self.points = tally(
            meter,
            "argus.garvis.points",
            "{score}",
            "Sum of the dimension's scores",
            (names.DIMENSION,),
            PLACE,
        )
