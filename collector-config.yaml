# For the stock contrib Collector:  otelcol-contrib --config collector-config.yaml
#
#   ARGUS_COLLECTOR_HOST    address to listen on (127.0.0.1)
#   ARGUS_TRACES_ENDPOINT   OTLP/HTTP address of the trace store (http://127.0.0.1:14318)
#   ARGUS_AUDIT_FILE        file that audit events are appended to (argus-audit.jsonl)

receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:ARGUS_COLLECTOR_HOST:-127.0.0.1}:4317
      http:
        endpoint: ${env:ARGUS_COLLECTOR_HOST:-127.0.0.1}:4318

processors:
  memory_limiter:
    check_interval: 1s
    limit_mib: 1024
    spike_limit_mib: 256

  batch:
    send_batch_size: 512
    send_batch_max_size: 1024

  # A second line of defence, for services without the plugin. It knows content fields and identifiers with a
  # fixed shape or a label. It cannot find a name in prose.
  redaction:
    allow_all_keys: true
    redact_all_types: true
    summary: silent
    ignored_key_patterns:
      - ^(argus|code|service|telemetry)\.
    blocked_key_patterns:
      - ^gen_ai\.(prompt|completion)($|\.\d|\.variable)
      - ^gen_ai\.(system_instructions|event\.content|tool\.call\.(arguments|result)|retrieval\.(query\.text|documents))$
      - ^llm\.(input_messages|output_messages|prompts|choices|prompt_template\.variables|function_call)
      - ^(input|output)\.value$
      - ^(embedding\.embeddings|retrieval\.documents|reranker\.(query|\w+_documents))
      - ^(traceloop\.(entity\.(input|output)$|association)|langfuse\..*\.(input|output)$|mcp\.(request\.argument|response\.value))
      - ^(content|message|tool_calls|request_data|response_data|tool_arguments|tool_response|final_result|pydantic_ai\.all_messages)$
      - (?i)(^|[._-])(ssn|mrn|dob|birth_?date|date_of_birth|(patient|member|subscriber)[._-]?(\w*name|id|address|phone))$
    blocked_values:
      - \b\d{3}[- ]\d{2}[- ]\d{4}\b # social security number
      - (\(\d{3}\) ?|\b\d{3}[-. ])\d{3}[-.]\d{4}\b # telephone number
      - '[\w.+-]+(@|%40)[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}\b' # email address
      - (?i)\b(ssn|mrn|npi|medical record( number)?|(patient|member|subscriber)[ _-]?id)\b[\s:#="'\\]*[a-z]{0,4}-?\d[\w-]{3,}
      - (?i)\b(dob|date of birth|birth_?date|born)\b[\s:="'\\]*(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|[a-z]{3,9}\.? \d{1,2},? \d{4})
      - (?i)\bpatients?/[\w.-]*\d[\w.-]* # in a URL

  # Redaction reads only attributes, so names and status messages pass through it as attributes.
  transform/before_redaction:
    error_mode: ignore
    trace_statements:
      - set(span.attributes["redacting.name"], span.name)
      - set(span.attributes["redacting.status"], span.status.message)
      - set(spanevent.attributes["redacting.name"], spanevent.name)
      # Messages on the plugin's own spans were asked for, and it has redacted them.
      - delete_matching_keys(span.attributes, "^gen_ai\\.(input|output)\\.messages") where scope.name != "argus_otel"
      - delete_matching_keys(spanevent.attributes, "^gen_ai\\.(input|output)\\.messages")
  transform/after_redaction:
    error_mode: ignore
    trace_statements:
      - set(span.name, span.attributes["redacting.name"])
      - set(span.status.message, span.attributes["redacting.status"])
      - set(spanevent.name, spanevent.attributes["redacting.name"])
      - delete_matching_keys(span.attributes, "^redacting\\.")
      - delete_key(spanevent.attributes, "redacting.name")

  # Each life of a counter becomes a series of its own. Otherwise a process that restarts under the same
  # instance id and counts back up to its old value looks unchanged, and its breach pages nobody.
  transform/counter_lives:
    error_mode: ignore
    metric_statements:
      - >-
        set(datapoint.attributes["argus.started"], String(datapoint.start_time_unix_nano))
        where scope.name == "argus_otel" and metric.aggregation_temporality == AGGREGATION_TEMPORALITY_CUMULATIVE

  filter/audit:
    error_mode: ignore
    log_conditions:
      - log.event_name != "argus.phi.audit"

exporters:
  prometheus:
    endpoint: ${env:ARGUS_COLLECTOR_HOST:-127.0.0.1}:8889
    # The last counts of a process that has exited wait this long for Prometheus.
    metric_expiration: 15m
    translation_strategy: UnderscoreEscapingWithSuffixes

  otlp_http/traces:
    endpoint: ${env:ARGUS_TRACES_ENDPOINT:-http://127.0.0.1:14318}

  file/audit:
    path: ${env:ARGUS_AUDIT_FILE:-argus-audit.jsonl}
    append: true

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [memory_limiter, transform/before_redaction, redaction, transform/after_redaction, batch]
      exporters: [otlp_http/traces]
    metrics:
      receivers: [otlp]
      processors: [memory_limiter, redaction, transform/counter_lives, batch]
      exporters: [prometheus]
    logs/audit:
      receivers: [otlp]
      processors: [memory_limiter, filter/audit, redaction]
      exporters: [file/audit]
