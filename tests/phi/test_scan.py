import pytest
from typer.testing import CliRunner

from argus_otel import settings
from argus_otel.cli.app import app


@pytest.fixture
def scan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings.activate(None)
    yield lambda *arguments, **options: CliRunner().invoke(app, ["scan", *arguments], **options)
    settings.activate(None)


def test_it_lists_places_and_rules_but_no_value(scan, tmp_path):
    (tmp_path / "note.txt").write_text("\ufeffNote\r\n\r\nSee MRN 998877, 512-44-9087\r\n", "utf-8")
    result = scan("note.txt")
    assert result.exit_code == 1
    assert result.stdout == "note.txt:3:9: MRN high (labelled_id)\nnote.txt:3:17: SSN high (ssn)\n"
    assert "'998877'" in scan("note.txt", "--show-values").stdout


def test_json_lines_are_separate_records(scan, tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"due": "2025-03-04"}\n{"mrn": "998877"}\n')
    assert [line.split(" ")[0] for line in scan("rows.jsonl").stdout.splitlines()] == ["rows.jsonl:2:10:"]


def test_clean_standard_input(scan):
    result = scan(input="Prior Authorization for CPT 70553")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "No identifier detected.\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_file_that_cannot_be_read_is_never_called_clean(scan, tmp_path, encoding):
    (tmp_path / "note.txt").write_text(
        "MRN 998877 \u2013 ok" if encoding == "cp1252" else "MRN 998877", encoding
    )
    result = scan("note.txt", "missing.txt")
    assert result.exit_code == 2
    assert result.stderr.splitlines() == [
        "error: note.txt: not UTF-8 text; save it as UTF-8",
        "error: missing.txt: No such file or directory",
    ]


def test_the_config_applies_and_a_bad_one_stops_it(scan, tmp_path):
    (tmp_path / "argus.toml").write_text("[phi]\nallow = ['John Smith']")
    assert scan(input="John Smith", env={"OTEL_ARGUS_CONFIG": "argus.toml"}).exit_code == 0
    settings.activate(None)
    assert scan(input="John Smith", env={"OTEL_ARGUS_CONFIG": "missing.toml"}).exit_code == 2


def test_the_config_can_be_an_option(scan, tmp_path):
    (tmp_path / "argus.toml").write_text("[phi]\nallow = ['John Smith']")
    assert scan("--config", "argus.toml", input="John Smith").exit_code == 0
    assert scan("--config", "missing.toml", input="John Smith").exit_code == 2
