# The one alert that pages. It needs no other rule file.
groups:
  - name: argus-safety
    interval: 10s
    rules:
      # The shipped Collector config gives each life of a counter its own `argus_started`. Without that label, a
      # process that restarts can come back as the same series at the same value. This remembers the series that
      # have ended, as opposed to being hidden by a failed scrape, so that their return counts as new.
      - record: argus:phi_breach_series:ended
        expr: |
          (
            (
              last_over_time(argus_phi_checks_total{argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request", argus_started=""}[2m])
              unless on () changes(up[3m]) > 0
            )
            or (
              argus:phi_breach_series:ended
              and last_over_time(argus_phi_checks_total{argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}[1d])
            )
          )
          unless argus_phi_checks_total{argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}

      - alert: ArgusSafetyGateBreached
        expr: |
          sum by (job) (
            # It is new, or differs from when it was last seen before these five minutes. increase() misses a new one.
            (
              last_over_time(argus_phi_checks_total{argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}[5m])
              unless last_over_time(argus_phi_checks_total{argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}[5m])
              == last_over_time(argus_phi_checks_total{argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}[1d] offset 5m)
            ) > 0
            # It was reset and has climbed back to its old value.
            or increase(argus_phi_checks_total{argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}[5m]) > 0
            # It ended and has come back.
            or (
              argus_phi_checks_total{argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}
              and last_over_time(argus:phi_breach_series:ended[5m])
            )
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }} sent a patient identifier to a model"
          runbook: docs/runbook.md#argussafetygatebreached
