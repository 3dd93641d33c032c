import pytest

from argus_otel.settings import load_settings


def problems(tmp_path, toml):
    (tmp_path / "argus.toml").write_bytes(toml.encode())
    return load_settings(config=tmp_path / "argus.toml").problems


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("[phy]", ["'phy'", "did you mean 'phi'", "scoring"]),
        ("[phi]\npermited_hosts = []", ["[phi]", "'permited_hosts'", "permitted_hosts"]),
        ("[workflows.claim.kinds.er]\nrefs = []", ["[workflows.claim.kinds.er]", "references"]),
        ('phi.allow_unscanned = ["pdf"]', ["'pdf'", "image", "audio"]),
        ('phi.permitted_hosts = "a.example"', ["permitted_hosts", "array"]),
        ('phi.permitted_hosts = ["https://a.example/v1"]', ["permitted_hosts", "'a.example'"]),
        ("prices.mine = {input = -1}", ["input", ">= 0"]),
        ("[phi", ["argus.toml", "at end of document"]),
    ],
)
def test_a_bad_config_names_the_cause_and_what_is_allowed(tmp_path, toml, words):
    (problem,) = problems(tmp_path, toml)
    assert [word for word in words if word not in problem] == []


def test_a_config_saved_on_windows_loads(tmp_path):
    assert problems(tmp_path, '\ufeff[phi]\r\nallow = ["Lakeside"]\r\n') == ()


def test_a_config_that_powershell_wrote_names_the_cause(tmp_path):
    (tmp_path / "argus.toml").write_text("[phi]", "utf-16")
    assert "save it as UTF-8" in load_settings(config=tmp_path / "argus.toml").problems[0]


def test_variables_take_any_case_and_arguments_win(monkeypatch):
    monkeypatch.setenv("OTEL_ARGUS_PHI_MODE", " Tokenize ")
    monkeypatch.setenv("OTEL_ARGUS_SCRUB", "FALSE")
    assert (load_settings().phi_mode, load_settings().scrub) == ("tokenize", False)
    assert load_settings(phi_mode="off").phi_mode == "off"


@pytest.mark.parametrize(
    ("variable", "value"), [("OTEL_ARGUS_PHI_MODE", "blok"), ("OTEL_ARGUS_PHIMODE", "block")]
)
def test_a_mistyped_mode_fails_closed(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    settings = load_settings()
    assert settings.enforcing and "did you mean" in settings.problems[0]


def test_a_short_key_is_used_and_the_log_says_so_once(argus, monkeypatch, caplog):
    monkeypatch.setattr("argus_otel.errors._said", set())
    argus(phi_key="9f" * 8)
    assert not caplog.text
    argus(phi_key="k")
    argus(phi_key="k")
    assert caplog.text.count("the key is shorter than 16 bytes") == 1
    assert (load_settings(phi_key="k").key, load_settings(phi_key="k").problems) == (b"k", ())


def test_the_key_comes_from_a_file_without_its_line_end(tmp_path):
    (tmp_path / "key").write_text("a secret\n")
    settings = load_settings(phi_key_file=tmp_path / "key")
    assert settings.keyed_hash("case", "1") == load_settings(phi_key="a secret").keyed_hash("case", "1")
    assert settings.keyed_hash("case", "1") != load_settings().keyed_hash("case", "1")
    assert "a secret" not in repr(settings)
    assert "missing" in load_settings(phi_key_file=tmp_path / "missing").problems[0]
