import hmac
import json
from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from argus_otel import PHITokenizer, find_phi
from argus_otel.phi.finding import TOKEN
from argus_otel.phi.pseudonyms import Pseudonyms

PIECES = [
    "Patient ", "John", "Smith", "Mrs. ", "José García", "Jos\\u00e9 Garc\\u00eda", "MRN: ", "998877", "512-44-9087",
    "3/14/1980", "a 92-year-old", " at Mercy Hospital", "12 Elm St", "j@x.org",
    '{"mrn": ', '{"patient_name": "', '"', '\\"',
    "}", "[", "]", ",", ", ", " ", "\n", "\t", "\\n", "\\", "%20", "\ud800", "\u0301", "\0",
    "PID|1||", "^", "NM1*IL*1*", "~",
    "[NAME_TOKEN_", "[NAME_TOKEN_0123456789ABCDEF]", "name,dob\n", "张伟", "C:\\Users", "\\nancy jones", "\\\\server",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=16).map("".join)
leaves = st.sampled_from([998877, 5125550142, -1.5, None, "Zoë Quuxley", "1980-03-14"]) | texts
keys = st.sampled_from(["mrn", "patient", "name", "dob", "phone", "note", "family", "given"])
documents = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3) | inner.map(json.dumps)
    ),
)


@settings(max_examples=120)
@given(texts)
def test_findings_are_ordered_and_inside_the_text(text):
    edges = [0, *(edge for finding in find_phi(text) for edge in finding[:2]), len(text)]
    assert edges == sorted(edges)


@settings(max_examples=120)
@given(texts)
def test_restoring_undoes_tokenizing_and_twice_changes_nothing(text):
    tokenizer = PHITokenizer("key")
    tokenized = tokenizer.tokenize(text)
    assert tokenizer.rehydrate(tokenized) == text
    assert tokenizer.tokenize(tokenized) == tokenized
    assert tokenizer.is_phi_clean(tokenized)


@settings(max_examples=120)
@given(texts | documents.map(json.dumps), st.lists(st.integers(0, 300)))
@example('{"mrn": 998877, "again": "998877"}', list(range(100)))
def test_a_stream_restores_whatever_the_chunks(text, cuts):
    table = Pseudonyms(b"key")
    tokenized = table.tokenize(text, find_phi(text))
    stream = table.stream()
    chunks = [tokenized[start:end] for start, end in pairwise([0, *sorted(cuts), None])]
    assert "".join(map(stream.feed, chunks)) + stream.flush() == text


@settings(max_examples=120)
@given(st.dictionaries(keys, documents, max_size=4), st.booleans())
def test_tokenized_json_parses(document, ensure_ascii):
    text = json.dumps(document, ensure_ascii=ensure_ascii)
    tokenizer = PHITokenizer("key")
    tokenized = tokenizer.tokenize(text)
    assert json.loads(tokenized).keys() == document.keys()
    assert tokenizer.rehydrate(tokenized) == text


def test_what_a_token_brings_to_light_is_tokenized_too():
    text, table = "j@x.org3/14/1980", Pseudonyms(b"key")
    assert find_phi(table.tokenize(text, find_phi(text)))
    assert not find_phi(table.tokenize_all(text, find_phi(text), find_phi))


def test_a_token_is_the_keyed_hash_of_kind_and_value():
    digest = hmac.new(b"key", b"MRN:998877", "sha256").hexdigest()[:16].upper()
    assert PHITokenizer("key").tokenize("MRN 998877") == f"MRN [MRN_TOKEN_{digest}]"


def test_an_escaped_value_comes_back_as_each_place_writes_it():
    text, table = json.dumps({"patient_name": "José García"}), Pseudonyms(b"key")
    token = TOKEN.search(table.tokenize(text, find_phi(text)))[0]
    assert table.restore(f"Hello {token}") == "Hello José García"
    assert json.loads(table.restore(json.dumps({"to": token}), in_json=True)) == {"to": "José García"}


def test_a_value_is_escaped_for_json():
    text, table = "Lives at 12 Elm St\nDayton, OH 45402", Pseudonyms(b"key")
    arguments = json.dumps({"text": table.tokenize(text, find_phi(text))})
    assert json.loads(table.restore(arguments, in_json=True)) == {"text": text}


def test_a_stream_holds_back_only_what_may_be_a_token():
    stream = Pseudonyms(b"key").stream()
    assert [stream.feed(chunk) for chunk in ["see [1] and [NA", "ME] ", '"x"']] == [
        "see [1] and ",
        "[NAME] ",
        '"x"',
    ]


@given(
    st.integers(1, 40),
    st.sampled_from(["Call {}.", '{{"to": "{}"}}', "[{}, 2]", "{}", "_{}_", "PATIENT_{}", "{0}_{0}"]),
)
def test_a_token_that_lost_its_brackets_is_restored(size, form):
    text, table = '{"mrn": 998877, "patient_name": "Ada Quill"}', Pseudonyms(b"key")
    for token, value in zip(
        TOKEN.findall(table.tokenize(text, find_phi(text))), ("998877", "Ada Quill"), strict=True
    ):
        answer, stream = form.format(token[1:-1]), table.stream()
        streamed = "".join(stream.feed(answer[at : at + size]) for at in range(0, len(answer), size))
        assert streamed + stream.flush() == table.restore(answer) == form.format(value)
        assert not find_phi(f"MRN: {answer}")


def test_another_tables_token_is_left():
    token, table = PHITokenizer("key").tokenize("512-44-9087"), Pseudonyms(b"key")
    assert table.restore(token) == token


def test_the_vault_forgets_the_oldest_values():
    tokenizer = PHITokenizer("key", max_bytes=2000)
    tokens = [tokenizer.tokenize(f"MRN {number}") for number in range(770000, 770050)]
    assert tokenizer.rehydrate(tokens[0]) == tokens[0]
    assert tokenizer.rehydrate(tokens[-1]) == "MRN 770049"


def test_an_empty_key_is_refused():
    with pytest.raises(ValueError, match="secret_key is empty"):
        PHITokenizer("")
