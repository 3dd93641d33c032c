"""`argus-otel run`: start a command under `opentelemetry-instrument`, and save the spans that it exports."""

import os
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from importlib.metadata import files
from pathlib import Path
from threading import Lock

from argus_otel.cli.errors import BadInput
from argus_otel.cli.otlp.from_json import json_on_one_line
from argus_otel.cli.otlp.http_receiver import JSON, http_receiver
from argus_otel.cli.otlp.protobuf import protobuf_to_json
from argus_otel.environment_variables import OTEL_ARGUS_CONFIG

_LOOPBACK = "127.0.0.1"
_MAX_REQUEST_BYTES = 256 << 20
_PASSED_ON = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_FROM_KEYBOARD = ("SIGINT", "SIGQUIT")
# Any of these would send spans elsewhere, or hold some of them back.
_REMOVED = ("OTEL_EXPORTER_OTLP_", "OTEL_TRACES_SAMPLER", "OTEL_SDK_DISABLED", "OTEL_CONFIG_FILE")
# Export soon, so that a command which is killed loses little, and queue a burst rather than drop it.
_BATCHING = {"OTEL_BSP_SCHEDULE_DELAY": "200", "OTEL_BSP_MAX_QUEUE_SIZE": "262144"}


def record(command: Sequence[str], traces: Path, config: Path | None) -> int:
    """Run the command to its end, and return its exit status as a shell would."""
    launcher = _launcher()
    search_path = _search_path(launcher.parent)
    if not command[0].startswith("-") and not shutil.which(command[0], path=search_path):
        hint = f"; try: argus-otel run -- python {command[0]}" if command[0].endswith(".py") else ""
        raise BadInput(f"{command[0]} is not a command{hint}")
    lock = Lock()
    with traces.open("wb") as file:

        def save(body: bytes, content_type: str) -> None:
            line = json_on_one_line(body) if content_type == JSON else protobuf_to_json(body)
            with lock:
                if not file.closed:  # a process that the command left behind may still be sending
                    file.write(line + b"\n")
                    file.flush()

        with http_receiver(_LOOPBACK, 0, save, _MAX_REQUEST_BYTES, drop_other_signals=True) as port:
            environment = _environment(os.environ, port) | {"PATH": search_path}
            if config:
                environment[OTEL_ARGUS_CONFIG] = str(config.resolve())
            status = _wait_passing_signals([str(launcher), *command], environment)
        with lock:
            file.close()
    return 128 - status if status < 0 else status


def _launcher() -> Path:
    """The script that was installed with us. One found on PATH may belong to another environment."""
    for file in files("opentelemetry-instrumentation") or ():
        if file.stem == "opentelemetry-instrument":
            return Path(os.path.abspath(file.locate()))
    raise BadInput("opentelemetry-instrument is missing from this environment; install argus-otel again")


def _search_path(scripts: Path) -> str:
    """Only this environment's Python can load the plugin, so `python` must find it even if it is not active."""
    folders = os.get_exec_path()
    return os.pathsep.join(folders if str(scripts) in folders else [str(scripts), *folders])


def _environment(inherited: Mapping[str, str], port: int) -> dict[str, str]:
    kept = {name: value for name, value in inherited.items() if not name.startswith(_REMOVED)}
    bypassed = kept.get("no_proxy") or kept.get("NO_PROXY")
    no_proxy = "*" if bypassed == "*" else ",".join(filter(None, [bypassed, _LOOPBACK]))
    return {
        **_BATCHING,
        **kept,
        "OTEL_TRACES_EXPORTER": "otlp",
        "OTEL_TRACES_SAMPLER": "always_on",
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf",
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://{_LOOPBACK}:{port}",
        "no_proxy": no_proxy,
        "NO_PROXY": no_proxy,
    }


def _wait_passing_signals(command: list[str], environment: dict[str, str]) -> int:
    child = subprocess.Popen(command, env=environment, close_fds=False)

    def pass_on(number: int, _frame: object) -> None:
        # The terminal sends Ctrl-C to the child too, and a second one would cut its last export short.
        if not (signal.Signals(number).name in _FROM_KEYBOARD and _in_foreground()):
            child.send_signal(number)

    numbers = [getattr(signal, name) for name in _PASSED_ON if hasattr(signal, name)]
    previous = {number: signal.signal(number, pass_on) for number in numbers}
    try:
        return child.wait()
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _in_foreground() -> bool:
    if os.name == "nt":
        return True
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
