# With the SDK's 60 s export interval, these intervals keep the safety page under two minutes.
global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files:
  - /etc/prometheus/rules/*.yaml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: collector
    # Keeps `job` as the app's service name, which rules and dashboards group by.
    honor_labels: true
    static_configs:
      - targets: ["collector:8889"]
