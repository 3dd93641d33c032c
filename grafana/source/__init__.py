"""The source of the dashboards and the recording rules. `python -m grafana.source` writes them."""
