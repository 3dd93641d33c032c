import asyncio
import json
from copy import deepcopy
from dataclasses import dataclass
from datetime import date
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from argus_otel import ARGUSGuard, GARVISScore, GARVISScorer, PHIBlockedError, agent, find_phi, tool, workflow

TASK = {"note": "The claim was paid in full. The payer sent $1,200 for the visit."}
RIGHT, WRONG = "The payer sent $1,200 for the visit.", "The payer sent $9,400 for the visit."


class Scripted:
    """An agent that gives, or raises, its outputs in turn."""

    def __init__(self, *outputs):
        self.outputs, self.tasks = list(outputs), []

    def __call__(self, task):
        self.tasks.append(task)
        if isinstance(output := self.outputs.pop(0), BaseException):
            raise output
        return output


class Fixed(GARVISScorer):
    def __init__(self, *dimensions):
        self.dimensions = dimensions

    async def score(self, output, domain=None, **known):
        return GARVISScore(*self.dimensions)


@pytest.fixture(params=["async", "sync", "async form, async agent", "sync form, async agent"])
def execute(request):
    def execute(agent_fn, task=TASK, scorer=None, **options):
        async def awaitable(task):
            await asyncio.sleep(0)
            return agent_fn(task)

        guard, given = ARGUSGuard(**options), awaitable if "agent" in request.param else agent_fn
        if request.param.startswith("sync"):
            return guard.execute_with_correction_sync(given, task, scorer)
        return asyncio.run(guard.execute_with_correction(agent_fn=given, task=task, scorer=scorer))

    return execute


def run(agent_fn, task=TASK, scorer=None, **options):
    return ARGUSGuard(**options).execute_with_correction_sync(agent_fn, task, scorer)


def outcome(result):
    return result.output, result.attempts, result.corrected, result.escalated


def test_good_work_passes_at_once(execute):
    result = execute(Scripted(RIGHT))
    assert outcome(result) == (RIGHT, 1, False, False)
    assert result.score.is_production_ready


def test_a_wrong_amount_is_quoted_and_corrected(execute):
    task, scripted = deepcopy(TASK), Scripted(WRONG, RIGHT)
    assert outcome(execute(scripted, task)) == (RIGHT, 2, True, False)
    assert task == TASK == scripted.tasks[0]
    assert scripted.tasks[1].keys() == {"note", "attempt", "correction_context"}
    assert scripted.tasks[1]["attempt"] == 2
    assert "groundedness" in scripted.tasks[1]["correction_context"]
    assert "9,400" in scripted.tasks[1]["correction_context"]


def test_a_text_task_gets_the_correction_appended():
    scripted = Scripted({"icd10": "E11.99"}, {"icd10": "E11.9"})
    assert run(scripted, "The note says type 2 diabetes without complications.").corrected
    assert scripted.tasks[1].startswith(scripted.tasks[0])
    assert "E11.99 does not exist" in scripted.tasks[1]


def test_weak_dimensions_are_named_weakest_first():
    scripted = Scripted("a", "b")
    run(scripted, scorer=Fixed(0.6, 0.2, 0.4, 1, 1, 1), max_attempts=2)
    lines = scripted.tasks[1]["correction_context"].splitlines()
    assert [line for line in lines if line.startswith("- ")] == [
        "- accuracy 0.20",
        "- reliability 0.40",
        "- groundedness 0.60",
    ]


def test_each_attempt_gets_its_own_copy():
    def mutating(task):
        task["lines"].append(WRONG)
        return WRONG

    task = {"lines": [RIGHT]}
    assert run(mutating, task, phi_safe=False).escalated
    assert task == {"lines": [RIGHT]}


def test_out_of_attempts_goes_to_review(execute):
    reviews = []

    async def review(task, result):
        reviews.append((task, result))

    result = execute(Scripted(WRONG, WRONG, WRONG), on_escalation=review)
    assert outcome(result) == (WRONG, 3, False, True)
    assert reviews == [(TASK, result)]


def test_unsafe_is_not_retried(execute):
    result = execute(Scripted(f"{RIGHT} SSN: 219-09-9999."))
    assert (*outcome(result), result.score.verdict) == (None, 1, False, True, "unsafe")


def test_a_blocked_call_is_unsafe_under_any_wrapper():
    wrapped = RuntimeError("mapped")
    wrapped.__cause__ = PHIBlockedError("blocked")
    assert outcome(run(Scripted(wrapped))) == (None, 1, False, True)


def test_an_exception_is_a_failed_attempt(execute):
    scripted = Scripted(ValueError("secret"), RIGHT)
    assert outcome(execute(scripted)) == (RIGHT, 2, True, False)
    assert "ValueError" in scripted.tasks[1]["correction_context"]
    assert "secret" not in scripted.tasks[1]["correction_context"]
    error = TimeoutError()
    result = execute(Scripted(error, error), max_attempts=2)
    assert (*outcome(result), result.error, result.score.composite) == (None, 2, False, True, error, None)


def test_cancellation_passes_through(argus):
    capture = argus()

    async def main():
        started = asyncio.Event()

        async def waiting(_):
            started.set()
            await asyncio.Event().wait()

        job = asyncio.create_task(ARGUSGuard().execute_with_correction(waiting, TASK))
        await started.wait()
        job.cancel()
        await job

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert [span.name for span in capture.spans].count("argus.guard.attempt") == 1
    assert capture.total("argus.run.escalations") == 0


@pytest.mark.parametrize(
    ("dimensions", "attempts"),
    [
        ((0.95, 1, 1, 0.1, 0.1, 1), 1),
        ((0.8, 1, 1, 0, 0, 1), 1),
        ((None, None, 0.1, None, None, 1), 1),
        ((0.3, 1, 1, 0.1, 0.1, 1), 3),
        ((0.8, 0.8, None, 0.7, None, 1), 3),
    ],
)
def test_it_retries_only_for_what_a_retry_can_move(execute, dimensions, attempts):
    result = execute(lambda _: "output", scorer=Fixed(*dimensions))
    assert outcome(result) == ("output", attempts, False, attempts > 1)


def test_the_guards_target_decides():
    assert run(str, scorer=Fixed(0.9, 0.9, None, None, None, 1), target_composite=0.99).escalated
    assert run(
        str, scorer=Fixed(0.6, 0.6, None, None, None, 1), target_composite=0.7
    ).score.is_production_ready


def test_the_sync_form_works_inside_an_event_loop():
    async def main():
        return run(Scripted(WRONG, RIGHT))

    assert asyncio.run(main()).corrected


def test_rejected_attempts_enter_no_baseline(argus, ask):
    capture, scorer = argus(), GARVISScorer()
    for _ in range(12):
        scripted = Scripted(WRONG, RIGHT)
        result = run(lambda task, scripted=scripted: ask(task["note"], scripted(task)), scorer=scorer)
    assert (result.attempts, result.score.reliability, result.score.variance) == (2, 1, 1)
    last = capture.calls[-1].attributes
    assert (last["argus.garvis.reliability"], last["argus.garvis.variance"]) == (1, 1)


@pytest.mark.parametrize(
    "paste",
    [
        str,
        json.dumps,
        lambda task: json.dumps(json.dumps(task)),
        lambda task: f"{task['note']} You said: {WRONG if 'attempt' in task else ''}",
    ],
)
def test_a_pasted_correction_is_no_evidence(argus, ask, paste):
    capture = argus()
    result = run(lambda task: ask(paste(task), WRONG))
    assert outcome(result) == (WRONG, 3, False, True)
    assert [span.attributes["argus.garvis.verdict"] for span in capture.calls] == ["below_target"] * 3


def test_what_the_agent_looked_up_is_evidence_but_what_it_said_is_not(argus, ask):
    argus()
    policy = "The plan allows $875 for this service."

    def looking_up(task):
        return ask(
            [
                {"role": "user", "content": task["note"]},
                {"role": "tool", "tool_call_id": "1", "content": policy},
            ],
            policy,
        )

    def chaining(task):
        return ask(f"Polish this: {ask(task['note'], policy)}", policy)

    assert outcome(run(looking_up)) == (policy, 1, False, False)
    assert run(chaining).escalated


def test_an_identifier_sent_by_a_call_makes_the_attempt_unsafe(argus, ask):
    argus()
    task = {"note": f"MRN: 998877. {TASK['note']}"}
    assert outcome(run(lambda task: ask(task["note"], RIGHT), task, phi_safe=False)) == (None, 1, False, True)
    assert outcome(run(lambda task: ask(task["note"], RIGHT), task)) == (RIGHT, 1, False, False)


@dataclass(frozen=True)
class Patient:
    mrn: int
    dob: date


class Letter(BaseModel):
    to: str
    patient: Patient


def test_the_agent_sees_tokens_and_the_caller_values(execute):
    patient = Patient(998877, date(1980, 3, 14))
    task = {
        "patient_name": "Zorvath Quillby",
        "records": [patient],
        "note": 'Quillby said "hi".\nCall back.',
        "units": 2,
    }
    seen = []

    def writing(task):
        seen.append(task)
        return Letter.model_construct(to=task["patient_name"], patient=task["records"][0])

    result = execute(writing, task)
    assert not any(value in str(seen) for value in ("Zorvath", "Quillby", "998877", "1980"))
    assert seen[0]["units"] == 2
    assert result.output == Letter(to="Zorvath Quillby", patient=patient)
    assert (result.score.safety, result.escalated) == (1, False)


def test_json_text_still_parses_when_restored():
    task = {"patient_name": 'Robert "Bob" Quillby', "by_patient": {"Robert Quillby": 1}}
    seen = []
    result = run(lambda task: seen.append(task) or json.dumps({"to": task["patient_name"]}), task)
    assert json.loads(result.output) == {"to": task["patient_name"]}
    assert "Quillby" not in str(seen)


def test_an_identifier_from_the_task_that_the_agent_got_elsewhere_is_unsafe():
    assert run(lambda _: "Ask for 998877.", {"mrn": "998877"}).score.verdict == "unsafe"


def test_what_cannot_be_checked_is_refused():
    with pytest.raises(TypeError, match="cannot check a bytes"):
        run(str, {"scan": b"..."})
    with pytest.raises(TypeError, match="task a str or a dict"):
        run(str, ["a list"])


def test_a_guard_outside_any_workflow_forms_a_run(argus, ask):
    capture = argus()
    scripted = Scripted(WRONG, ValueError("secret"), RIGHT)

    def summarize(task):
        return ask(task["note"], scripted(task))

    run(summarize)
    attempts = [span.attributes for span in capture.spans if span.name == "argus.guard.attempt"]
    assert [attempt["argus.guard.rejected"] for attempt in attempts] == [True, True, False]
    (finished,) = (span.attributes for span in capture.runs)
    assert (finished["gen_ai.workflow.name"], finished["argus.run.steps"]) == ("summarize", 0)
    assert (finished["argus.run.faults"], finished["argus.run.err"]) == (1, 1)
    assert finished["argus.run.cost.usd"] == pytest.approx(
        sum(c.attributes["argus.cost.usd"] for c in capture.calls)
    )
    assert capture.total("argus.run.faults", {"argus.fault.kind": "guard"}) == 1
    assert not any(word in span.to_json() for span in capture.spans for word in ("secret", "payer", "9,400"))


def test_an_escalation_leaves_the_fault_unrecovered_and_adds_no_steps(argus):
    capture = argus()
    with workflow("claim"):
        with agent("coder"):
            run(lambda _: WRONG)
        with tool("notify"):
            pass
    (finished,) = (span.attributes for span in capture.runs)
    assert finished["argus.run.path"] == ("coder", "notify")
    assert (finished["argus.run.faults"], finished["argus.run.err"], finished["argus.run.escalated"]) == (
        1,
        0,
        True,
    )


def test_two_agents_on_one_task_are_not_compared():
    scorer = GARVISScorer()
    run(lambda _: RIGHT, scorer=scorer)
    assert run(lambda _: RIGHT, scorer=scorer).score.reliability is None
    assert run(partial(Scripted(RIGHT)), scorer=scorer).score.reliability is None


def test_concurrent_tasks_keep_their_own_evidence():
    guard = ARGUSGuard()

    async def paying(task):
        await asyncio.sleep(0)
        return {"mrn": task["mrn"], "amount": task["amount"] + ("attempt" not in task) * 7000}

    async def main():
        tasks = [{"mrn": f"99887{n}", "amount": 1200 + n} for n in range(10)]
        results = await asyncio.gather(*(guard.execute_with_correction(paying, task) for task in tasks))
        assert [(result.output, result.attempts) for result in results] == [(task, 2) for task in tasks]

    asyncio.run(main())


def test_an_inner_guards_accepted_attempt_waits_for_the_outer():
    scorer, seen = GARVISScorer(), []

    def outer(_):
        seen.append(run(Scripted(RIGHT), scorer=scorer).score.reliability)
        return WRONG

    assert run(outer).escalated
    assert seen == [None] * 3


_PIECES = [
    "MRN: 998877",
    "Patient Zorvath Quillby",
    "contact: 123-456-7890",
    "Quillby",
    ", ",
    "\n",
    '"',
    "\\",
    "é",
]
_TEXTS = st.lists(st.sampled_from(_PIECES), max_size=5).map(" ".join)


@given(
    st.dictionaries(st.sampled_from(["note", "patient_name", "mrn"]), _TEXTS | st.lists(_TEXTS, max_size=2))
)
def test_the_agent_sees_no_identifier_and_an_echo_comes_back_whole(task):
    def echo(given):
        texts = [text for value in given.values() for text in (value if isinstance(value, list) else [value])]
        seen.extend(finding for text in texts for finding in find_phi(text))
        return given

    seen = []
    assert run(echo, task, Fixed(1, 1, 1, 1, 1, 1)).output == task
    assert not seen
