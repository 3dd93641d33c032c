"""`argus-otel serve`: receivers queue spans, and one thread turns them into runs."""

import signal
import sys
import time
from collections import deque
from contextlib import ExitStack
from math import inf
from threading import Event, Lock

from opentelemetry.metrics import Observation

from argus_otel.cli.errors import Busy
from argus_otel.cli.otlp.from_json import spans_from_json
from argus_otel.cli.otlp.grpc_receiver import address, grpc_receiver
from argus_otel.cli.otlp.http_receiver import JSON, http_receiver
from argus_otel.cli.otlp.protobuf import spans_from_protobuf
from argus_otel.cli.otlp.spans import Seen
from argus_otel.cli.outlets import Outlets
from argus_otel.config import Config
from argus_otel.errors import contained
from argus_otel.runs.assembler import Assembler
from argus_otel.runs.spans import SpanRecord
from argus_otel.settings import Settings
from argus_otel.telemetry.scrub.masking import Masker
from argus_otel.telemetry.scrub.scrubber import Scrubber
from argus_otel.telemetry.tally import tally

SPANS_METRIC = "argus.serve.spans"
REFUSALS_METRIC = "argus.serve.refusals"
REPEATED = "argus.serve.repeated"
RUNNING_METRIC = "argus.serve.running"
HELD_METRIC = "argus.serve.held"

_TICK_SECONDS = 0.1
"""Kafka hands over one trace at a time, and waking for each costs more than taking a tick's worth."""
_CONTAINED = contained("serve")
_REMEMBERED_SPANS = 4_000_000  # in each of two generations: about 80 MB in all
_RETRY_WITHIN_SETTLES = 4.5
"""At the default of 10 s this is 45 s, the longest that the Collector waits between two retries."""


class Worker:
    def __init__(self, config: Config, outlets: Outlets, max_queued_spans: int) -> None:
        own = outlets.own
        self._assembler = Assembler(
            config, outlets.run, outlets.late_outcome, own.metrics.notice, skip_counted=True
        )
        self._spans = tally(own.meter, SPANS_METRIC, "{span}", "Spans taken in", (REPEATED,))
        self._refusals = tally(own.meter, REFUSALS_METRIC, "{request}", "Requests pushed back", ())
        self._retry_seconds = _RETRY_WITHIN_SETTLES * config.runs.settle_seconds
        self._queue: deque[tuple[float, list[SpanRecord]]] = deque()
        self._lock = Lock()
        self._room: float = max_queued_spans
        self._refused_at = -inf
        self._seen, self._seen_earlier = Seen(), Seen()
        self._running = True
        # A worker that is killed cannot count what it loses, so its last export must show it. These are no
        # gauges, because the Collector tells the lives of a counter apart.
        own.meter.create_observable_up_down_counter(
            RUNNING_METRIC, [lambda _: [Observation(int(self._running))]], "{process}", "0 after a clean stop"
        )
        own.meter.create_observable_up_down_counter(
            HELD_METRIC,
            [lambda _: [Observation(self._assembler.held_traces)]],
            "{trace}",
            "Not yet evaluated",
        )

    def accept(self, body: bytes, content_type: str) -> None:
        """On the receivers' threads. Spans that are acknowledged are evaluated, also after SIGTERM."""
        self._need_room()
        decode = spans_from_json if content_type == JSON else spans_from_protobuf
        spans = [span for span, _ in decode(body)]
        with self._lock:
            self._need_room()
            self._room -= len(spans)
            self._queue.append((time.monotonic(), spans))

    def work(self) -> None:
        """Take all that has come. The clock is that of arrival, so that a backlog does not make traces look quiet."""
        with self._lock:
            now, waiting = time.monotonic(), len(self._queue)
        for _ in range(waiting):
            arrived, spans = self._queue.popleft()
            with self._lock:
                self._room += len(spans)
            self._add(spans, arrived)
        # Spans that we refused will come again, and their runs must still be open then.
        if now > self._refused_at + self._retry_seconds:
            with _CONTAINED:
                self._assembler.advance(now)

    def finish(self) -> None:
        with self._lock:
            self._room = -inf
        self.work()
        self._assembler.flush()
        self._running = False

    def _need_room(self) -> None:
        if self._room <= 0:
            self._refused_at = time.monotonic()
            self._refusals.add(())
            raise Busy("the worker has no room now; send this again")

    def _add(self, spans: list[SpanRecord], now: float) -> None:
        if self._seen.count > _REMEMBERED_SPANS:
            self._seen_earlier, self._seen = self._seen, Seen()
        new = [span for span in spans if self._seen.add(span, unless_in=self._seen_earlier)]
        self._spans.add(("false",), len(new))
        self._spans.add(("true",), len(spans) - len(new))
        for span in new:
            with _CONTAINED:
                self._assembler.add(span, now)


def serve_until_stopped(
    settings: Settings, host: str, grpc_port: int, http_port: int, max_bytes: int, max_queued_spans: int
) -> None:
    stopping = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    with ExitStack() as stack:  # unwinds from the receivers to the exporters, so that nothing is lost between
        # Other tracers' names end up in `argus.run` spans.
        Scrubber(settings, Masker(settings)).install(stack)
        outlets = Outlets()
        stack.callback(outlets.shutdown)
        worker = Worker(settings.config, outlets, max_queued_spans)
        stack.callback(worker.finish)
        grpc_port = stack.enter_context(grpc_receiver(host, grpc_port, worker.accept, max_bytes))
        http_port = stack.enter_context(http_receiver(host, http_port, worker.accept, max_bytes))
        print(
            f"argus-otel: listening for OTLP/gRPC on {address(host, grpc_port)} and OTLP/HTTP on "
            f"{address(host, http_port)}. Run metrics count only the spans that are exported to here.",
            file=sys.stderr,
        )
        while not stopping.is_set():
            time.sleep(_TICK_SECONDS)
            worker.work()
