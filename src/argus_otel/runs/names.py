"""The names of what runs emit, and of the spans that runs are made from.

Every metric but the four gauges is a counter, so it adds up across processes and survives a fork.
Fleet-wide figures, each a sum over one window, by workflow:

    ASF          = argus.run.asf.points / argus.run.compared
    exact share  = argus.run.compared{exact="true"} / argus.run.compared
    ERR          = argus.run.faults{recovered="true"} / argus.run.faults

With `priced` for basis=~"reported|estimated", and S for one outcome source:

    CPCS         = argus.run.cost.usd{S, correct="true"} / argus.runs{S, correct="true", priced}
    loaded CPCS  = mean cost / share correct, where
      mean cost      = argus.run.cost.usd{S} / argus.runs{S, priced}
      share correct  = argus.run.outcomes{S, correct="true", costed} / argus.run.outcomes{S, costed}
      costed         = basis=~"reported|estimated|late"

A late outcome (basis="late", always recorded) belongs to a run that was counted as inferred. So where the
window holds any, the mean cost for S = recorded is that of both sources together.
A figure whose divisor is 0 is absent, and so is a CPCS while no cost at all has been seen.
"""

# Attributes of `workflow`, `agent` and `tool` spans, beside those of the GenAI conventions
RUN_ID = "argus.run.id"
"""`<trace id>-<span id>` of the run's root. Also the baggage entry that tells a callee that it is inside a run."""
KIND = "argus.run.kind"
TENANT = "argus.run.tenant"
GIVEN_REFERENCES = "argus.run.given_references"
"""JSON of the reference paths given in code."""
CASE_HASH = "argus.run.case_hash"
KEY_FINGERPRINT = "argus.run.key_fingerprint"
CONVERSATION = "argus.conversation.run_id"
"""On a call with no parent, and on its outcome and escalation: the run that the process joined it to."""
HANDOVERS = "argus.run.handovers"
"""How often the app itself passed the run's context on while the span was current."""
WORK_SPANS = "argus.run.work_spans"
"""In collector mode, on a process's topmost span: how many spans of work had ended beneath it."""
COUNTED = "argus.run.counted"
"""On a root or an outcome that its own process counts, so that `serve` does not count it again."""
REPEAT = "argus.run.repeat"
"""On another instrumentor's model span, when one of ours describes the same call."""

# The guard opens one span around each attempt, and sets REJECTED to True or False before ending it.
GUARD_SPAN = "argus.guard.attempt"
GUARD_ATTEMPT = "argus.guard.attempt"
"""1 for the first attempt."""
GUARD_REJECTED = "argus.guard.rejected"

# `escalate()` and `record_outcome()` each emit one span of no duration.
ESCALATION_SPAN = "argus.escalation"
ESCALATION_REASON = "argus.escalation.reason"
OUTCOME_SPAN = "argus.outcome"
"""Holds CORRECT, and RUN_ID where it is known. A late one is a child of the run's root, in the run's trace."""

# The span of a finished run. It also has RUN_ID, KIND, TENANT, CASE_HASH, KEY_FINGERPRINT and gen_ai.workflow.name.
# FAULTS when 0, ESCALATED when false and a COST_BASIS of reported are left off.
RUN_SPAN = "argus.run"
PATH = "argus.run.path"
STEPS = "argus.run.steps"
"""The path's length. PATH and the other lists hold their first MAX_LISTED entries."""
MAX_LISTED = 500
REFERENCE = "argus.run.reference"
ASF = "argus.run.asf"
EXACT = "argus.run.exact"
MISSING = "argus.run.missing_steps"
EXTRA = "argus.run.extra_steps"
FAULTS = "argus.run.faults"
RECOVERED_FAULTS = "argus.run.recovered_faults"
UNRECOVERED = "argus.run.unrecovered"
"""`kind:step` of each fault that was not recovered."""
ERR = "argus.run.err"
ESCALATED = "argus.run.escalated"
CALLS = "argus.run.calls"
COST = "argus.run.cost.usd"
COST_BASIS = "argus.run.cost.basis"
"""reported, estimated (some call's cost is), unpriced (some call has none) or partial."""
PARTIAL = "argus.run.partial"
"""Why the run is out of ASF and CPCS: elsewhere, incomplete or unfinished."""
SOURCE = "argus.outcome.source"
"""recorded or inferred."""
CORRECT = "argus.outcome.correct"

# Labels that are not attributes as well. As labels, booleans are "true" and "false".
FAULT_KIND = "argus.fault.kind"
"""model, tool or guard."""
FAULT_RECOVERED = "argus.fault.recovered"
FAULT_STEP = "argus.fault.step"
DEVIATION = "argus.run.deviation"
"""missing or extra."""
STEP = "argus.run.step"
REASON = "argus.run.reason"

# Counters. Each also has the label gen_ai.workflow.name.
RUNS_METRIC = "argus.runs"  # {run}: SOURCE, CORRECT, COST_BASIS, PARTIAL, KIND, TENANT
COST_METRIC = "argus.run.cost.usd"  # {USD}, of priced runs: SOURCE, CORRECT, COST_BASIS, KIND, TENANT
OUTCOMES_METRIC = "argus.run.outcomes"  # {outcome}: SOURCE, CORRECT, COST_BASIS (or "late")
COMPARED_METRIC = "argus.run.compared"  # {run}, with a reference: EXACT, KIND
ASF_POINTS_METRIC = "argus.run.asf.points"  # {score}, the sum of their ASF: KIND
DEVIATIONS_METRIC = "argus.run.deviations"  # {step}: DEVIATION, STEP
FAULTS_METRIC = "argus.run.faults"  # {fault}: FAULT_KIND, FAULT_RECOVERED, FAULT_STEP
ESCALATIONS_METRIC = "argus.run.escalations"  # {run}

# Counters with the label REASON alone
EVICTIONS_METRIC = "argus.run.evictions"  # {run}, ended early: age or capacity
PIECES_METRIC = "argus.run.pieces"  # {piece}, work that is no run of its own: remote or late

# Gauges of one process's last 24 hours, by gen_ai.workflow.name
ASF_GAUGE = "argus.asf"  # {score}
ERR_GAUGE = "argus.err"  # {score}
CPCS_GAUGE = "argus.cpcs"  # {USD}, also by SOURCE
LOADED_CPCS_GAUGE = "argus.cpcs.loaded"  # {USD}, also by SOURCE
