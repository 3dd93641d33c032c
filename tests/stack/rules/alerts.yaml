rule_files: [../../../grafana/rules/recording.yaml, ../../../grafana/rules/alerts.yaml]
evaluation_interval: 1m
group_eval_order: [argus-figures, argus-alerts]

tests:
  - name: low-confidence findings rise; a steady rate is quiet
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="clean", argus_phi_direction="request"}'
        values: 0+98x240
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="low", argus_phi_direction="request"}'
        values: 0+2x150 398+98x89
    alert_rule_test:
      - {eval_time: 150m, alertname: ArgusLowConfidenceFindingsRising}
      - eval_time: 240m
        alertname: ArgusLowConfidenceFindingsRising
        exp_alerts:
          - exp_labels: {severity: warning, job: claims}
            exp_annotations:
              summary: 50% of requests from claims hold a low-confidence identifier
              runbook: docs/runbook.md#arguslowconfidencefindingsrising

  - name: blocked
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="blocked", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: _x10 2x80
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="tokenized", argus_phi_confidence="high", argus_phi_direction="request"}'
        values: 1+1x90
    alert_rule_test:
      - {eval_time: 9m, alertname: ArgusPHIBlocked}
      - eval_time: 12m
        alertname: ArgusPHIBlocked
        exp_alerts:
          - exp_labels: {severity: warning, job: claims}
            exp_annotations:
              summary: "Requests from claims were blocked: 2 in the last hour"
              runbook: docs/runbook.md#argusphiblocked
      - {eval_time: 75m, alertname: ArgusPHIBlocked}

  - name: returned
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="detected", argus_phi_confidence="high", argus_phi_direction="response"}'
        values: _x10 2x80
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="permitted", argus_phi_confidence="high", argus_phi_direction="response"}'
        values: 1+1x90
    alert_rule_test:
      - {eval_time: 9m, alertname: ArgusPHIReturned}
      - eval_time: 12m
        alertname: ArgusPHIReturned
        exp_alerts:
          - exp_labels: {severity: warning, job: claims}
            exp_annotations:
              summary: "Answers to claims held an identifier: 2 in the last hour"
              runbook: docs/runbook.md#argusphireturned
      - {eval_time: 75m, alertname: ArgusPHIReturned}

  - name: unscanned
    interval: 1m
    input_series:
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="unscanned", argus_phi_direction="request"}'
        values: _x10 2x80
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="clean", argus_phi_direction="request"}'
        values: 1+1x90
    alert_rule_test:
      - {eval_time: 9m, alertname: ArgusUnscannedContent}
      - eval_time: 12m
        alertname: ArgusUnscannedContent
        exp_alerts:
          - exp_labels: {severity: warning, job: claims}
            exp_annotations:
              summary: "Requests from claims were sent unchecked: 2 in the last hour"
              runbook: docs/runbook.md#argusunscannedcontent
      - {eval_time: 75m, alertname: ArgusUnscannedContent}

  - name: unpriced
    interval: 1m
    input_series:
      - series: 'argus_calls_total{job="claims", gen_ai_request_model="local", argus_cost_basis="unpriced"}'
        values: _x10 2x80
      - series: 'argus_calls_total{job="claims", gen_ai_request_model="known", argus_cost_basis="reported"}'
        values: 1+1x90
    alert_rule_test:
      - {eval_time: 9m, alertname: ArgusUnpricedModel}
      - eval_time: 12m
        alertname: ArgusUnpricedModel
        exp_alerts:
          - exp_labels: {severity: info, job: claims, gen_ai_request_model: local}
            exp_annotations:
              summary: claims calls local, which has no known price
              runbook: docs/runbook.md#argusunpricedmodel
      - {eval_time: 75m, alertname: ArgusUnpricedModel}

  - name: composite under target; a good one, or too few calls, is quiet
    interval: 1m
    input_series:
      - series: 'argus_garvis_composite_count{job="claims"}'
        values: 0+10x30
      - series: 'argus_garvis_composite_sum{job="claims"}'
        values: 0+7x30
      - series: 'argus_garvis_composite_count{job="good"}'
        values: 0+10x30
      - series: 'argus_garvis_composite_sum{job="good"}'
        values: 0+9x30
      - series: 'argus_garvis_composite_count{job="few"}'
        values: 3x30
      - series: 'argus_garvis_composite_sum{job="few"}'
        values: 1x30
    alert_rule_test:
      - {eval_time: 10m, alertname: ArgusCompositeUnderTarget}
      - eval_time: 25m
        alertname: ArgusCompositeUnderTarget
        exp_alerts:
          - exp_labels: {severity: warning, job: claims}
            exp_annotations:
              summary: The composite of claims is 0.70
              runbook: docs/runbook.md#arguscompositeundertarget

  - name: ASF falls; a steady one is quiet
    interval: 1m
    input_series:
      - series: 'argus_run_compared_total{gen_ai_workflow_name="aria"}'
        values: 0+10x220
      - series: 'argus_run_asf_points_total{gen_ai_workflow_name="aria"}'
        values: 0+9x150 1356+6x69
    alert_rule_test:
      - {eval_time: 150m, alertname: ArgusASFFalling}
      - eval_time: 220m
        alertname: ArgusASFFalling
        exp_alerts:
          - exp_labels: {severity: warning, gen_ai_workflow_name: aria}
            exp_annotations:
              summary: The ASF of aria has fallen to 0.60
              runbook: docs/runbook.md#argusasffalling

  - name: ERR falls to nothing; a steady one is quiet
    interval: 1m
    input_series:
      - series: 'argus_run_faults_total{gen_ai_workflow_name="aria", argus_fault_recovered="true"}'
        values: 0+9x150 1350x69
      - series: 'argus_run_faults_total{gen_ai_workflow_name="aria", argus_fault_recovered="false"}'
        values: 0+1x220
    alert_rule_test:
      - {eval_time: 150m, alertname: ArgusERRFalling}
      - eval_time: 220m
        alertname: ArgusERRFalling
        exp_alerts:
          - exp_labels: {severity: warning, gen_ai_workflow_name: aria}
            exp_annotations:
              summary: The ERR of aria has fallen to 0.00
              runbook: docs/runbook.md#arguserrfalling

  - name: CPCS over budget; the cheap inferred runs beside it neither hide it nor fire
    interval: 1m
    input_series:
      - series: 'argus_runs_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 1+1x30
      - series: 'argus_run_cost_usd_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 1.5+1.5x30
      - series: 'argus_runs_total{gen_ai_workflow_name="aria", argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 1+1x30
      - series: 'argus_run_cost_usd_total{gen_ai_workflow_name="aria", argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 0.1+0.1x30
    alert_rule_test:
      - {eval_time: 10m, alertname: ArgusCPCSOverBudget}
      - eval_time: 20m
        alertname: ArgusCPCSOverBudget
        exp_alerts:
          - exp_labels: {severity: warning, gen_ai_workflow_name: aria, argus_outcome_source: recorded}
            exp_annotations:
              summary: The CPCS of aria is $1.50
              runbook: docs/runbook.md#arguscpcsoverbudget

  - name: inferred runs over budget are not called CPCS
    interval: 1m
    input_series:
      - series: 'argus_runs_total{gen_ai_workflow_name="aria", argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 1+1x30
      - series: 'argus_run_cost_usd_total{gen_ai_workflow_name="aria", argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 2+2x30
    alert_rule_test:
      - eval_time: 20m
        alertname: ArgusCPCSOverBudget
        exp_alerts:
          - exp_labels: {severity: warning, gen_ai_workflow_name: aria, argus_outcome_source: inferred}
            exp_annotations:
              summary: The cost per completed run of aria is $2.00
              runbook: docs/runbook.md#arguscpcsoverbudget

  - name: the plugin goes silent; a replaced process is quiet
    interval: 1m
    input_series:
      - series: 'argus_info{job="claims"}'
        values: 1x10 stale
      - series: 'argus_info{job="intake", instance="a"}'
        values: 1x10 stale
      - series: 'argus_info{job="intake", instance="b"}'
        values: _x12 1x20
    alert_rule_test:
      - {eval_time: 14m, alertname: ArgusPluginSilent}
      - eval_time: 20m
        alertname: ArgusPluginSilent
        exp_alerts:
          - exp_labels: {severity: warning, job: claims}
            exp_annotations:
              summary: The plugin in claims has stopped reporting
              runbook: docs/runbook.md#arguspluginsilent
      - {eval_time: 30m, alertname: ArgusNoTelemetry}

  - name: nothing reports
    interval: 1m
    input_series:
      - series: 'up{job="collector"}'
        values: 0x20
    alert_rule_test:
      - {eval_time: 5m, alertname: ArgusNoTelemetry}
      - eval_time: 15m
        alertname: ArgusNoTelemetry
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No process reports that it has the plugin, so a breach would page nobody
              runbook: docs/runbook.md#argusnotelemetry

  - name: a worker is killed and comes back under its name; another stops cleanly; a scrape fails
    interval: 1m
    input_series:
      - {series: 'argus_serve_running{job="argus-otel", instance="a", argus_started="1"}', values: 1x20 stale}
      - {series: 'argus_serve_held{job="argus-otel", instance="a", argus_started="15"}', values: 14x20 stale}
      - {series: 'argus_serve_running{job="argus-otel", instance="a", argus_started="2"}', values: _x9 1 stale _ 1x80}
      - {series: 'argus_serve_held{job="argus-otel", instance="a", argus_started="25"}', values: _x9 3 stale _ 3x80}
      - {series: 'argus_serve_running{job="argus-otel", instance="b", argus_started="1"}', values: 1x5 0x15 stale}
      - {series: 'argus_serve_held{job="argus-otel", instance="b", argus_started="15"}', values: 9x5 0x15 stale}
    alert_rule_test:
      - {eval_time: 16m, alertname: ArgusWorkerLost}
      - eval_time: 30m
        alertname: ArgusWorkerLost
        exp_alerts:
          - exp_labels: {severity: warning, job: argus-otel, instance: a}
            exp_annotations:
              summary: The worker a died, and lost the runs of about 14 traces
              runbook: docs/runbook.md#argusworkerlost
      - {eval_time: 85m, alertname: ArgusWorkerLost}

  - name: the plugin fails once
    interval: 1m
    input_series:
      - series: 'argus_errors_total{job="claims", argus_error_part="scoring"}'
        values: _x10 2x80
      - series: 'argus_phi_checks_total{job="claims", argus_phi_status="clean", argus_phi_direction="request"}'
        values: 1+1x90
    alert_rule_test:
      - {eval_time: 9m, alertname: ArgusPluginFailing}
      - eval_time: 12m
        alertname: ArgusPluginFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: claims, argus_error_part: scoring}
            exp_annotations:
              summary: The plugin in claims has errors in scoring
              runbook: docs/runbook.md#arguspluginfailing
      - {eval_time: 75m, alertname: ArgusPluginFailing}

  - name: a bad setting holds while the process runs
    interval: 1m
    input_series:
      - series: 'argus_errors_total{job="claims", argus_error_part="settings"}'
        values: 1x90 stale
    alert_rule_test:
      - eval_time: 90m
        alertname: ArgusPluginFailing
        exp_alerts:
          - exp_labels: {severity: warning, job: claims, argus_error_part: settings}
            exp_annotations:
              summary: The plugin in claims has errors in settings
              runbook: docs/runbook.md#arguspluginfailing
      - {eval_time: 95m, alertname: ArgusPluginFailing}
