import json

import pytest
from typer.testing import CliRunner

from argus_otel.cli.app import app
from argus_otel.settings import activate


class Cli:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    def write(self, name, content):
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def card(self, content, *arguments):
        """The JSON scorecard of a trace file with this content."""
        result = self("report", self.write("traces.jsonl", content), "--json", *arguments)
        assert result.exit_code in (0, 1), result.stderr
        return json.loads(result.stdout)

    def refusal(self, *arguments):
        result = self(*arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield Cli(tmp_path)
    activate(None)
