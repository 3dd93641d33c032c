rule_files: [../../../grafana/rules/recording.yaml]
evaluation_interval: 1m

tests:
  - name: ASF weighs each process by its runs, from birth; an idle hour has none
    interval: 1m
    input_series:
      - series: 'argus_run_compared_total{gen_ai_workflow_name="aria", instance="a"}'
        values: 6x80
      - series: 'argus_run_asf_points_total{gen_ai_workflow_name="aria", instance="a"}'
        values: 6x80
      - series: 'argus_run_compared_total{gen_ai_workflow_name="aria", instance="b"}'
        values: _x5 2 stale
      - series: 'argus_run_asf_points_total{gen_ai_workflow_name="aria", instance="b"}'
        values: _x5 1 stale
    promql_expr_test:
      - eval_time: 30m
        expr: workflow:argus_asf:mean1h
        exp_samples:
          - {labels: 'workflow:argus_asf:mean1h{gen_ai_workflow_name="aria"}', value: 0.875}
      - eval_time: 62m
        expr: workflow:argus_asf:mean1h
        exp_samples:
          - {labels: 'workflow:argus_asf:mean1h{gen_ai_workflow_name="aria"}', value: 0.5}
      - eval_time: 70m
        expr: workflow:argus_asf:mean1h

  - name: ERR is 0 when no fault was recovered, and absent with no faults
    interval: 1m
    input_series:
      - series: 'argus_run_faults_total{gen_ai_workflow_name="aria", argus_fault_recovered="false"}'
        values: _x5 1x80
    promql_expr_test:
      - eval_time: 2m
        expr: workflow:argus_err:ratio1h
      - eval_time: 10m
        expr: workflow:argus_err:ratio1h
        exp_samples:
          - {labels: 'workflow:argus_err:ratio1h{gen_ai_workflow_name="aria"}', value: 0}
      - eval_time: 70m
        expr: workflow:argus_err:ratio1h

  - name: CPCS keeps sources apart, and leaves unpriced and partial runs out
    interval: 1m
    input_series:
      - series: 'argus_runs_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 2x70
      - series: 'argus_run_outcomes_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 2x70
      - series: 'argus_run_cost_usd_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 4x70
      - series: 'argus_runs_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="false", argus_run_cost_basis="reported"}'
        values: 2x70
      - series: 'argus_run_outcomes_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="false", argus_run_cost_basis="reported"}'
        values: 2x70
      - series: 'argus_run_cost_usd_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="false", argus_run_cost_basis="reported"}'
        values: 8x70
      - series: 'argus_runs_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis="unpriced"}'
        values: 5x70
      - series: 'argus_run_outcomes_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis="unpriced"}'
        values: 5x70
      - series: 'argus_runs_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis="partial"}'
        values: 5x70
      - series: 'argus_run_outcomes_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis="partial"}'
        values: 5x70
      - series: 'argus_runs_total{gen_ai_workflow_name="aria", argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 4x70
      - series: 'argus_run_outcomes_total{gen_ai_workflow_name="aria", argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 4x70
      - series: 'argus_run_cost_usd_total{gen_ai_workflow_name="aria", argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 2x70
    promql_expr_test:
      - eval_time: 5m
        expr: workflow:argus_cpcs_usd:mean1h
        exp_samples:
          - {labels: 'workflow:argus_cpcs_usd:mean1h{gen_ai_workflow_name="aria", argus_outcome_source="recorded"}', value: 2}
          - {labels: 'workflow:argus_cpcs_usd:mean1h{gen_ai_workflow_name="aria", argus_outcome_source="inferred"}', value: 0.5}
      - eval_time: 5m
        expr: workflow:argus_loaded_cpcs_usd:mean1h
        exp_samples:
          - {labels: 'workflow:argus_loaded_cpcs_usd:mean1h{gen_ai_workflow_name="aria", argus_outcome_source="recorded"}', value: 6}
          - {labels: 'workflow:argus_loaded_cpcs_usd:mean1h{gen_ai_workflow_name="aria", argus_outcome_source="inferred"}', value: 0.5}
      - eval_time: 65m
        expr: workflow:argus_cpcs_usd:mean1h
      - eval_time: 65m
        expr: workflow:argus_loaded_cpcs_usd:mean1h

  - name: late outcomes give a loaded CPCS
    interval: 1m
    input_series:
      - series: 'argus_runs_total{gen_ai_workflow_name="aria", argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 8x70
      - series: 'argus_run_outcomes_total{gen_ai_workflow_name="aria", argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 8x70
      - series: 'argus_run_cost_usd_total{gen_ai_workflow_name="aria", argus_outcome_source="inferred", argus_outcome_correct="true", argus_run_cost_basis="reported"}'
        values: 4x70
      - series: 'argus_run_outcomes_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="true", argus_run_cost_basis="late"}'
        values: 1x10
      - series: 'argus_run_outcomes_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="false", argus_run_cost_basis="late"}'
        values: 3x10
    promql_expr_test:
      - eval_time: 5m
        expr: workflow:argus_loaded_cpcs_usd:mean1h
        exp_samples:
          - {labels: 'workflow:argus_loaded_cpcs_usd:mean1h{gen_ai_workflow_name="aria", argus_outcome_source="recorded"}', value: 2}
          - {labels: 'workflow:argus_loaded_cpcs_usd:mean1h{gen_ai_workflow_name="aria", argus_outcome_source="inferred"}', value: 0.5}
      - eval_time: 5m
        expr: workflow:argus_cpcs_usd:mean1h
        exp_samples:
          - {labels: 'workflow:argus_cpcs_usd:mean1h{gen_ai_workflow_name="aria", argus_outcome_source="inferred"}', value: 0.5}

  - name: no correct run, no CPCS
    interval: 1m
    input_series:
      - series: 'argus_runs_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="false", argus_run_cost_basis="reported"}'
        values: 2x70
      - series: 'argus_run_outcomes_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="false", argus_run_cost_basis="reported"}'
        values: 2x70
      - series: 'argus_run_cost_usd_total{gen_ai_workflow_name="aria", argus_outcome_source="recorded", argus_outcome_correct="false", argus_run_cost_basis="reported"}'
        values: 8x70
    promql_expr_test:
      - eval_time: 5m
        expr: workflow:argus_cpcs_usd:mean1h
      - eval_time: 5m
        expr: workflow:argus_loaded_cpcs_usd:mean1h
