"""Reports PHI checks: span attributes, counters, and the audit event that no sampler can drop."""

import time
from typing import Any

from opentelemetry.context import Context

from argus_otel.phi.detector import VERSION
from argus_otel.phi.gate import Check
from argus_otel.telemetry import names
from argus_otel.telemetry.logs_api import SeverityNumber
from argus_otel.telemetry.runtime import Runtime
from argus_otel.telemetry.tally import Labels

_SEVERITY = {
    "detected": SeverityNumber.ERROR,
    "blocked": SeverityNumber.WARN,
    "unscanned": SeverityNumber.WARN,
}


def attributes(check: Check) -> dict[str, Any]:
    found: dict[str, Any] = {
        names.PHI_CLEAN: check.clean,
        names.PHI_STATUS: check.status,
        names.PHI_COUNT: sum(check.findings.kinds.values()),
    }
    if check.findings.kinds:
        found[names.PHI_CONFIDENCE] = check.confidence
        found[names.PHI_KINDS] = tuple(sorted(check.findings.kinds))
    if check.findings.unreadable:
        found[names.PHI_UNSCANNED] = tuple(check.unreadable_kinds)
    if check.status != "clean":
        found[names.PHI_LOCATIONS] = tuple(check.locations)
    return found


def count(runtime: Runtime, check: Check, direction: str, place: Labels) -> None:
    runtime.metrics.phi_checks.add((check.status, check.confidence or "none", direction, *place))
    for kind, times in check.findings.kinds.items():
        runtime.metrics.phi_findings.add((kind, check.status, direction, *place), times)


def is_audited(check: Check) -> bool:
    return check.status in _SEVERITY


def emit_event(runtime: Runtime, check: Check, about: dict[str, Any], context: Context) -> None:
    severity = _SEVERITY[check.status]
    runtime.logger.emit(
        timestamp=time.time_ns(),
        event_name=names.PHI_EVENT,
        context=context,
        severity_number=severity,
        severity_text=severity.name,
        body=f"PHI check of a request: {check.status}",
        attributes=about
        | attributes(check)
        | {names.PHI_MODE: runtime.settings.phi_mode, names.PHI_DETECTOR: VERSION},
    )
