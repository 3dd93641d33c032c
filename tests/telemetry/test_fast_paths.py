"""The short cuts through the SDK give what its public methods give."""

import random

import pytest
from opentelemetry.metrics import NoOpMeter
from opentelemetry.sdk.metrics import Histogram, MeterProvider
from opentelemetry.sdk.metrics.export import AggregationTemporality, InMemoryMetricReader
from opentelemetry.sdk.metrics.view import DropAggregation, ExponentialBucketHistogramAggregation, View
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.trace import INVALID_SPAN

from argus_otel.telemetry.distribution import distribution
from argus_otel.telemetry.sdk_internals import add_attributes

BOUNDARIES = [1, 10, 100]


def points(reader):
    data = reader.get_metrics_data()
    metrics = [m for r in (data.resource_metrics if data else ()) for s in r.scope_metrics for m in s.metrics]
    return {(m.name, str(p.attributes)): p for m in metrics for p in m.data.data_points}


@pytest.mark.parametrize(
    "view",
    [
        {},
        {"attribute_keys": {"a"}},
        {"aggregation": ExponentialBucketHistogramAggregation()},
        {"aggregation": DropAggregation()},
    ],
)
def test_a_distribution_equals_the_sdks_histogram(view):
    def collected(fast):
        readers = [InMemoryMetricReader(), InMemoryMetricReader({Histogram: AggregationTemporality.DELTA})]
        views = [View(instrument_name="size", **view)]
        meter = MeterProvider(readers, views=views, shutdown_on_exit=False).get_meter("test")
        ours = distribution(meter, "size", "", "", BOUNDARIES, ("a", "b")) if fast else None
        plain = meter.create_histogram("size", explicit_bucket_boundaries_advisory=BOUNDARIES)
        draw, found = random.Random(1), []
        for count in (5000, 0, 1, 30):
            for _ in range(count):
                a, b, value = draw.choice("xy"), draw.choice(["z", None]), draw.randrange(200)
                ours.add((a, b), value) if fast else plain.record(value, {"a": a} | ({"b": b} if b else {}))
            found += [
                {
                    key: (p.count, p.sum, p.min, p.max, getattr(p, "bucket_counts", None))
                    for key, p in points(reader).items()
                }
                for reader in readers
            ]
        return found

    found = collected(fast=True)
    assert found == collected(fast=False)
    assert bool(found[0]) is not isinstance(view.get("aggregation"), DropAggregation)


def test_the_largest_value_is_the_exemplar_and_bad_values_are_left_out():
    reader, tracer = InMemoryMetricReader(), TracerProvider(shutdown_on_exit=False).get_tracer("test")
    meter = MeterProvider([reader], shutdown_on_exit=False).get_meter("test")
    sizes, spans = distribution(meter, "size", "", "", BOUNDARIES, ()), {}
    for value in (2, 500, 3, -1, float("nan")):
        spans[value] = tracer.start_span("call")
        sizes.add((), value, spans[value].get_span_context())
    [point] = points(reader).values()
    assert (point.count, point.sum) == (3, 505)
    assert (500, spans[500].get_span_context().span_id) in [(e.value, e.span_id) for e in point.exemplars]


def test_another_makers_meter_gets_every_value():
    class Meter(NoOpMeter):
        def create_histogram(self, *_, **__):
            return self

        def record(self, value, attributes, context=None):
            recorded.append((value, attributes))

    recorded = []
    sizes = distribution(Meter("test"), "size", "", "", BOUNDARIES, ("a",))
    sizes.add(("x",), 2)
    sizes.add(("x",), 1)
    sizes.flush()
    assert recorded == [(2, {"a": "x"}), (1, {"a": "x"})]


@pytest.mark.parametrize("limits", [{}, {"max_span_attributes": 2}, {"max_attribute_length": 3}])
@pytest.mark.parametrize("more", [{}, {"list": ["a"]}])
def test_add_attributes_equals_set_attributes(limits, more):
    tracer = TracerProvider(span_limits=SpanLimits(**limits), shutdown_on_exit=False).get_tracer("test")
    attributes = {"text": "longer", "number": 1, "tuple": ("longer",), **more}
    ours, plain = tracer.start_span("ours"), tracer.start_span("plain")
    add_attributes(ours, attributes)
    plain.set_attributes(attributes)
    ours.end()
    add_attributes(ours, {"late": 1})
    add_attributes(INVALID_SPAN, attributes)
    assert (dict(ours.attributes), ours.dropped_attributes) == (
        dict(plain.attributes),
        plain.dropped_attributes,
    )
