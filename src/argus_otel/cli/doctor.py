"""`argus-otel doctor`: why the plugin might show nothing. It contacts no host."""

import os
import re
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import typer
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from argus_otel import errors
from argus_otel.cli.errors import BadInput
from argus_otel.cli.exporters import chosen_exporters, otlp_setting
from argus_otel.clients.patching import client_status
from argus_otel.environment_variables import OTEL_ARGUS_CONFIG
from argus_otel.instrumentor import ArgusInstrumentor, is_disabled
from argus_otel.prices import Prices
from argus_otel.settings import Settings, active_settings
from argus_otel.telemetry.logs_api import sdk_logs
from argus_otel.telemetry.scrub.self_test import leaks
from argus_otel.version import __version__
from argus_otel.wire.exchange import Usage

_COLOURS = {"ok": "green", "note": "blue", "warn": "yellow", "FAIL": "red"}
_GENAI = re.compile(r"openai|anthropic|gen_?ai|generativeai|vertex|bedrock|litellm|langchain|openinference")
_SELLERS = ("openai", "aws.bedrock", "mistral_ai", "x_ai")
_LITELLM_DOWNLOADS = (
    "MODEL_COST_MAP",
    "AUTOROUTER_PRESETS",
    "ANTHROPIC_BETA_HEADERS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
)
_OTLP_DEFAULTS = {
    "otlp_proto_grpc": ("OTLP/gRPC", "localhost:4317"),
    "otlp_proto_http": ("OTLP/HTTP", "localhost:4318"),
}
_SSN = "536-90-4271"
_SAMPLE = f"Patient Odalys Brennan, SSN {_SSN}"


class Line(NamedTuple):
    level: str
    text: str


def examine(models: list[str], config: Path | None) -> bool:
    """Print the findings, and say whether the settings and the self-tests are sound."""
    instrumentor = ArgusInstrumentor()
    if instrumentor.is_instrumented_by_opentelemetry:
        instrumentor.uninstrument()
    logged, errors.log.disabled = errors.log.disabled, True  # all that it would log is shown below
    instrumentor.instrument(
        config=config,
        tracer_provider=TracerProvider(ALWAYS_ON, shutdown_on_exit=False),
        meter_provider=MeterProvider(shutdown_on_exit=False),
        logger_provider=sdk_logs.LoggerProvider(shutdown_on_exit=False),
    )
    try:
        settings = active_settings()
        sections = {
            "Settings": list(_settings(settings, config or os.environ.get(OTEL_ARGUS_CONFIG))),
            "Loading and export": [*_loading(), *_export(settings)],
            "Clients": [*_clients(), *_other_tracers(settings)],
            "Prices": list(_prices(settings, models)),
            "Self-test": list(_self_tests(settings)),
        }
    finally:
        instrumentor.uninstrument()
        errors.log.disabled = logged

    typer.echo(f"argus-otel {__version__}, opentelemetry-sdk {metadata.version('opentelemetry-sdk')}")
    for title, lines in sections.items():
        typer.secho(f"\n{title}", bold=True)
        for level, text in lines:
            typer.echo(f"  {typer.style(f'{level:4}', fg=_COLOURS[level])}  {text}")
    return all(line.level != "FAIL" for lines in sections.values() for line in lines)


def _settings(settings: Settings, config: Path | str | None) -> Iterator[Line]:
    yield Line("note", f"config file: {config or f'none ({OTEL_ARGUS_CONFIG})'}")
    for problem in settings.problems:
        yield Line("FAIL", problem)
    if not settings.problems:
        yield from _in_force(settings)
    elif settings.enforcing:
        yield Line("FAIL", "every model call is refused until that is fixed")
    else:
        yield Line("warn", "the default stands in until that is fixed, which gives:")
        yield from (Line("note" if level == "ok" else level, text) for level, text in _in_force(settings))


def _in_force(settings: Settings) -> Iterator[Line]:
    switches = {
        "scrub": settings.scrub,
        "scoring": settings.scoring,
        "record_unsampled": settings.record_unsampled,
        "content capture": settings.capture_content,
    }
    yield Line("ok", f"PHI mode {settings.phi_mode}, runs evaluated in the {settings.runs}")
    yield Line("ok", ", ".join(f"{name} {'on' if on else 'off'}" for name, on in switches.items()))
    if hosts := settings.config.phi.permitted_hosts:
        yield Line("note", f"permitted to receive PHI: {', '.join(hosts)}")
    if warning := settings.key_warning:
        yield Line("warn", warning)
    elif settings.has_own_key:
        yield Line("ok", "a key is set")
    else:
        yield Line(
            "note", "no key, so no case hash is emitted; set OTEL_ARGUS_PHI_KEY or OTEL_ARGUS_PHI_KEY_FILE"
        )


def _loading() -> Iterator[Line]:
    if "argus" not in metadata.entry_points(group="opentelemetry_instrumentor").names:
        yield Line("warn", "the argus entry point is missing: install argus-otel in the app's environment")
    elif is_disabled():
        yield Line("warn", "the instrumentor is disabled by OTEL_PYTHON_DISABLED_INSTRUMENTATIONS")
    else:
        yield Line("ok", "opentelemetry-instrument loads the plugin")

    if _variable("OTEL_SDK_DISABLED") == "true":
        yield Line("warn", "no SDK tracer provider: OTEL_SDK_DISABLED turns all telemetry off")
    elif not metadata.entry_points(group="opentelemetry_configurator"):
        yield Line("warn", "no SDK tracer provider will be set up: install opentelemetry-distro")
    else:
        yield Line(
            "note",
            "start the app with `opentelemetry-instrument`; otherwise there is no SDK tracer provider "
            "unless the app sets one, and it must call ArgusInstrumentor().instrument()",
        )


def _export(settings: Settings) -> Iterator[Line]:
    for signal in ("TRACES", "METRICS", "LOGS"):
        try:
            places = [_place(signal, entry.name) for entry in chosen_exporters(signal)]
        except BadInput as error:
            yield Line("FAIL", f"OpenTelemetry cannot start: {error}")
            continue
        if places:
            yield Line("ok", f"{signal.lower()} go to {', '.join(places)}")
        else:
            yield Line("warn", f"{signal.lower()} are not exported: OTEL_{signal}_EXPORTER is none")
    if (sampler := _variable("OTEL_TRACES_SAMPLER")) and not sampler.endswith("always_on"):
        counted = "metrics still count them" if settings.record_unsampled else "run metrics miss them"
        yield Line("note", f"the sampler {sampler} drops traces; {counted}")


def _place(signal: str, exporter: str) -> str:
    if exporter not in _OTLP_DEFAULTS:
        return exporter
    protocol, default = _OTLP_DEFAULTS[exporter]
    without_credentials = re.sub(r"[^/]*@|[?].*", "", otlp_setting(signal, "ENDPOINT") or default)
    return f"{protocol} at {without_credentials}"


def _clients() -> Iterator[Line]:
    # Unless told not to, LiteLLM downloads these when it is imported.
    os.environ.update({f"LITELLM_LOCAL_{name}": "True" for name in _LITELLM_DOWNLOADS})
    clients = client_status()
    if not clients:
        yield Line("warn", "no supported LLM client is installed in this environment")
    for name, version, supported, patched in clients:
        if not patched:
            yield Line(
                "warn", f"{name} {version} is an unsupported version: untraced, and refused when enforcing"
            )
        elif not supported:
            yield Line("warn", f"{name} {version} is patched, but older than the oldest supported version")
        else:
            yield Line("ok", f"{name} {version} is patched")


def _other_tracers(settings: Settings) -> Iterator[Line]:
    content = (
        "drop its prompts" if settings.scrub and not settings.capture_content else "let its prompts through"
    )
    for entry in metadata.entry_points(group="opentelemetry_instrumentor"):
        if _GENAI.search(entry.module) and not is_disabled(entry.name):
            yield Line(
                "warn",
                f"a second instrumentor, {entry.dist.name if entry.dist else entry.module}, will load. "
                f"We {content}, but a backend may count its tokens as well as ours. "
                f"To turn it off, add {entry.name} to OTEL_PYTHON_DISABLED_INSTRUMENTATIONS",
            )


def _prices(settings: Settings, models: list[str]) -> Iterator[Line]:
    prices = Prices(settings.config.prices)
    if not models:
        yield Line(
            "note", "a model with no price has no cost, and its runs no CPCS; check yours with --model"
        )
    for model in models:
        costs = (prices.cost(seller, model, Usage(input=1000, output=0)) for seller in _SELLERS)
        if (cost := next((cost for cost in costs if cost is not None), None)) is None:
            yield Line("warn", f"{model} has no price: add its rates under [prices] in the config file")
        else:
            yield Line("ok", f"{model}: ${cost * 1000:g} per million input tokens")


def _self_tests(settings: Settings) -> Iterator[Line]:
    from argus_otel.phi.detector import find_phi
    from argus_otel.phi.pseudonyms import Pseudonyms

    def round_trip() -> bool:
        table = Pseudonyms(settings.key)
        sent = table.tokenize(_SAMPLE, find_phi(_SAMPLE))
        return _SSN not in sent and table.restore(sent) == _SAMPLE

    tests: dict[str, Callable[[], bool]] = {
        "the detector finds a name and an SSN": lambda: (
            {"NAME", "SSN"} <= {f.kind for f in find_phi(_SAMPLE)}
        ),
        "tokens hide identifiers and restore them": round_trip,
    }
    if settings.scrub:
        tests["spans and log records are scrubbed"] = lambda: not leaks(_SAMPLE, _SSN)
    else:
        yield Line("warn", "scrubbing is off, so other libraries' spans and logs may hold identifiers")
    for title, test in tests.items():
        try:
            yield Line("ok" if test() else "FAIL", title)
        except Exception as error:  # as from a recognizer of the user's
            yield Line("FAIL", f"{title}: {type(error).__name__}: {error}")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip().lower()
