"""Our own names for what one model call emits. Those of a run are in `runs/names.py`."""

SCOPE = "argus_otel"
"""The instrumentation scope of all our spans, metrics and events."""

COST = "argus.cost.usd"
COST_ESTIMATED = "argus.cost.estimated"
ATTEMPTS = "argus.attempts"
CLOSED_EARLY = "argus.stream.closed_early"

PHI_CLEAN = "argus.phi.clean"
PHI_STATUS = "argus.phi.status"
PHI_CONFIDENCE = "argus.phi.confidence"
PHI_KINDS = "argus.phi.kinds"
PHI_COUNT = "argus.phi.count"
PHI_LOCATIONS = "argus.phi.locations"
PHI_UNSCANNED = "argus.phi.unscanned"
PHI_RESPONSE_CLEAN = "argus.phi.response_clean"
PHI_MODE = "argus.phi.mode"
PHI_DETECTOR = "argus.phi.detector_version"
PHI_EVENT = "argus.phi.audit"

GARVIS_PREFIX = "argus.garvis."
COMPOSITE = "argus.garvis.composite"
COVERAGE = "argus.garvis.coverage"
VERDICT = "argus.garvis.verdict"
ACCURACY_BASIS = "argus.garvis.accuracy_basis"
CHECKED = "argus.garvis.groundedness_checked"
UNSUPPORTED = "argus.garvis.groundedness_unsupported"

# What the run engine needs of a call whose tools have no spans. Each group is parallel arrays.
TOOL_CALL_NAMES = "argus.tool_calls.names"
"""The tools that the answer asks for."""
TOOL_CALL_IDS = "argus.tool_calls.ids"
TOOL_RESULT_NAMES = "argus.tool_results.names"
"""The tools whose results follow the request's last assistant message. Older results are history."""
TOOL_RESULT_IDS = "argus.tool_results.ids"
TOOL_RESULT_FAILED = "argus.tool_results.failed"

# Keyed hashes on calls with no parent span. A call continues an earlier one
# when its `follows` shares an entry with that call's `leads`.
FOLLOWS = "argus.conversation.follows"
LEADS = "argus.conversation.leads"

# Metric labels
PHI_DIRECTION = "argus.phi.direction"
PHI_KIND = "argus.phi.kind"
COST_BASIS = "argus.cost.basis"
DIMENSION = "argus.garvis.dimension"
ERROR_PART = "argus.error.part"
VERSION = "argus.version"
