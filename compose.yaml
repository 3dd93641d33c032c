# docker compose up --build, then open http://localhost:3000. For a trial: nothing here has a login.
name: argus

services:
  collector:
    image: otel/opentelemetry-collector-contrib:0.165.0
    user: "0" # a new volume belongs to root
    cap_drop: [ALL]
    environment:
      ARGUS_COLLECTOR_HOST: 0.0.0.0
      ARGUS_TRACES_ENDPOINT: http://jaeger:4318
      ARGUS_AUDIT_FILE: /audit/argus-audit.jsonl
    volumes:
      - ./collector-config.yaml:/etc/otelcol-contrib/config.yaml:ro
      - audit:/audit
    ports: ["127.0.0.1:4317:4317", "127.0.0.1:4318:4318"]

  prometheus:
    image: prom/prometheus:v3.16.0
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./grafana/rules:/etc/prometheus/rules:ro
    ports: ["127.0.0.1:9090:9090"]

  alertmanager:
    image: prom/alertmanager:v0.35.0
    volumes:
      - ./deploy/alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro
    ports: ["127.0.0.1:9093:9093"]

  jaeger:
    image: jaegertracing/all-in-one:1.75.0
    environment:
      MEMORY_MAX_TRACES: "20000"
    ports: ["127.0.0.1:16686:16686"]

  grafana:
    image: grafana/grafana:13.2.3
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/argus-safety.json
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]

  aria:
    build:
      context: .
      dockerfile: deploy/aria.Dockerfile
    command: opentelemetry-instrument python -m examples.aria --claims 0 --pause 2
    environment:
      OTEL_SERVICE_NAME: aria
      OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4317
      OTEL_METRIC_EXPORT_INTERVAL: "15000"
      OTEL_ARGUS_CONFIG: examples/aria/argus.toml
    depends_on: [collector]

volumes:
  audit:
