"""The model check of groundedness: a sample of calls, judged on a thread of its own."""

import atexit
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from queue import SimpleQueue
from random import SystemRandom
from typing import NamedTuple

from opentelemetry.metrics import Meter
from opentelemetry.trace import SpanContext

from argus_otel.errors import contained, warn_once
from argus_otel.garvis.config import ModelCheckConfig
from argus_otel.garvis.judge import Judge, load_judge
from argus_otel.telemetry import semconv
from argus_otel.telemetry.call_metrics import PLACE
from argus_otel.telemetry.contexts import context_of
from argus_otel.telemetry.logs_api import Logger
from argus_otel.telemetry.tally import Labels, as_attributes, tally

EVALUATION = "argus.groundedness.model"
"""The name of the score's histogram, and of the evaluation in its event."""
CHECKS = "argus.groundedness.model.checks"
OUTCOME = "argus.model_check.outcome"

MAX_QUEUED_CHARS = 8_000_000
_LAST_CALL_SECONDS = 15.0
_PASS = 0.5
_BUCKETS = [0.1, 0.25, 0.5, 0.75, 0.85, 0.95]

# Not the app's generator, whose seeded sequence must not move because of us.
_random = SystemRandom().random
_judging = ContextVar("argus_judging", default=False)


class _Job(NamedTuple):
    answer: str
    sources: tuple[str, ...]
    place: Labels
    span_context: SpanContext | None
    chars: int


class ModelCheck:
    def __init__(self, config: ModelCheckConfig, meter: Meter, logger: Logger) -> None:
        self._config = config
        self._logger = logger
        self._judge: Judge | None = None
        self._unavailable = False
        self._pid = 0
        self._scores = meter.create_histogram(
            EVALUATION,
            "{score}",
            "Groundedness by the model check",
            explicit_bucket_boundaries_advisory=_BUCKETS,
        )
        self._checks = tally(
            meter,
            CHECKS,
            "{call}",
            "Calls sampled for the model check: scored, no_evidence, dropped or failed",
            (OUTCOME,),
            PLACE,
        )
        self._closed = False
        self._reset()
        if config.enabled:
            atexit.register(self._close)

    def submit(
        self, answer: str, sources: Sequence[str], place: Labels, span_context: SpanContext | None
    ) -> None:
        """Queue the call if it is sampled and there is room. Never waits for the judge."""
        config = self._config
        # A judge that calls an LLM must not be given its own calls to judge.
        if not config.enabled or not answer or _judging.get() or _random() >= config.sample_rate:
            return
        if self._pid != os.getpid():
            self._reset()
        job = _Job(answer, tuple(sources), place, span_context, len(answer) + sum(map(len, sources)))
        with self._changed:
            if self._waiting >= config.queue_size or self._chars + job.chars > MAX_QUEUED_CHARS:
                self._checks.add(("dropped", *place))
                return
            self._jobs.put(job)
            self._waiting += 1
            self._chars += job.chars
            if self._waiting == 1:
                threading.Thread(target=self._work, name="argus-otel-judge", daemon=True).start()

    def drain(self, timeout: float = 5.0) -> bool:
        """Wait for the queued calls to be judged. False if the time ran out first."""
        if self._pid != os.getpid():
            return True
        with self._changed:
            return self._changed.wait_for(lambda: not self._waiting, timeout)

    def _close(self) -> None:
        # Then only the call in hand is awaited: a thread stopped inside torch aborts the process.
        if not self.drain():
            self._closed = True
            self.drain(_LAST_CALL_SECONDS)

    def _reset(self) -> None:
        """A forked child leaves the parent's calls, lock and thread behind."""
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        self._changed = threading.Condition()
        self._waiting = self._chars = 0
        self._pid = os.getpid()

    def _work(self) -> None:
        _judging.set(True)
        more = True
        while more:
            job = self._jobs.get()
            self._checks.add((self._outcome(job), *job.place))
            with self._changed:
                self._waiting -= 1
                self._chars -= job.chars
                more = self._waiting > 0
                self._changed.notify_all()

    def _outcome(self, job: _Job) -> str:
        # Under test a contained error is raised again, and the queue must outlive that too.
        with suppress(Exception), contained("model_check"):
            if (judge := self._loaded_judge()) is None:
                return "failed"
            if self._closed:
                return "dropped"
            if (score := judge(job.answer, job.sources)) is None:
                return "no_evidence"
            if not 0 <= score <= 1:
                warn_once("the model check's judge must return a score from 0 to 1, or None")
                return "failed"
            self._record(float(score), job)
            return "scored"
        return "failed"

    def _loaded_judge(self) -> Judge | None:
        if self._judge is None and not self._unavailable:
            try:
                self._judge = load_judge(self._config)
            except Exception as error:  # no call's text is involved yet, so the cause can be logged
                self._unavailable = True
                warn_once(f"the model check could not load its judge: {type(error).__name__}: {error}")
        return self._judge

    def _record(self, score: float, job: _Job) -> None:
        labels = as_attributes(PLACE, job.place)
        self._scores.record(score, labels)
        self._logger.emit(
            event_name=semconv.EVALUATION_EVENT,
            context=context_of(job.span_context),
            attributes={
                **labels,
                semconv.EVALUATION_NAME: EVALUATION,
                semconv.EVALUATION_SCORE: score,
                semconv.EVALUATION_LABEL: "pass" if score >= _PASS else "fail",
            },
        )
