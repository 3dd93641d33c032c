# Adds to the main config, for runs that span services (OTEL_ARGUS_RUNS=collector):
#
#   otelcol-contrib --config collector-config.yaml --config deploy/collector-runs.yaml
#
# Spans go to Kafka keyed by trace id, so one worker gets all of a trace whichever Collector received it.

processors:
  # The workers' results come back through this Collector on their way to the trace store.
  filter/results:
    error_mode: ignore
    trace_conditions:
      - span.name == "argus.run"

  # Runs need none of these, and they are half of a call's span.
  transform/slim:
    error_mode: ignore
    trace_statements:
      - delete_matching_keys(span.attributes, "^(argus\\.garvis|argus\\.phi|code)\\.")

exporters:
  kafka/runs:
    brokers: ["${env:ARGUS_KAFKA_BROKER:-127.0.0.1:9092}"]
    traces:
      topic: argus-spans
    partition_traces_by_id: true
    producer:
      compression: zstd
      required_acks: all

service:
  pipelines:
    traces/runs:
      receivers: [otlp]
      processors:
        [memory_limiter, filter/results, transform/slim, transform/before_redaction, redaction, transform/after_redaction]
      exporters: [kafka/runs]
