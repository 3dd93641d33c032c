rule_files: [../../../grafana/rules/safety.yaml]
evaluation_interval: 1m

tests:
  - name: the first breach ever is a series born at 1
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: _x10 1x30
    alert_rule_test:
      - {eval_time: 9m, alertname: ArgusSafetyGateBreached}
      - eval_time: 10m
        alertname: ArgusSafetyGateBreached
        exp_alerts: &page
          - exp_labels: {severity: critical, job: claims}
            exp_annotations:
              summary: claims sent a patient identifier to a model
              runbook: docs/runbook.md#argussafetygatebreached
      - {eval_time: 14m, alertname: ArgusSafetyGateBreached, exp_alerts: *page}
      - {eval_time: 17m, alertname: ArgusSafetyGateBreached}

  - name: a later breach
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1x19 2x20
    alert_rule_test:
      - {eval_time: 19m, alertname: ArgusSafetyGateBreached}
      - {eval_time: 20m, alertname: ArgusSafetyGateBreached, exp_alerts: *page}
      - {eval_time: 27m, alertname: ArgusSafetyGateBreached}

  - name: a short-lived process leaves one sample
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: _x10 1 stale
    alert_rule_test:
      - {eval_time: 10m, alertname: ArgusSafetyGateBreached, exp_alerts: *page}
      - {eval_time: 13m, alertname: ArgusSafetyGateBreached, exp_alerts: *page}
      - {eval_time: 17m, alertname: ArgusSafetyGateBreached}

  - name: a restart to a lower value
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 5x19 1x20
    alert_rule_test:
      - {eval_time: 19m, alertname: ArgusSafetyGateBreached}
      - {eval_time: 20m, alertname: ArgusSafetyGateBreached, exp_alerts: *page}
      - {eval_time: 27m, alertname: ArgusSafetyGateBreached}

  - name: a restart through zero to the same value
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1x19 0 1x20
    alert_rule_test:
      - {eval_time: 20m, alertname: ArgusSafetyGateBreached}
      - {eval_time: 21m, alertname: ArgusSafetyGateBreached, exp_alerts: *page}
      - {eval_time: 28m, alertname: ArgusSafetyGateBreached}

  - name: a restart to the same value, as the shipped Collector config labels it
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_started="1", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1x30
      - series: 'argus_phi_checks_total{job="claims", argus_started="2", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: _x20 1x20
    alert_rule_test:
      - {eval_time: 19m, alertname: ArgusSafetyGateBreached}
      - {eval_time: 20m, alertname: ArgusSafetyGateBreached, exp_alerts: *page}
      - {eval_time: 27m, alertname: ArgusSafetyGateBreached}

  - name: a restart to the same value, with no label to tell
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1x9 stale _x19 1x20
      - series: 'up{job="collector"}'
        values: 1x50
    alert_rule_test:
      - {eval_time: 29m, alertname: ArgusSafetyGateBreached}
      - {eval_time: 30m, alertname: ArgusSafetyGateBreached, exp_alerts: *page}
      - {eval_time: 37m, alertname: ArgusSafetyGateBreached}

  - name: an old count after failed scrapes
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1x9 stale _x19 1x20
      - series: 'up{job="collector"}'
        values: 1x9 0x19 1x20
    alert_rule_test:
      - {eval_time: 30m, alertname: ArgusSafetyGateBreached}
      - {eval_time: 31m, alertname: ArgusSafetyGateBreached}
      - {eval_time: 34m, alertname: ArgusSafetyGateBreached}

  - name: an old count after Prometheus was down
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1x9 _x120 1x20
    alert_rule_test:
      - {eval_time: 130m, alertname: ArgusSafetyGateBreached}
      - {eval_time: 131m, alertname: ArgusSafetyGateBreached}
      - {eval_time: 134m, alertname: ArgusSafetyGateBreached}

  - name: an old count after the Collector was cut off from the app
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_started="1", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1x9 stale _x19 1x20
      - series: 'up{job="collector"}'
        values: 1x50
    alert_rule_test:
      - {eval_time: 30m, alertname: ArgusSafetyGateBreached}
      - {eval_time: 31m, alertname: ArgusSafetyGateBreached}

  - name: a breach during a gap
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1x9 stale _x19 2x20
      - series: 'up{job="collector"}'
        values: 1x9 0x19 1x20
    alert_rule_test:
      - {eval_time: 30m, alertname: ArgusSafetyGateBreached, exp_alerts: *page}
      - {eval_time: 37m, alertname: ArgusSafetyGateBreached}

  - name: one page for a service, whatever its processes and agents
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", instance="a", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: _x10 1x9
      - series: 'argus_phi_checks_total{job="claims", instance="b", gen_ai_agent_name="coding", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: _x10 3x9
      - series: 'argus_phi_checks_total{job="intake", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1x20
    alert_rule_test:
      - {eval_time: 11m, alertname: ArgusSafetyGateBreached, exp_alerts: *page}

  - name: nothing else pages
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="low", argus_phi_direction="request"}'
        values: 1+1x10
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="response"}'
        values: 1+1x10
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="blocked", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1+1x10
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="tokenized", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1+1x10
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="permitted", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1+1x10
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="clean", argus_phi_direction="request"}'
        values: 1+1x10
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="unscanned", argus_phi_direction="request"}'
        values: 1+1x10
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 0x10
    alert_rule_test:
      - {eval_time: 0m, alertname: ArgusSafetyGateBreached}
      - {eval_time: 10m, alertname: ArgusSafetyGateBreached}
