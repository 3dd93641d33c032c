"""OpenTelemetry plugin for LLM apps in healthcare."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from argus_otel.version import __version__ as __version__

if TYPE_CHECKING:
    from argus_otel.errors import PHIBlockedError as PHIBlockedError
    from argus_otel.errors import SettingsError as SettingsError
    from argus_otel.garvis.score import GARVISScore as GARVISScore
    from argus_otel.garvis.scorer import GARVISScorer as GARVISScorer
    from argus_otel.garvis.variance import VarianceMonitor as VarianceMonitor
    from argus_otel.guard import ARGUSGuard as ARGUSGuard
    from argus_otel.guard import CorrectionResult as CorrectionResult
    from argus_otel.instrumentor import ArgusInstrumentor as ArgusInstrumentor
    from argus_otel.phi.detector import find_phi as find_phi
    from argus_otel.phi.tokenizer import PHITokenizer as PHITokenizer
    from argus_otel.telemetry.runs.processor import ArgusSpanProcessor as ArgusSpanProcessor
    from argus_otel.telemetry.runs.steps import agent as agent
    from argus_otel.telemetry.runs.steps import escalate as escalate
    from argus_otel.telemetry.runs.steps import record_outcome as record_outcome
    from argus_otel.telemetry.runs.steps import tool as tool
    from argus_otel.telemetry.runs.steps import workflow as workflow

# Names load on first use, so that starting an app imports only what it needs.
_MODULE_OF = {
    "ARGUSGuard": "guard",
    "ArgusInstrumentor": "instrumentor",
    "ArgusSpanProcessor": "telemetry.runs.processor",
    "CorrectionResult": "guard",
    "GARVISScore": "garvis.score",
    "GARVISScorer": "garvis.scorer",
    "PHIBlockedError": "errors",
    "PHITokenizer": "phi.tokenizer",
    "SettingsError": "errors",
    "VarianceMonitor": "garvis.variance",
    "agent": "telemetry.runs.steps",
    "escalate": "telemetry.runs.steps",
    "find_phi": "phi.detector",
    "record_outcome": "telemetry.runs.steps",
    "tool": "telemetry.runs.steps",
    "workflow": "telemetry.runs.steps",
}

if not TYPE_CHECKING:
    __all__ = list(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
