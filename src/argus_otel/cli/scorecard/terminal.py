"""The scorecard in a terminal."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from argus_otel.cli.scorecard import wording
from argus_otel.cli.scorecard.model import Scorecard, Workflow
from argus_otel.cli.scorecard.wording import Line

_GATE_STYLES = {"passed": "bold green", "failed": "bold red"}
_SHOWN = 3
_PIPED_WIDTH = 120


def print_scorecard(card: Scorecard) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH

    def section(title: Text | str, subtitle: str, lines: Iterable[Line]) -> None:
        console.print()
        console.print(Text.assemble(Text(title, "bold") if isinstance(title, str) else title, "  ", subtitle))
        console.print(_table(lines))

    section("ARGUS scorecard", wording.headline(card), wording.call_lines(card.calls))
    gate = Text(f"Safety gate: {card.gate.state.upper()}", _GATE_STYLES.get(card.gate.state, "bold yellow"))
    section(gate, wording.gate_summary(card.gate, card.calls), _gate_lines(card))
    if card.calls.count:
        section("G-ARVIS", "", _quality_lines(card))
    for workflow in card.workflows[: wording.MAX_WORKFLOWS]:
        section(f"Workflow {workflow.name}", wording.workflow_summary(workflow), _workflow_lines(workflow))
    if not card.workflows:
        section("ASF, ERR and CPCS: not measured", card.unmeasured["runs"], ())
    console.print()
    for note in card.notes:
        console.print(note, style="dim")
    if card.checks:
        console.print()
    for check in card.checks:
        result = Text("PASS", "bold green") if check.passed else Text("FAIL", "bold red")
        console.print(
            Text.assemble(result, f"  {check.threshold}  {wording.check_summary(check)}"), soft_wrap=True
        )


def _table(lines: Iterable[Line]) -> Table:
    columns = Column(min_width=16, no_wrap=True), Column(min_width=12, no_wrap=True), Column(overflow="fold")
    table = Table(*columns, box=None, show_header=False, padding=(0, 0, 0, 2))
    for title, value, basis in lines:
        style = "yellow" if value == wording.NOT_MEASURED else "bold"
        table.add_row(Text(title), Text(value, style), Text(basis, "dim"))
    return table


def _gate_lines(card: Scorecard) -> Iterable[Line]:
    gate = card.gate
    if gate.statuses:
        yield "Requests checked", f"{sum(gate.statuses.values()):,}", wording.tallies(gate.statuses)
    if gate.returned:
        yield "Answers with PHI", f"{gate.returned:,}", ""
    for call in gate.examples[:_SHOWN]:
        found = f"{', '.join(call.kinds)} at {', '.join(call.locations)}" if call.kinds else ""
        details = [found, f"agent {call.agent}" if call.agent else "", f"trace {call.trace_id}"]
        yield "Unsafe call", call.status, ", ".join(filter(None, details))


def _quality_lines(card: Scorecard) -> Iterable[Line]:
    quality, why = card.quality, card.quality.unmeasured
    for name, dimension in quality.dimensions.items():
        basis = why.get(name, f"measured on {wording.percent(dimension.coverage)} of calls")
        yield name.replace("_", " ").capitalize(), wording.score(dimension.mean), basis
    yield from wording.composite_lines(quality)


def _workflow_lines(workflow: Workflow) -> Iterable[Line]:
    yield from wording.path_lines(workflow)
    yield from wording.outcome_lines(workflow)
    for turn in workflow.wrong_turns[:_SHOWN]:
        yield "Wrong turn", wording.counted(turn.runs, "run"), f"{turn.turn} step: {turn.step}"
    for fault in workflow.unrecovered[:_SHOWN]:
        yield "Unrecovered", wording.counted(fault.faults, "fault"), f"{fault.kind}: {fault.step}"
