import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "src" / "argus_otel"
SDKS = {"opentelemetry", "openai", "anthropic", "google", "botocore", "litellm"}
MUST_NOT_IMPORT = {
    "wire": {"phi", "garvis", "telemetry", "runs", "clients", "cli", *SDKS},
    "phi": {"garvis", "telemetry", "runs", "clients", "cli", *SDKS},
    "garvis": {"telemetry", "runs", "clients", "cli", *SDKS},
    "runs": {"phi", "garvis", "clients", "cli", *SDKS},
    "telemetry": {"clients", "cli"},
    "clients": {"cli"},
}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", MUST_NOT_IMPORT)
def test_imports_go_one_way(folder):
    wrong = [
        f"{file.name} imports {name}"
        for file in (PACKAGE / folder).rglob("*.py")
        for name in imports(file)
        if name.removeprefix("argus_otel.").partition(".")[0] in MUST_NOT_IMPORT[folder]
    ]
    assert wrong == []
