"""The entry point that `opentelemetry-instrument` loads."""

import os
from collections.abc import Collection
from contextlib import ExitStack
from typing import Any

from opentelemetry.instrumentation.instrumentor import BaseInstrumentor
from opentelemetry.metrics import NoOpMeterProvider
from opentelemetry.trace import NoOpTracerProvider

from argus_otel import errors, settings
from argus_otel.clients import patching
from argus_otel.errors import contained
from argus_otel.telemetry import background, labels, recent, runtime
from argus_otel.telemetry.logs_api import logs
from argus_otel.telemetry.providers import Providers
from argus_otel.telemetry.runs.threads import follow_thread_pools
from argus_otel.telemetry.scrub import self_test
from argus_otel.telemetry.scrub.masking import Masker
from argus_otel.telemetry.scrub.scrubber import Scrubber


class ArgusInstrumentor(BaseInstrumentor):
    """Checks, scores and traces the model calls of this process.

    `instrument()` takes `tracer_provider`, `meter_provider` and `logger_provider` (by default the global
    ones, even if they are set later) and any setting, as in `phi_mode="block"`.
    """

    def instrumentation_dependencies(self) -> Collection[str]:
        return ()

    def instrument(self, **kwargs: Any) -> None:
        # Under `opentelemetry-instrument` we are loaded already, and `phi_mode="block"` must not be ignored.
        if self.is_instrumented_by_opentelemetry and kwargs.keys() - {"skip_dep_check"}:
            self.uninstrument()
        super().instrument(**kwargs)

    def _instrument(
        self,
        tracer_provider: Any = None,
        meter_provider: Any = None,
        logger_provider: Any = None,
        **arguments: Any,
    ) -> None:
        self._undo = undo = ExitStack()
        chosen = settings.load_settings(**arguments)
        settings.activate(chosen)
        undo.callback(settings.activate, None)

        # If we fail to load, the app runs on without us. So enforcement is installed whatever else fails.
        current = _new_runtime(chosen, tracer_provider, meter_provider, logger_provider)
        runtime.activate(current)
        undo.callback(runtime.activate, None)
        patching.install(current)
        undo.callback(patching.uninstall)

        _announce(chosen)
        with contained("scrubber"):
            _start_scrubbing(undo, chosen)
        with contained("background"):
            background.start()
        with contained("runs"):
            follow_thread_pools(undo)
        with contained("providers"):
            Providers(undo, current, patching.finish_open_calls)
        undo.callback(background.drain)
        undo.callback(patching.finish_open_calls)

    def _uninstrument(self, **_arguments: Any) -> None:
        self._undo.close()


def is_disabled(instrumentor: str = "argus") -> bool:
    """Whether `opentelemetry-instrument` is told to skip it."""
    listed = {name.strip() for name in os.environ.get("OTEL_PYTHON_DISABLED_INSTRUMENTATIONS", "").split(",")}
    return bool(listed & {instrumentor, "*"})


def _new_runtime(chosen: settings.Settings, *providers: Any) -> runtime.Runtime:
    with contained("providers"):
        return runtime.Runtime(chosen, *providers)
    return runtime.Runtime(chosen, NoOpTracerProvider(), NoOpMeterProvider(), logs.NoOpLoggerProvider())


def _announce(chosen: settings.Settings) -> None:
    consequence = "model calls are refused" if chosen.enforcing else "the default stands in"
    for problem in chosen.problems:
        errors.counts["settings"] += 1
        errors.log.error("argus-otel: %s (%s until this is fixed)", problem, consequence)
    if warning := chosen.key_warning:
        errors.warn_once(warning)


def _start_scrubbing(undo: ExitStack, chosen: settings.Settings) -> None:
    masker = Masker(chosen)
    labels.start_over(masker)
    undo.callback(labels.start_over, None)
    undo.callback(recent.values.forget)
    Scrubber(chosen, masker).install(undo)
    if chosen.scrub:
        masker.plant(self_test.KEY, self_test.CANARY)
        if places := self_test.leaks(self_test.CANARY, self_test.CANARY):
            errors.counts["self-test"] += 1
            errors.log.error("argus-otel: the self-test failed, so not scrubbed are: %s", ", ".join(places))
