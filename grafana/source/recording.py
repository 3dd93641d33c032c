"""The recording rules: fleet-wide figures over the last hour, and the counts that alerts read."""

from textwrap import indent

from grafana.source import figures
from grafana.source.figures import CHECKS, DETECTED, LOW, MODEL, REQUEST, SERVICE, SOURCE, WORKFLOW, Scope

_WORKFLOWS = Scope("1h").by(WORKFLOW)
_SERVICES = Scope("1h").by(SERVICE)
_CHECKS = _SERVICES.by("argus_phi_status", "argus_phi_confidence", "argus_phi_direction")
_REQUESTS = _SERVICES.where(REQUEST)
_CALLS = _SERVICES.by(MODEL, "argus_cost_basis")


def _rule(name: str, expression: str, source: str | None = None) -> str:
    labels = f"  labels:\n    {SOURCE}: {source}\n" if source else ""
    return f"- record: {name}\n{labels}  expr: |\n{indent(expression, '    ')}\n"


def recording_rules() -> str:
    rules = [
        _rule("workflow:argus_asf:mean1h", figures.asf(_WORKFLOWS)),
        _rule("workflow:argus_err:ratio1h", figures.err(_WORKFLOWS)),
        *(
            _rule(name, figure(_WORKFLOWS, source), source)
            for name, figure in [
                ("workflow:argus_cpcs_usd:mean1h", figures.cpcs),
                ("workflow:argus_loaded_cpcs_usd:mean1h", figures.loaded_cpcs),
            ]
            for source in ("recorded", "inferred")
        ),
        _rule("workflow:argus_runs:increase1h", _WORKFLOWS.count("argus_runs_total")),
        _rule("workflow:argus_run_compared:increase1h", _WORKFLOWS.count("argus_run_compared_total")),
        _rule("workflow:argus_run_faults:increase1h", _WORKFLOWS.count("argus_run_faults_total")),
        _rule("job:argus_garvis_composite:mean1h", figures.composite(_SERVICES)),
        _rule("job:argus_garvis_composite_count:increase1h", _SERVICES.count("argus_garvis_composite_count")),
        _rule("job:argus_phi_checks:increase1h", _CHECKS.count(CHECKS)),
        _rule("job:argus_phi_low_confidence:ratio1h", figures.share(_REQUESTS, CHECKS, DETECTED, LOW)),
        _rule("job:argus_calls:increase1h", _CALLS.count("argus_calls_total")),
        _rule("job:argus_errors:increase1h", _SERVICES.by("argus_error_part").count("argus_errors_total")),
    ]
    header = "# Written by `python -m grafana.source`. Edit grafana/source/ instead.\n"
    return header + "groups:\n  - name: argus-figures\n    rules:\n" + indent("\n".join(rules), " " * 6)
