import gzip
import json
import random
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from argus_otel.cli.errors import BadInput
from argus_otel.cli.otlp import documents
from argus_otel.cli.otlp.from_json import CutOff, spans_from_json
from argus_otel.cli.otlp.protobuf import protobuf_to_json, spans_from_protobuf
from tests.cli.support import export, lines, protobuf, run

RUNS = [run(correct=True), run(["check", "submit"], False, failing=[1])]
CLEAN = lines(*RUNS)
METRICS = '{"resourceMetrics":[{"scopeMetrics":[]}]}\n{"resourceLogs":[]}\n{}\n'


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.rstrip(),
        gzip.compress(CLEAN.encode()),
        METRICS + CLEAN + METRICS,
        json.dumps(export(RUNS[0] + RUNS[1]), indent=2),
        "\n".join(json.dumps(export(spans), indent=0) for spans in RUNS),
        json.dumps([export(spans) for spans in RUNS], indent="\t"),
        re.sub(r'"(\d{1,3}|\d{19})"', r"\1", CLEAN),
        re.sub(r'(?<=Id": ")\w+', lambda match: match[0].upper(), CLEAN),
        CLEAN.replace('"code": 2', '"code": "STATUS_CODE_ERROR"').replace(
            'd": 1', 'd": "SPAN_KIND_INTERNAL"'
        ),
        CLEAN.replace('"status": {}', '"status": null, "newField": [1]').replace('Id": ""', 'Id": null'),
        lines(*([span] for span in random.Random(1).sample(RUNS[0] + RUNS[1], 11))),
    ],
    ids="bom crlf no-newline gzip other-signals indented joined array numbers upper enums nulls shuffled".split(),
)
def test_every_form_of_a_file_gives_the_same_scorecard(cli, content):
    expected = cli.card(CLEAN)
    assert (expected["runs"], expected["workflows"][0]["faults"]) == (2, 1)
    assert cli.card(content) == expected


def test_repeated_spans_count_once_across_files(cli):
    expected = cli.card(CLEAN)
    card = cli.card(CLEAN + lines(RUNS[0]), cli.write("again.jsonl", CLEAN))
    assert card["repeated_spans"] == 17
    assert card | {"repeated_spans": 0, "notes": expected["notes"]} == expected


def test_a_cut_off_last_line_is_left_out_and_named(cli):
    card = cli.card(CLEAN + lines(run())[:-40])
    assert card["runs"] == 2
    assert "traces.jsonl is cut off: what begins on line 3 is left out." in card["notes"]


def test_a_line_is_known_to_be_cut_off_wherever_the_cut_falls():
    odd = run(['caf\u00e9 "\U0001f600"'], True, call={"argus.cost.usd": 1.5e-7, "argus.phi.clean": False})
    for in_ascii in (True, False):
        line = json.dumps(export(odd), ensure_ascii=in_ascii).encode()
        for length in range(1, len(line)):
            with pytest.raises(CutOff):
                spans_from_json(line[:length])


def test_cut_off_gzip_keeps_its_whole_lines(cli):
    card = cli.card(gzip.compress(CLEAN.encode()) + gzip.compress(lines(run()).encode())[:-60])
    assert card["runs"] == 2
    assert "cut off" in card["notes"][1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("run_id,correct\n1,yes\n", "line 1: this is not OTLP JSON"),
        (protobuf(RUNS[0]), "this is not OTLP JSON"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ('{"name": "chat", "context": {"trace_id": "0x1"}}', "it has no `resourceSpans`"),
        ('{"resourceSpans": "Maria Santos"}', "not OTLP traces"),
        (METRICS, "holds metrics or logs, but no spans"),
        ("", "is empty"),
        (CLEAN[:100] + "\n" + CLEAN, "line 1"),
        (CLEAN + "done\n", "line 3"),
        (CLEAN.replace(RUNS[0][0]["spanId"], "7uGbfsPBsXQ="), "not base64"),
        ('{"x":' + "[" * 100_000, "not OTLP JSON"),
        (b"\x1f\x8b" + b"x" * 30, "damaged"),
    ],
    ids="csv protobuf utf-16 console wrong-type metrics empty damaged trailing base64 deep gzip".split(),
)
def test_a_file_of_the_wrong_kind_is_named_and_not_quoted(cli, content, message):
    refusal = cli.refusal("report", cli.write("given", content))
    assert "given" in refusal
    assert message in refusal
    assert "Maria" not in refusal


def test_a_missing_file_and_a_folder_are_refused(cli):
    assert "absent.jsonl: No such file" in cli.refusal("report", "absent.jsonl")
    assert "directory" in cli.refusal("learn", cli.folder)


def test_an_oversize_document_is_refused(cli, monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_BYTES", 1000)
    assert "over the limit" in cli.refusal("report", cli.write("big.json", CLEAN))


_VALUES = st.one_of(
    st.text(),
    st.booleans(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False, allow_infinity=False),
)


@given(st.dictionaries(st.text(), _VALUES | st.lists(_VALUES, max_size=3), max_size=4))
def test_protobuf_and_json_give_the_same_spans(values):
    spans = run(call=values)
    expected = spans_from_json(lines(spans).encode())
    assert expected[0][1].items() >= values.items()
    assert spans_from_protobuf(protobuf(spans)) == expected
    assert spans_from_json(protobuf_to_json(protobuf(spans))) == expected


@settings(max_examples=300)
@given(st.integers(0, len(lines(RUNS[0]))), st.binary(max_size=3))
def test_damage_is_read_or_refused_but_never_a_crash(place, junk):
    for decode, whole in (
        (spans_from_json, lines(RUNS[0]).encode()),
        (spans_from_protobuf, protobuf(RUNS[0])),
    ):
        try:
            assert len(decode(whole[:place] + junk + whole[place + 1 :])) <= len(RUNS[0])
        except BadInput as error:
            assert str(error)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(sorted(a["key"] for a in RUNS[0][0]["attributes"])), _VALUES))
def test_attributes_of_the_wrong_type_do_no_harm(cli, values):
    assert cli.card(lines(run(call=values)), "--html", "page.html")["runs"] == 1
