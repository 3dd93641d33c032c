apiVersion: 1
providers:
  - name: argus
    folder: ARGUS
    type: file
    options:
      path: /etc/grafana/dashboards
