"""Keeps `tokenize` and `block` in force when `opentelemetry-instrument` gives up before it reaches us.

It does so over a mere unknown exporter, and the app then runs on with no plugin. No entry point is loaded that
early, so `argus_otel.pth` imports this module, only under that launcher and with a PHI mode set.
"""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from opentelemetry.instrumentation import auto_instrumentation

from argus_otel.telemetry.patch import intercept


def _initialize(initialize: Callable[..., None], **options: Any) -> None:
    initialize(**options)
    from argus_otel.instrumentor import ArgusInstrumentor, is_disabled
    from argus_otel.settings import load_settings

    instrumentor = ArgusInstrumentor()
    missed = not instrumentor.is_instrumented_by_opentelemetry and not is_disabled()
    if missed and load_settings().enforcing:
        instrumentor.instrument()


intercept(ExitStack(), auto_instrumentation, "initialize", _initialize)
