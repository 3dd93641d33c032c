# Runs beside each `argus-otel serve` worker and feeds it a share of the topic's partitions.
# Start and stop the two together: the partitions move to other workers only when this Collector leaves.

receivers:
  kafka:
    brokers: ["${env:ARGUS_KAFKA_BROKER:-127.0.0.1:9092}"]
    traces:
      topics: [argus-spans]
    group_id: argus-workers
    initial_offset: earliest
    # Spans stay in Kafka until the worker has taken them.
    message_marking:
      after: true
      on_permanent_error: true
    error_backoff:
      enabled: true
      initial_interval: 500ms
      max_interval: 5s
      multiplier: 2
      max_elapsed_time: 0s

exporters:
  otlp_http/worker:
    endpoint: ${env:ARGUS_WORKER_ENDPOINT:-http://127.0.0.1:4328}
    compression: none
    max_conns_per_host: 1
    sending_queue:
      enabled: false
    retry_on_failure:
      enabled: false

service:
  pipelines:
    traces:
      receivers: [kafka]
      exporters: [otlp_http/worker]
