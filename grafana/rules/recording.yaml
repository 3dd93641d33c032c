# Written by `python -m grafana.source`. Edit grafana/source/ instead.
groups:
  - name: argus-figures
    rules:
      - record: workflow:argus_asf:mean1h
        expr: |
          (sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_asf_points_total[1h])
            - last_over_time(argus_run_asf_points_total[1h] offset 1h) >= 0
            or last_over_time(argus_run_asf_points_total[1h])
          ))
          / (sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_compared_total[1h])
            - last_over_time(argus_run_compared_total[1h] offset 1h) >= 0
            or last_over_time(argus_run_compared_total[1h])
          ) > 0)

      - record: workflow:argus_err:ratio1h
        expr: |
          (sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_faults_total{argus_fault_recovered="true"}[1h])
            - last_over_time(argus_run_faults_total{argus_fault_recovered="true"}[1h] offset 1h) >= 0
            or last_over_time(argus_run_faults_total{argus_fault_recovered="true"}[1h])
          ) > 0
          or 0 * (sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_faults_total[1h])
            - last_over_time(argus_run_faults_total[1h] offset 1h) >= 0
            or last_over_time(argus_run_faults_total[1h])
          ) > 0))
          / (sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_faults_total[1h])
            - last_over_time(argus_run_faults_total[1h] offset 1h) >= 0
            or last_over_time(argus_run_faults_total[1h])
          ) > 0)

      - record: workflow:argus_cpcs_usd:mean1h
        labels:
          argus_outcome_source: recorded
        expr: |
          (sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_cost_usd_total{argus_outcome_source="recorded", argus_outcome_correct="true"}[1h])
            - last_over_time(argus_run_cost_usd_total{argus_outcome_source="recorded", argus_outcome_correct="true"}[1h] offset 1h) >= 0
            or last_over_time(argus_run_cost_usd_total{argus_outcome_source="recorded", argus_outcome_correct="true"}[1h])
          ) > 0)
          / (sum by (gen_ai_workflow_name) (
            last_over_time(argus_runs_total{argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis=~"reported|estimated"}[1h])
            - last_over_time(argus_runs_total{argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis=~"reported|estimated"}[1h] offset 1h) >= 0
            or last_over_time(argus_runs_total{argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis=~"reported|estimated"}[1h])
          ) > 0)

      - record: workflow:argus_cpcs_usd:mean1h
        labels:
          argus_outcome_source: inferred
        expr: |
          (sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_cost_usd_total{argus_outcome_source="inferred", argus_outcome_correct="true"}[1h])
            - last_over_time(argus_run_cost_usd_total{argus_outcome_source="inferred", argus_outcome_correct="true"}[1h] offset 1h) >= 0
            or last_over_time(argus_run_cost_usd_total{argus_outcome_source="inferred", argus_outcome_correct="true"}[1h])
          ) > 0)
          / (sum by (gen_ai_workflow_name) (
            last_over_time(argus_runs_total{argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis=~"reported|estimated"}[1h])
            - last_over_time(argus_runs_total{argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis=~"reported|estimated"}[1h] offset 1h) >= 0
            or last_over_time(argus_runs_total{argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis=~"reported|estimated"}[1h])
          ) > 0)

      - record: workflow:argus_loaded_cpcs_usd:mean1h
        labels:
          argus_outcome_source: recorded
        expr: |
          (((sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_cost_usd_total[1h])
            - last_over_time(argus_run_cost_usd_total[1h] offset 1h) >= 0
            or last_over_time(argus_run_cost_usd_total[1h])
          ) > 0)
          / (sum by (gen_ai_workflow_name) (
            last_over_time(argus_runs_total{argus_run_cost_basis=~"reported|estimated"}[1h])
            - last_over_time(argus_runs_total{argus_run_cost_basis=~"reported|estimated"}[1h] offset 1h) >= 0
            or last_over_time(argus_runs_total{argus_run_cost_basis=~"reported|estimated"}[1h])
          ) > 0)
          and sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_outcomes_total{argus_outcome_source="recorded", argus_run_cost_basis="late"}[1h])
            - last_over_time(argus_run_outcomes_total{argus_outcome_source="recorded", argus_run_cost_basis="late"}[1h] offset 1h) >= 0
            or last_over_time(argus_run_outcomes_total{argus_outcome_source="recorded", argus_run_cost_basis="late"}[1h])
          ) > 0
          or (sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_cost_usd_total{argus_outcome_source="recorded"}[1h])
            - last_over_time(argus_run_cost_usd_total{argus_outcome_source="recorded"}[1h] offset 1h) >= 0
            or last_over_time(argus_run_cost_usd_total{argus_outcome_source="recorded"}[1h])
          ) > 0)
          / (sum by (gen_ai_workflow_name) (
            last_over_time(argus_runs_total{argus_outcome_source="recorded", argus_run_cost_basis=~"reported|estimated"}[1h])
            - last_over_time(argus_runs_total{argus_outcome_source="recorded", argus_run_cost_basis=~"reported|estimated"}[1h] offset 1h) >= 0
            or last_over_time(argus_runs_total{argus_outcome_source="recorded", argus_run_cost_basis=~"reported|estimated"}[1h])
          ) > 0))
          * sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_outcomes_total{argus_outcome_source="recorded", argus_run_cost_basis=~"reported|estimated|late"}[1h])
            - last_over_time(argus_run_outcomes_total{argus_outcome_source="recorded", argus_run_cost_basis=~"reported|estimated|late"}[1h] offset 1h) >= 0
            or last_over_time(argus_run_outcomes_total{argus_outcome_source="recorded", argus_run_cost_basis=~"reported|estimated|late"}[1h])
          ))
          / (sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_outcomes_total{argus_outcome_source="recorded", argus_run_cost_basis=~"reported|estimated|late", argus_outcome_correct="true"}[1h])
            - last_over_time(argus_run_outcomes_total{argus_outcome_source="recorded", argus_run_cost_basis=~"reported|estimated|late", argus_outcome_correct="true"}[1h] offset 1h) >= 0
            or last_over_time(argus_run_outcomes_total{argus_outcome_source="recorded", argus_run_cost_basis=~"reported|estimated|late", argus_outcome_correct="true"}[1h])
          ) > 0)

      - record: workflow:argus_loaded_cpcs_usd:mean1h
        labels:
          argus_outcome_source: inferred
        expr: |
          (((sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_cost_usd_total{argus_outcome_source="inferred"}[1h])
            - last_over_time(argus_run_cost_usd_total{argus_outcome_source="inferred"}[1h] offset 1h) >= 0
            or last_over_time(argus_run_cost_usd_total{argus_outcome_source="inferred"}[1h])
          ) > 0)
          / (sum by (gen_ai_workflow_name) (
            last_over_time(argus_runs_total{argus_outcome_source="inferred", argus_run_cost_basis=~"reported|estimated"}[1h])
            - last_over_time(argus_runs_total{argus_outcome_source="inferred", argus_run_cost_basis=~"reported|estimated"}[1h] offset 1h) >= 0
            or last_over_time(argus_runs_total{argus_outcome_source="inferred", argus_run_cost_basis=~"reported|estimated"}[1h])
          ) > 0))
          * sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_outcomes_total{argus_outcome_source="inferred", argus_run_cost_basis=~"reported|estimated|late"}[1h])
            - last_over_time(argus_run_outcomes_total{argus_outcome_source="inferred", argus_run_cost_basis=~"reported|estimated|late"}[1h] offset 1h) >= 0
            or last_over_time(argus_run_outcomes_total{argus_outcome_source="inferred", argus_run_cost_basis=~"reported|estimated|late"}[1h])
          ))
          / (sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_outcomes_total{argus_outcome_source="inferred", argus_run_cost_basis=~"reported|estimated|late", argus_outcome_correct="true"}[1h])
            - last_over_time(argus_run_outcomes_total{argus_outcome_source="inferred", argus_run_cost_basis=~"reported|estimated|late", argus_outcome_correct="true"}[1h] offset 1h) >= 0
            or last_over_time(argus_run_outcomes_total{argus_outcome_source="inferred", argus_run_cost_basis=~"reported|estimated|late", argus_outcome_correct="true"}[1h])
          ) > 0)

      - record: workflow:argus_runs:increase1h
        expr: |
          sum by (gen_ai_workflow_name) (
            last_over_time(argus_runs_total[1h])
            - last_over_time(argus_runs_total[1h] offset 1h) >= 0
            or last_over_time(argus_runs_total[1h])
          )

      - record: workflow:argus_run_compared:increase1h
        expr: |
          sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_compared_total[1h])
            - last_over_time(argus_run_compared_total[1h] offset 1h) >= 0
            or last_over_time(argus_run_compared_total[1h])
          )

      - record: workflow:argus_run_faults:increase1h
        expr: |
          sum by (gen_ai_workflow_name) (
            last_over_time(argus_run_faults_total[1h])
            - last_over_time(argus_run_faults_total[1h] offset 1h) >= 0
            or last_over_time(argus_run_faults_total[1h])
          )

      - record: job:argus_garvis_composite:mean1h
        expr: |
          (sum by (job) (
            last_over_time(argus_garvis_composite_sum[1h])
            - last_over_time(argus_garvis_composite_sum[1h] offset 1h) >= 0
            or last_over_time(argus_garvis_composite_sum[1h])
          ))
          / (sum by (job) (
            last_over_time(argus_garvis_composite_count[1h])
            - last_over_time(argus_garvis_composite_count[1h] offset 1h) >= 0
            or last_over_time(argus_garvis_composite_count[1h])
          ) > 0)

      - record: job:argus_garvis_composite_count:increase1h
        expr: |
          sum by (job) (
            last_over_time(argus_garvis_composite_count[1h])
            - last_over_time(argus_garvis_composite_count[1h] offset 1h) >= 0
            or last_over_time(argus_garvis_composite_count[1h])
          )

      - record: job:argus_phi_checks:increase1h
        expr: |
          sum by (job, argus_phi_status, argus_phi_confidence, argus_phi_direction) (
            last_over_time(argus_phi_checks_total[1h])
            - last_over_time(argus_phi_checks_total[1h] offset 1h) >= 0
            or last_over_time(argus_phi_checks_total[1h])
          )

      - record: job:argus_phi_low_confidence:ratio1h
        expr: |
          (sum by (job) (
            last_over_time(argus_phi_checks_total{argus_phi_direction="request", argus_phi_status="detected", argus_phi_confidence="low"}[1h])
            - last_over_time(argus_phi_checks_total{argus_phi_direction="request", argus_phi_status="detected", argus_phi_confidence="low"}[1h] offset 1h) >= 0
            or last_over_time(argus_phi_checks_total{argus_phi_direction="request", argus_phi_status="detected", argus_phi_confidence="low"}[1h])
          ) > 0
          or 0 * (sum by (job) (
            last_over_time(argus_phi_checks_total{argus_phi_direction="request"}[1h])
            - last_over_time(argus_phi_checks_total{argus_phi_direction="request"}[1h] offset 1h) >= 0
            or last_over_time(argus_phi_checks_total{argus_phi_direction="request"}[1h])
          ) > 0))
          / (sum by (job) (
            last_over_time(argus_phi_checks_total{argus_phi_direction="request"}[1h])
            - last_over_time(argus_phi_checks_total{argus_phi_direction="request"}[1h] offset 1h) >= 0
            or last_over_time(argus_phi_checks_total{argus_phi_direction="request"}[1h])
          ) > 0)

      - record: job:argus_calls:increase1h
        expr: |
          sum by (job, gen_ai_request_model, argus_cost_basis) (
            last_over_time(argus_calls_total[1h])
            - last_over_time(argus_calls_total[1h] offset 1h) >= 0
            or last_over_time(argus_calls_total[1h])
          )

      - record: job:argus_errors:increase1h
        expr: |
          sum by (job, argus_error_part) (
            last_over_time(argus_errors_total[1h])
            - last_over_time(argus_errors_total[1h] offset 1h) >= 0
            or last_over_time(argus_errors_total[1h])
          )
