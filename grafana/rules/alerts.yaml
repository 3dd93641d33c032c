# The lesser alerts, on the figures of recording.yaml. Their thresholds are starting points: edit them here.
groups:
  - name: argus-alerts
    rules:
      - alert: ArgusLowConfidenceFindingsRising
        expr: |
          job:argus_phi_low_confidence:ratio1h > 0.01
          and on (job) job:argus_phi_checks:increase1h{argus_phi_status="detected", argus_phi_confidence="low", argus_phi_direction="request"} >= 10
          unless job:argus_phi_low_confidence:ratio1h <= 2 * avg_over_time(job:argus_phi_low_confidence:ratio1h[1d] offset 1h)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests from {{ $labels.job }} hold a low-confidence identifier"
          runbook: docs/runbook.md#arguslowconfidencefindingsrising

      - alert: ArgusPHIBlocked
        expr: sum by (job) (job:argus_phi_checks:increase1h{argus_phi_status="blocked", argus_phi_direction="request"}) > 0
        labels:
          severity: warning
        annotations:
          summary: "Requests from {{ $labels.job }} were blocked: {{ $value }} in the last hour"
          runbook: docs/runbook.md#argusphiblocked

      - alert: ArgusPHIReturned
        expr: sum by (job) (job:argus_phi_checks:increase1h{argus_phi_status="detected", argus_phi_direction="response"}) > 0
        labels:
          severity: warning
        annotations:
          summary: "Answers to {{ $labels.job }} held an identifier: {{ $value }} in the last hour"
          runbook: docs/runbook.md#argusphireturned

      - alert: ArgusUnscannedContent
        expr: sum by (job) (job:argus_phi_checks:increase1h{argus_phi_status="unscanned", argus_phi_direction="request"}) > 0
        labels:
          severity: warning
        annotations:
          summary: "Requests from {{ $labels.job }} were sent unchecked: {{ $value }} in the last hour"
          runbook: docs/runbook.md#argusunscannedcontent

      - alert: ArgusUnpricedModel
        expr: sum by (job, gen_ai_request_model) (job:argus_calls:increase1h{argus_cost_basis="unpriced"}) > 0
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.job }} calls {{ $labels.gen_ai_request_model }}, which has no known price"
          runbook: docs/runbook.md#argusunpricedmodel

      - alert: ArgusCompositeUnderTarget
        expr: job:argus_garvis_composite:mean1h < 0.85 and job:argus_garvis_composite_count:increase1h >= 20
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'The composite of {{ $labels.job }} is {{ $value | printf "%.2f" }}'
          runbook: docs/runbook.md#arguscompositeundertarget

      - alert: ArgusASFFalling
        expr: |
          workflow:argus_asf:mean1h < avg_over_time(workflow:argus_asf:mean1h[1d] offset 1h) - 0.1
          and workflow:argus_run_compared:increase1h >= 20
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'The ASF of {{ $labels.gen_ai_workflow_name }} has fallen to {{ $value | printf "%.2f" }}'
          runbook: docs/runbook.md#argusasffalling

      - alert: ArgusERRFalling
        expr: |
          workflow:argus_err:ratio1h < avg_over_time(workflow:argus_err:ratio1h[1d] offset 1h) - 0.2
          and workflow:argus_run_faults:increase1h >= 20
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'The ERR of {{ $labels.gen_ai_workflow_name }} has fallen to {{ $value | printf "%.2f" }}'
          runbook: docs/runbook.md#arguserrfalling

      # The budget of a run in US dollars. To give a workflow its own, put a line before the default, as in:
      #   0.25 + 0 * workflow:argus_runs:increase1h{gen_ai_workflow_name="claims"} or
      - record: workflow:argus_run_budget_usd:value
        expr: |
          1.00 + 0 * workflow:argus_runs:increase1h

      - alert: ArgusCPCSOverBudget
        expr: workflow:argus_cpcs_usd:mean1h > on (gen_ai_workflow_name) group_left () workflow:argus_run_budget_usd:value
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            The {{ if eq $labels.argus_outcome_source "recorded" }}CPCS{{ else }}cost per completed run{{ end }}
            of {{ $labels.gen_ai_workflow_name }} is ${{ $value | printf "%.2f" }}
          runbook: docs/runbook.md#arguscpcsoverbudget

      - alert: ArgusPluginSilent
        expr: group by (job) (last_over_time(argus_info[1d])) unless group by (job) (argus_info)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The plugin in {{ $labels.job }} has stopped reporting"
          runbook: docs/runbook.md#arguspluginsilent

      - alert: ArgusNoTelemetry
        expr: absent(argus_info)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: No process reports that it has the plugin, so a breach would page nobody
          runbook: docs/runbook.md#argusnotelemetry

      # A worker that stops cleanly reports 0. One whose last word was 1 took what it held with it.
      - alert: ArgusWorkerLost
        expr: |
          sum by (job, instance) (
            (last_over_time(argus_serve_held[1h]) unless argus_serve_held)
            and on (job, instance) (last_over_time(argus_serve_running[1h]) == 1 unless argus_serve_running)
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The worker {{ $labels.instance }} died, and lost the runs of about {{ $value }} traces"
          runbook: docs/runbook.md#argusworkerlost

      # A bad setting is counted once, at start, but holds for as long as the process runs.
      - alert: ArgusPluginFailing
        expr: |
          job:argus_errors:increase1h > 0
          or sum by (job, argus_error_part) (argus_errors_total{argus_error_part="settings"}) > 0
        labels:
          severity: warning
        annotations:
          summary: "The plugin in {{ $labels.job }} has errors in {{ $labels.argus_error_part }}"
          runbook: docs/runbook.md#arguspluginfailing
