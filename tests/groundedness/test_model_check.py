import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import openai
import pytest

from argus_otel.config import read_config
from argus_otel.errors import SettingsError
from argus_otel.garvis.config import ModelCheckConfig
from argus_otel.garvis.judge import load_judge
from argus_otel.telemetry.model_check import CHECKS, EVALUATION, OUTCOME, ModelCheck
from tests.support.provider import chat_reply

SOURCE = "The claim was denied for a missing modifier."
PLACE = (None, None, "gpt-4o")


@pytest.fixture
def use_judge(monkeypatch):
    def use(judge):
        monkeypatch.setitem(sys.modules, "own_judges", SimpleNamespace(make=lambda: judge))

    return use


@pytest.fixture
def checker(argus, use_judge):
    def start(function, **options):
        use_judge(function)
        capture = argus()
        config = ModelCheckConfig(
            **{"enabled": True, "sample_rate": 1, "judge": "own_judges:make", **options}
        )
        meter, logger = capture.meter_provider.get_meter("check"), capture.logger_provider.get_logger("check")
        return ModelCheck(config, meter, logger), capture

    return start


def test_a_call_is_judged_off_the_request_path_and_reported_on_its_span(argus, provider, use_judge):
    returned, seen = threading.Event(), []

    def judge(answer, sources):
        seen.append((answer, list(sources), threading.current_thread()))
        return 0.25 if returned.wait(10) else None

    use_judge(judge)
    capture = argus(toml='[scoring.model_check]\nenabled = true\nsample_rate = 1\njudge = "own_judges:make"')
    provider.reply(chat_reply("The claim was denied."))
    with openai.OpenAI(base_url=provider.url, api_key="key") as client:
        client.chat.completions.create(model="gpt-4o", messages=[{"role": "user", "content": SOURCE}])
    returned.set()
    for thread in threading.enumerate():
        if thread.name == "argus-otel-judge":
            thread.join(10)

    assert seen[0][:2] == ("The claim was denied.", [SOURCE])
    (event,) = [log for log in capture.logs if log.attributes.get("gen_ai.evaluation.name") == EVALUATION]
    assert event.event_name == "gen_ai.evaluation.result"
    assert event.span_id == capture.calls[0].context.span_id
    assert event.attributes["gen_ai.evaluation.score.value"] == 0.25
    assert event.attributes["gen_ai.evaluation.score.label"] == "fail"
    assert "denied" not in str(dict(event.attributes))
    assert capture.total(EVALUATION) == 0.25


def test_a_full_queue_drops_calls_and_counts_them(checker):
    release = threading.Event()
    check, capture = checker(lambda *_: float(release.wait(10)), queue_size=3)
    for _ in range(10):
        check.submit("An answer.", [SOURCE], PLACE, None)
    release.set()
    assert check.drain()
    assert [capture.total(CHECKS, {OUTCOME: outcome}) for outcome in ("scored", "dropped")] == [3, 7]


@pytest.mark.parametrize(
    ("options", "least", "most"),
    [({"sample_rate": 0.25}, 50, 150), ({"sample_rate": 0}, 0, 0), ({"enabled": False}, 0, 0)],
)
def test_only_a_sample_is_judged(checker, options, least, most):
    check, capture = checker(lambda *_: 1.0, queue_size=400, **options)
    for _ in range(400):
        check.submit("An answer.", [SOURCE], PLACE, None)
    assert check.drain()
    assert least <= capture.total(CHECKS) <= most


def test_a_failing_judge_stops_nothing(checker):
    results = {
        "a": lambda: 1 / 0,
        "b": lambda: 7,
        "c": lambda: float("nan"),
        "d": lambda: None,
        "e": lambda: 0.9,
    }
    check, capture = checker(lambda answer, _: results[answer]())
    for answer in results:
        check.submit(answer, [SOURCE], PLACE, None)
    assert check.drain()
    assert [capture.total(CHECKS, {OUTCOME: name}) for name in ("failed", "no_evidence", "scored")] == [
        3,
        1,
        1,
    ]


def test_a_judge_that_cannot_load_is_named_in_the_log(checker, caplog):
    check, capture = checker(None, judge="no_such_module:make")
    check.submit("An answer.", [SOURCE], PLACE, None)
    assert check.drain()
    assert capture.total(CHECKS, {OUTCOME: "failed"}) == 1
    assert "no_such_module" in caplog.text


def test_the_calls_that_a_judge_makes_are_not_judged(checker):
    check, capture = checker(lambda *_: check.submit("A verdict.", [SOURCE], PLACE, None) or 1.0)
    check.submit("An answer.", [SOURCE], PLACE, None)
    assert check.drain()
    assert capture.total(CHECKS) == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_judges_its_own_calls_only(checker):
    release, seen = threading.Event(), []
    check, _ = checker(lambda answer, _: seen.append(answer) or float(answer == "child" or release.wait(10)))
    for answer in ("in hand", "queued"):
        check.submit(answer, [SOURCE], PLACE, None)
    if not (child := os.fork()):
        check.submit("child", [SOURCE], PLACE, None)
        os._exit(0 if check.drain() and "child" in seen and "queued" not in seen else 1)
    release.set()
    assert os.waitpid(child, 0)[1] == 0
    assert check.drain()


def test_a_misspelt_judge_is_a_config_error(tmp_path):
    (tmp_path / "argus.toml").write_text('[scoring.model_check]\njudge = "my.judges.make"')
    with pytest.raises(SettingsError, match=r"package\.module:factory"):
        read_config(tmp_path / "argus.toml")


@pytest.mark.model
def test_the_nli_judge_sees_what_words_cannot_and_excuses_no_wrong_amount():
    judge = load_judge(ModelCheckConfig())
    sources = ["The patient recovered quickly after surgery and walked home. She paid $40."]
    assert judge("After surgery the patient recovered quickly.", sources) > 0.5
    assert judge("The patient died after surgery.", sources) < 0.5
    assert judge("She paid $45.", sources) < 0.5
    assert judge("Hello! How can I help?", sources) is None


@pytest.mark.model
def test_an_app_exits_cleanly_while_the_nli_judge_is_busy():
    app = f"""
from opentelemetry import metrics
from opentelemetry.sdk._logs import LoggerProvider
from argus_otel.garvis.config import ModelCheckConfig
from argus_otel.telemetry.model_check import ModelCheck
config = ModelCheckConfig(enabled=True, sample_rate=1)
check = ModelCheck(config, metrics.get_meter("check"), LoggerProvider().get_logger("check"))
check.submit("The claim was denied.", [{SOURCE!r}], {PLACE!r}, None)
assert check.drain(300)
for _ in range(100):
    check.submit("The claim was denied. " * 20, [{SOURCE!r}], {PLACE!r}, None)
"""
    subprocess.run([sys.executable, "-c", app], check=True, timeout=400)
