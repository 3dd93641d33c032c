"""Accuracy: agreement with what the user knows to be right, else the checks that need no such knowledge."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from inspect import iscoroutine
from typing import Any, NamedTuple

from argus_otel.garvis import icd10
from argus_otel.garvis.expected import compare
from argus_otel.garvis.output import NOT_JSON, Output, parse_json
from argus_otel.garvis.schemas import schema_fault
from argus_otel.phi.checksums import is_npi
from argus_otel.wire.exchange import Request

Validator = Callable[[Any], object]
"""Gives True or False, a score from 0 to 1, or None when it does not apply. Raising fails the check."""

_NPI = re.compile(r"npi(?:[^a-z\d]|number|num|no|is|id){0,12}(\d{7,12})(?!\w)")
_CODE = re.compile(r"[A-Z\d]{3,}+(?:\.[A-Z\d]+)?")
_CALLED_WRONG = re.compile(r"invalid|n(?:ot|'t) (?:a )?(?:valid|exist)|no such|non-?existent", re.IGNORECASE)
_validating = ContextVar("argus_validating", default=False)


class Accuracy(NamedTuple):
    score: float | None = None
    basis: str | None = None
    failures: tuple[str, ...] = ()


def by_user(output: Output, expected: Any, validators: Sequence[Validator]) -> Accuracy | None:
    results = [] if expected is None else [compare(output, expected)]
    # A tool call is a step on the way to the output, and a validator's own model call is no output at all.
    if validators and not output.tool_calls and not _validating.get():
        results += [result for validator in validators if (result := _validate(validator, output.value))]
    if not results:
        return None
    return Accuracy(
        sum(share for share, _ in results) / len(results),
        "validators" if expected is None else "expected",
        tuple(failure for _, failures in results for failure in failures),
    )


def built_in(output: Output, request: Request, check_codes: bool) -> Accuracy:
    faults = (
        list(_schema_faults(output, request))
        if output.tool_calls or request.output_schema is not None
        else []
    )
    if check_codes:
        faults += _code_faults(
            "\n".join([output.text, *[call.arguments for call in output.tool_calls]]), request
        )
    if not faults:
        return Accuracy()
    return Accuracy(faults.count("") / len(faults), "built_in", tuple(filter(None, faults)))


def _validate(validator: Validator, value: Any) -> tuple[float, list[str]] | None:
    name = getattr(validator, "__name__", type(validator).__name__)
    previous = _validating.set(True)
    try:
        result = validator(value)
    except Exception as error:
        return 0.0, [f"the check {name} failed: {type(error).__name__}: {error}"]
    finally:
        _validating.reset(previous)
    if result is None:
        return None
    if iscoroutine(result):
        result.close()
        raise TypeError(f"the validator {name} is async; it must be a plain function")
    share = float(result) if isinstance(result, float) else float(bool(result))
    if not 0 <= share <= 1:
        raise ValueError(f"the validator {name} must give a score from 0 to 1, not {share}")
    return share, [f"the check {name} failed"] if share < 1 else []


def _schema_faults(output: Output, request: Request) -> Iterator[str]:
    """One text for each check: what is wrong, or "" when it passed."""
    if not output.tool_calls:
        yield from _against(request.output_schema, parse_json(output.text), "the answer")
    for call, arguments in zip(output.tool_calls, output.arguments, strict=True):
        if request.tools and call.name not in request.tools:
            yield f"the tool {call.name} was not offered"
        elif (schema := request.tools.get(call.name)) is not None:
            yield from _against(schema, arguments, f"the input of {call.name}")


def _against(schema: Any, value: Any, what: str) -> Iterator[str]:
    if value is NOT_JSON:
        yield f"{what} is not valid JSON"
    elif (fault := schema_fault(schema, value)) is not None:
        yield fault and f"{what} does not fit its schema: {fault}"


def _code_faults(text: str, request: Request) -> list[str]:
    faults = {
        code: "" if icd10.describe(code) else f"the ICD-10-CM code {code} does not exist"
        for code in icd10.find_codes(text)
    }
    for npi in _NPI.findall(text.lower()):
        faults[npi] = "" if is_npi(npi) else f"the NPI {npi} has a wrong length or check digit"
    if any(faults.values()) and _CALLED_WRONG.search(text):
        # Saying that a code in the sources is wrong is good work.
        given = {
            word for turn in request.messages if turn.role != "assistant" for word in _CODE.findall(turn.text)
        }
        return [fault for code, fault in faults.items() if not (fault and code in given)]
    return list(faults.values())
