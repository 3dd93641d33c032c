"""The commands, their flags and their exit statuses. Each imports its work when it is called."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer
from typer import Argument, Option

from argus_otel.cli.errors import BadInput
from argus_otel.runs.thresholds import Thresholds
from argus_otel.settings import Settings, activate, load_settings
from argus_otel.version import __version__

if TYPE_CHECKING:
    from argus_otel.cli.evidence import Evidence
    from argus_otel.cli.scorecard.model import Scorecard

CHECK_FAILED, BAD_INPUT = 1, 2
_NO_SPANS = (
    "argus-otel: the command exported no span. It must call a model, and use the Python that "
    "argus-otel is installed in. `argus-otel doctor` checks the rest."
)
_ALLOCATIONS_A_COLLECTION = 200_000

app = typer.Typer(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # those can show locals, which may hold patient data
)

_Traces = Annotated[list[Path], Argument(metavar="FILES", help="OTLP JSON or JSON Lines, plain or gzip.")]
_Outcomes = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A CSV file with `correct`, and `run_id` or `case_id`. May be repeated."),
]
_Config = Annotated[
    Path | None, Option(metavar="FILE", help="The TOML config.  [default: $OTEL_ARGUS_CONFIG]")
]


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"argus-otel {__version__}")
        raise typer.Exit


@app.callback()
def main(
    context: typer.Context,
    _version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """PHI checks, G-ARVIS scores and agent metrics for LLM apps in healthcare.

    \b
    Example:
      argus-otel run -- python app.py
    """
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may hold what the console cannot show
    # A batch of spans makes thousands of lists and dicts with no cycles, and a full collection walks all that is held.
    context.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[list[str], Argument(metavar="COMMAND", help="The app and its arguments.")],
    html: Annotated[Path, Option(metavar="FILE", help="Where to write the page.")] = Path(
        "argus-report.html"
    ),
    traces: Annotated[Path, Option(metavar="FILE", help="Where to save spans.")] = Path("argus-traces.jsonl"),
    config: _Config = None,
) -> None:
    """Run an app with the plugin, and show its scorecard.

    Needs no Collector. The exit status is the app's.

    \b
    Example:
      argus-otel run -- python app.py
    """
    from argus_otel.cli.evidence import Evidence
    from argus_otel.cli.launch import record
    from argus_otel.cli.scorecard.build import build_scorecard
    from argus_otel.cli.scorecard.terminal import print_scorecard

    with _refusing_bad_input():
        settings = _settings(config)
        _check_output("--html", html, b"<")
        _check_output("--traces", traces, b"{")
        status = record(command, traces, config)
        card = build_scorecard(Evidence([traces], [], settings))
        _write_page(card, html)
        if card.spans:
            print_scorecard(card)
            typer.echo(f"Page: {html}\nTraces: {traces}")
        else:
            typer.echo(_NO_SPANS, err=True)
    raise typer.Exit(status)


@app.command()
def report(
    context: typer.Context,
    files: _Traces,
    outcomes: _Outcomes = None,
    config: _Config = None,
    as_json: Annotated[bool, Option("--json", help="Print the scorecard as JSON.")] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write it as one HTML page too.")] = None,
    max_unsafe: Annotated[int | None, Option(help="Calls that sent, tried to send or got PHI.")] = None,
    max_unscanned: Annotated[int | None, Option(help="Calls that were not wholly scanned.")] = None,
    min_composite: Annotated[float | None, Option(help="Mean G-ARVIS composite, 0 to 1.")] = None,
    min_coverage: Annotated[float | None, Option(help="Mean weight of measured dimensions.")] = None,
    min_groundedness: Annotated[float | None, Option(help="Mean groundedness, 0 to 1.")] = None,
    min_accuracy: Annotated[float | None, Option(help="Mean accuracy, 0 to 1.")] = None,
    min_runs: Annotated[int | None, Option(help="Runs of each workflow.")] = None,
    min_asf: Annotated[float | None, Option(help="ASF of each workflow, 0 to 1.")] = None,
    min_err: Annotated[float | None, Option(help="ERR of each workflow, 0 to 1.")] = None,
    min_success_rate: Annotated[
        float | None, Option(help="Share of recorded runs that were correct, 0 to 1.")
    ] = None,
    max_cpcs: Annotated[float | None, Option(help="CPCS of each workflow, in dollars.")] = None,
    max_loaded_cpcs: Annotated[float | None, Option(help="Loaded CPCS, in dollars.")] = None,
    workflows: Annotated[
        list[str] | None,
        Option("--workflow", metavar="NAME", help="Hold only this workflow to them. May be repeated."),
    ] = None,
) -> None:
    """Show the scorecard of trace files, and hold it to thresholds.

    Exit status 1 when a --min or --max threshold fails or its figure was not measured, and 2 for bad input.

    \b
    Example:
      argus-otel report argus-traces.jsonl --max-unsafe 0 --min-asf 0.9
    """
    from argus_otel.cli.scorecard.build import build_scorecard
    from argus_otel.cli.scorecard.checks import check, with_flags
    from argus_otel.cli.scorecard.terminal import print_scorecard

    with _refusing_bad_input():
        settings = _settings(config)
        flags = {name: context.params[name] for name in Thresholds.__struct_fields__}
        thresholds = with_flags(settings.config.thresholds, flags)
        if html:
            _check_output("--html", html, b"<")
        card = build_scorecard(_evidence(files, outcomes, settings))
        card.checks = check(card, thresholds)
        if html:
            _write_page(card, html)
    if as_json:
        typer.echo(msgspec.json.format(msgspec.json.encode(card)))
    else:
        print_scorecard(card)
    raise typer.Exit(0 if card.passed else CHECK_FAILED)


@app.command()
def learn(
    files: _Traces,
    outcomes: _Outcomes = None,
    config: _Config = None,
    max_paths: Annotated[int, Option(min=1, help="The most paths for one workflow and kind.")] = 5,
) -> None:
    """Find the paths of correct runs, and print them as config.

    \b
    Example:
      argus-otel learn argus-traces.jsonl --outcomes claims.csv > paths.toml
    """
    from argus_otel.cli.learned_config import learned_config

    with _refusing_bad_input():
        settings = _settings(config)
        evidence = _evidence(files, outcomes, settings)
        for note in evidence.notes:
            typer.echo(note, err=True)
        typer.echo(learned_config(list(evidence.runs.values()), settings.config, max_paths))


@app.command()
def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    grpc_port: Annotated[int, Option(min=0, max=65535, help="For OTLP/gRPC; 0 for any free one.")] = 4327,
    http_port: Annotated[int, Option(min=0, max=65535, help="For OTLP/HTTP; 0 for any free one.")] = 4328,
    max_request_mb: Annotated[int, Option(min=1, max=1024, help="Also after decompression.")] = 16,
    max_queued_spans: Annotated[int, Option(min=1, help="Past this, senders are told to retry.")] = 100_000,
    config: _Config = None,
) -> None:
    """Evaluate runs that span services, from a Collector's spans.

    Run metrics and `argus.run` spans go where the standard OTEL_EXPORTER_OTLP_* variables say.

    \b
    Example:
      OTEL_EXPORTER_OTLP_ENDPOINT=http://localhost:4317 argus-otel serve --config argus.toml
    """
    from argus_otel.cli.serve import serve_until_stopped

    with _refusing_bad_input():
        serve_until_stopped(
            _settings(config), host, grpc_port, http_port, max_request_mb << 20, max_queued_spans
        )


@app.command(short_help="List the place and kind of each identifier in files.")
def scan(
    files: Annotated[
        list[Path] | None,
        Argument(help="UTF-8 text, JSON, JSON Lines, CSV, HL7 v2 or X12. Standard input if none, or '-'."),
    ] = None,
    show_values: Annotated[bool, Option("--show-values", help="Print each identifier too.")] = False,
    config: _Config = None,
) -> None:
    """List the place, kind, confidence and rule of each identifier in files.

    The exit status is 1 when any is found, and 2 when a file cannot be read. The [phi] table of
    the config applies.

    \b
    Example:
      argus-otel scan prompts/system.txt claims/837.edi
    """
    from argus_otel.cli.scan import list_identifiers

    with _refusing_bad_input():
        _settings(config)
    found, unread = list_identifiers(files or [], show_values)
    raise typer.Exit(BAD_INPUT if unread else CHECK_FAILED if found else 0)


@app.command()
def doctor(
    model: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A model or deployment to look up the price of. May be repeated."),
    ] = None,
    config: _Config = None,
) -> None:
    """Check the settings, the clients and the scrubber.

    Run it with the app's environment. It uses no network. Exit status 1 only for bad settings or a failed self-test.

    \b
    Example:
      OTEL_ARGUS_PHI_MODE=tokenize argus-otel doctor --model gpt-4o
    """
    from argus_otel.cli.doctor import examine

    raise typer.Exit(0 if examine(model or [], config) else CHECK_FAILED)


@contextmanager
def _refusing_bad_input() -> Iterator[None]:
    try:
        yield
    except (BadInput, OSError) as error:
        message = (
            f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        )
        typer.echo(f"argus-otel: {message}", err=True)
        raise typer.Exit(BAD_INPUT) from None


def _settings(config: Path | None) -> Settings:
    settings = load_settings(config=config)
    if settings.problems:
        raise BadInput("; ".join(settings.problems))
    activate(settings)  # the detector that masks names follows the config's [phi] table
    return settings


def _evidence(files: list[Path], outcomes: list[Path] | None, settings: Settings) -> "Evidence":
    from argus_otel.cli.evidence import Evidence

    evidence = Evidence(files, outcomes or [], settings)
    if not evidence.spans:
        raise BadInput(f"no spans to read. {' '.join(evidence.notes)}")
    return evidence


def _check_output(flag: str, path: Path, opening: bytes) -> None:
    """Before the long work. In `--html *.jsonl` or `--traces app.py`, the output's name was forgotten."""
    if path.is_dir() or not path.parent.is_dir():
        raise BadInput(f"{flag} needs a file in a folder that exists, and {path} is not one")
    if path.is_file():
        with path.open("rb") as file:
            if not opening.startswith(file.read(len(opening))):
                raise BadInput(
                    f"{flag} would overwrite {path}, which is another kind of file; give another name"
                )


def _write_page(card: "Scorecard", path: Path) -> None:
    from argus_otel.cli.scorecard.page import render_page

    path.write_text(render_page(card), encoding="utf-8", errors="replace")
