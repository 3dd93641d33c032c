import pytest

from argus_otel.runs.identity import case_hash, key_fingerprint
from argus_otel.settings import load_settings
from tests.cli.support import lines, run, run_id

KEY = "a key for these tests"
CASES = ["CLM-0071", "CLM-0072", "0073"]


def of_case(case, key=KEY, **options):
    settings = load_settings(phi_key=key)
    root = {
        "argus.run.case_hash": case_hash(settings, case),
        "argus.run.key_fingerprint": key_fingerprint(settings),
    }
    return run(root=root, **options)


RUNS = [
    of_case(case, call={"argus.cost.usd": cost}) for case, cost in zip(CASES, (1.0, 2.0, 4.0), strict=True)
]
TRACES = lines(*RUNS)
CLEAN = "case_id,correct\nCLM-0071,true\nCLM-0072,false\n0073,true\n"


@pytest.fixture(autouse=True)
def _key(monkeypatch):
    monkeypatch.setenv("OTEL_ARGUS_PHI_KEY", KEY)


def joined(cli, content, traces=TRACES):
    return cli.card(traces, "--outcomes", cli.write("outcomes.csv", content))


def refusal(cli, content, traces=TRACES):
    message = cli.refusal("report", cli.write("traces", traces), "--outcomes", cli.write("out.csv", content))
    assert "CLM" not in message
    return message


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "sep=;\nOutcomes, by claim;\n;\n" + CLEAN.replace(",", ";").replace("\n", "\n;\n\n"),
        CLEAN.replace("true", "yes").replace("false", "No"),
        CLEAN.replace("true", "TRUE").replace("false", "FALSE"),
        CLEAN.replace("true", "1").replace("false", "0"),
        CLEAN.replace("case_id,correct", '"Claim No.","Correct?"'),
        CLEAN.replace("0073", '"=""0073"""'),
        CLEAN.replace("\n0073", "\ncase_id,correct\n0073"),
        'Note,Outcome,Case ID\n"caf\xe9,\nlate",y,CLM-0071\n,n,CLM-0072\n,y,0073\n'.encode("cp1252"),
        "RUN ID,correct\n" + "".join(f"{run_id(one).upper()},{i != 1}\n" for i, one in enumerate(RUNS)),
        f"run_id,case_id,correct\n{run_id(RUNS[0])},,1\n,CLM-0072,0\n,0073,1\n",
    ],
)
def test_files_as_people_save_them(cli, content):
    card = joined(cli, content)
    assert card["outcome_rows"] == {"rows": 3, "undecided": 0, "unmatched": 0, "runs_matched": 3}
    recorded = card["workflows"][0]["outcomes"]["recorded"]
    assert (recorded["correct"], recorded["cpcs"], recorded["loaded_cpcs"]) == pytest.approx((2, 2.5, 3.5))


def test_rows_that_are_open_or_match_nothing_are_counted(cli):
    card = joined(cli, "case_id,correct\nCLM-0071,yes\nCLM-0072,\nCLM-9999,no\n,yes\n")
    assert card["outcome_rows"] == {"rows": 4, "undecided": 1, "unmatched": 2, "runs_matched": 1}
    assert {source: one["runs"] for source, one in card["workflows"][0]["outcomes"].items()} == {
        "recorded": 1,
        "inferred": 2,
    }


def test_a_row_replaces_what_the_app_recorded_and_err_follows(cli):
    traces = lines(of_case("CLM-0071", correct=False, failing=[2]))
    assert cli.card(traces)["workflows"][0]["err"] == 0
    assert joined(cli, CLEAN, traces)["workflows"][0]["err"] == 1


def test_an_accent_matches_however_it_is_composed(cli):
    card = joined(cli, "case,correct\nRe\u0301f-71,1", lines(of_case("R\u00e9f-71")))
    assert card["outcome_rows"]["runs_matched"] == 1


def test_a_workflow_column_narrows_a_case(cli):
    traces = lines(of_case("CLM-0071"), of_case("CLM-0071", name="appeals"))
    assert joined(cli, "case,correct\nCLM-0071,1", traces)["outcome_rows"]["runs_matched"] == 2
    assert (
        joined(cli, "case,correct,workflow\nCLM-0071,1,appeals", traces)["outcome_rows"]["runs_matched"] == 1
    )


@pytest.mark.parametrize(
    ("first", "second", "correct"),
    [
        ("", "", 0),
        ("2026-03-02", "2026-03-01T23:00:00Z", 1),
        ("1/20/2026", "12/31/2025", 1),
        ("1/20/2026 1:05 PM", "1/20/2026 11:30", 1),
        ('"Jan 20, 2026 9:05:01 AM"', '"20.01.2026, 9:05:02"', 0),
        ("46056.5", "3 Feb 2026", 1),
        ("02.01.2026", "01.02.2026", 0),
        ("03/04/2026", "02/04/2026", 1),  # later on either reading
    ],
)
def test_the_latest_row_wins(cli, first, second, correct):
    card = joined(cli, f"case_id,correct,date\nCLM-0071,yes,{first}\nCLM-0071,no,{second}\n")
    assert card["workflows"][0]["outcomes"]["recorded"]["correct"] == correct


def test_unclear_dates_matter_only_when_the_rows_disagree(cli):
    rows = "case_id,correct,date\nCLM-0071,yes,01/02/2026\nCLM-0071,{},02/01/2026\n"
    assert joined(cli, rows.format("yes"))["outcome_rows"]["runs_matched"] == 1
    assert "line 3: this and line 2" in refusal(cli, rows.format("no"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\ncase_id,correct\n\nyes,CLM-0071\n", "out.csv, line 5: the outcome must be"),
        ("CLM-0071,yes\n", "no header"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        ("case_id,correct\n1.23457E+11,yes\n", "line 2: the spreadsheet rounded"),
        ("case_id,correct,correct\n", "two columns"),
        ('case_id,correct,note\nCLM-0071,yes,"open\nCLM-0072,no,\n', "line 2"),
        ("case_id,correct\nCLM-\xe9,yes\n".encode("cp1252"), "line 2: the id is not UTF-8"),
    ],
)
def test_mistakes_name_the_line_and_never_the_case(cli, content, message):
    assert message in refusal(cli, content)


def test_a_missing_or_different_key_is_explained(cli, monkeypatch):
    assert "no run has a case hash" in refusal(cli, CLEAN, lines(run()))
    card = joined(cli, CLEAN, TRACES + lines(of_case("CLM-0074", "an older key")))
    assert "Runs hashed with a different key, which no case id can match: 1." in card["notes"]
    monkeypatch.setenv("OTEL_ARGUS_PHI_KEY", "another key")
    assert "hashed with a different key" in refusal(cli, CLEAN)
    monkeypatch.delenv("OTEL_ARGUS_PHI_KEY")
    assert "no key is set" in refusal(cli, CLEAN)
