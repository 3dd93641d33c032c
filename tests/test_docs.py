"""The docs' examples run, their links lead somewhere, and the reference is whole."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from argus_otel import environment_variables
from argus_otel.config import read_config

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda p: p.name
    )


@pages_with("python")
def test_python_examples_run(page, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(blocks(page, "python")))
    result = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pages_with("toml")
def test_config_examples_load(page, tmp_path):
    empty = tmp_path / "empty.toml"
    empty.touch()
    for block in blocks(page, "toml"):
        (tmp_path / "argus.toml").write_text(block)
        assert read_config(tmp_path / "argus.toml") != read_config(empty)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_every_name_that_we_emit_is_in_the_reference():
    source = "".join(file.read_text() for file in (ROOT / "src").rglob("*.py"))
    ours = set(re.findall(r'"(argus\.[a-z_.]*[a-z])"', source))
    conventional = re.findall(
        r'"([a-z_]+\.[a-z_.]*[a-z])"', (ROOT / "src/argus_otel/telemetry/semconv.py").read_text()
    )
    listed = set(re.findall(r"`([a-z_.]+)`", (ROOT / "docs/telemetry.md").read_text()))
    assert len(ours) > 50
    # A file name, and a gauge that has no points.
    assert {*ours, *conventional} - listed - {"argus.toml", "argus.pending"} == set()


def test_every_variable_is_in_the_reference():
    text = (ROOT / "docs/configuration.md").read_text()
    assert [
        name for name in vars(environment_variables) if name.startswith("OTEL_") and f"`{name}`" not in text
    ] == []
