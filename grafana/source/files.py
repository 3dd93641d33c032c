"""The generated files and their contents."""

from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from grafana.source.agents_and_cost import agents_and_cost
from grafana.source.quality import quality
from grafana.source.recording import recording_rules
from grafana.source.safety import safety

_GRAFANA = Path(__file__).parents[1]


def generated_files() -> dict[Path, str]:
    encoder = JSONEncoder(sort_keys=True, indent=2)
    files = {_GRAFANA / "rules/recording.yaml": recording_rules()}
    for define in (safety, quality, agents_and_cost):
        board = define().build()
        for (
            variable
        ) in board.templating.list_val:  # the SDK sets these, but Grafana's schema has none of them
            variable.auto = variable.auto_min = variable.auto_count = None
        files[_GRAFANA / f"dashboards/{board.uid}.json"] = encoder.encode(board) + "\n"
    return files
