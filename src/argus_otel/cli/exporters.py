"""The exporters that the standard OTEL_* variables choose. The SDK has no public way to ask."""

import os
from importlib.metadata import EntryPoint, entry_points

from argus_otel.cli.errors import BadInput

_BY_PROTOCOL = {"grpc": "otlp_proto_grpc", "http/protobuf": "otlp_proto_http"}


def chosen_exporters(signal: str) -> list[EntryPoint]:
    """`signal` is TRACES, METRICS or LOGS."""
    variable = f"OTEL_{signal}_EXPORTER"
    wanted = [name.strip() for name in (os.environ.get(variable) or "otlp").lower().split(",")]
    wanted = [_otlp(signal) if name == "otlp" else name for name in wanted if name != "none"]
    installed = entry_points(group=f"opentelemetry_{signal.lower()}_exporter")
    if missing := set(wanted) - installed.names:
        allowed = ", ".join(sorted(installed.names))
        raise BadInput(f"{variable}: no exporter {min(missing)!r}; allowed: none, {allowed}")
    return [installed[name] for name in wanted]


def otlp_setting(signal: str, name: str) -> str:
    """The signal's own variable wins over the common one."""
    common = os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "")
    return (os.environ.get(f"OTEL_EXPORTER_OTLP_{signal}_{name}") or common).strip()


def _otlp(signal: str) -> str:
    protocol = otlp_setting(signal, "PROTOCOL") or "grpc"
    if protocol not in _BY_PROTOCOL:
        raise BadInput(
            f"unknown OTLP protocol {protocol!r} for {signal.lower()}; allowed: {', '.join(_BY_PROTOCOL)}"
        )
    return _BY_PROTOCOL[protocol]
