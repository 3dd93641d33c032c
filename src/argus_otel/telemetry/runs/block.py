"""A span that marks part of a run, as a context manager or around any kind of function."""

import inspect
import re
import sys
import threading
import time
import weakref
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from opentelemetry import context, trace
from opentelemetry.trace import StatusCode
from opentelemetry.util.types import AttributeValue

from argus_otel.errors import contained
from argus_otel.runs import names
from argus_otel.runs.dialects import RUN_ROOTS, Role
from argus_otel.runs.identity import run_id
from argus_otel.settings import active_settings
from argus_otel.telemetry import background, semconv
from argus_otel.telemetry.caller import Caller, find_caller, place_of
from argus_otel.telemetry.runs import scope
from argus_otel.telemetry.runs.baggage import with_run
from argus_otel.telemetry.runs.scope import Step
from argus_otel.telemetry.runtime import active_tracer

F = TypeVar("F", bound=Callable[..., Any])

_CONVENTIONS = {
    Role.WORKFLOW: (semconv.INVOKE_WORKFLOW, semconv.WORKFLOW_NAME),
    Role.AGENT: (semconv.INVOKE_AGENT, semconv.AGENT_NAME),
    Role.TOOL: (semconv.EXECUTE_TOOL, semconv.TOOL_NAME),
}


class Entered(NamedTuple):
    """What a `workflow`, `agent` or `tool` block yields."""

    run_id: str | None
    """None without tracing, and for a block whose run began without one of ours."""


class Block:
    def __init__(
        self,
        role: Role,
        name: str | None,
        attributes: dict[str, AttributeValue] | None = None,
        case_hash: str | None = None,
        tenant: str | None = None,
    ) -> None:
        self.role = role
        self.name = name
        self.attributes = attributes or {}
        self.case_hash = case_hash
        self.tenant = tenant
        # By thread or task, since one block may be entered in several at once.
        self._entered: dict[int, list[_Visit]] = {}

    def __enter__(self) -> Entered:
        if self.name is None:
            raise TypeError(f"{self.role.name.lower()}() needs a name, except as a decorator")
        visit = _Visit(self, self.name)
        self._entered.setdefault(_flow(), []).append(visit)
        visit.resume()
        return Entered(visit.step.run_id)

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        flow = _flow()
        if flow not in self._entered:  # a generator that is finished elsewhere
            flow = next(iter(self._entered))
        visit = self._entered[flow].pop()
        if not self._entered[flow]:
            del self._entered[flow]
        visit.suspend()
        visit.end(error)

    async def __aenter__(self) -> Entered:
        return self.__enter__()

    async def __aexit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self.__exit__(_type, error, _traceback)

    def __call__(self, function: F) -> F:
        name = self.name or getattr(function, "__name__", type(function).__name__)
        place = place_of(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            with _Visit(self, name, place) as visit, visit.current():
                return visit.returned(function(*args, **kwargs))

        async def call_async(*args: Any, **kwargs: Any) -> Any:
            with _Visit(self, name, place) as visit, visit.current():
                return visit.returned(await function(*args, **kwargs))

        # A generator's span is current only while it runs, or its consumer's work would fall inside it.
        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            generator = function(*args, **kwargs)
            resume, sent = generator.send, None
            with _Visit(self, name, place) as visit:
                while True:
                    try:
                        with visit.current():
                            item = resume(sent)
                    except StopIteration as stop:
                        return stop.value
                    try:
                        resume, sent = generator.send, (yield item)
                    except BaseException as error:
                        resume, sent = generator.throw, error

        async def generate_async(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
            generator = function(*args, **kwargs)
            resume, sent = generator.asend, None
            with _Visit(self, name, place) as visit:
                while True:
                    try:
                        with visit.current():
                            item = await resume(sent)
                    except StopAsyncIteration:
                        return
                    try:
                        resume, sent = generator.asend, (yield item)
                    except BaseException as error:
                        resume, sent = generator.athrow, error

        wrapper: Callable[..., Any] = call
        if inspect.iscoroutinefunction(function):
            wrapper = call_async
        elif inspect.isasyncgenfunction(function):
            wrapper = generate_async
        elif inspect.isgeneratorfunction(function):
            wrapper = generate
        return cast(F, wraps(function)(wrapper))


class _Visit:
    """One pass through a block."""

    def __init__(self, block: Block, name: str, place: Caller | None = None) -> None:
        self._role = block.role
        self._inside = self._outside = context.get_current()
        self.step = Step(trace.INVALID_SPAN, None, scope.Scope(), None)
        self._is_root = False
        with contained("runs"):
            self._start(block, name, place or find_caller())

    def _start(self, block: Block, name: str, place: Caller) -> None:
        outer = scope.current_scope()
        inner = scope.entered(outer, block.role, name)
        if block.case_hash or block.tenant:
            subject = block.case_hash or inner.case_hash, block.tenant or inner.tenant
            if subject != (inner.case_hash, inner.tenant):
                inner = inner._replace(case_hash=subject[0], tenant=subject[1], values=scope.RunValues())
        operation, name_key = _CONVENTIONS[block.role]
        attributes = {semconv.OPERATION: operation, name_key: name, **block.attributes}
        parent = trace.set_span_in_context(scope.current_span())
        span = active_tracer().start_span(f"{operation} {name}", parent, attributes=attributes)
        ids = span.get_span_context()
        current = trace.set_span_in_context(span)
        id = outer.caller or scope.callers_run(ids.trace_id)
        self._is_root = id is None and block.role in RUN_ROOTS and not outer.declared and ids.is_valid
        if self._is_root:
            id = run_id(ids.trace_id, ids.span_id)
        outer_step = scope.current_step()
        if id:
            span.set_attribute(names.RUN_ID, id)
            if self._is_root or outer_step is None:
                current = with_run(id, current)
        if node := scope.node_of(span):
            node.scope = inner
        self.step = Step(span, id, inner, outer_step, place)
        self._inside = context.set_value(scope.STEP, self.step, current)

    def __enter__(self) -> "_Visit":
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self.end(error)

    def resume(self) -> None:
        # The garbage collector may have interrupted a change of context, and a second one crashes CPython.
        if not background.in_finalizer():
            self._outside = context.get_current()
            context.attach(self._inside)

    def suspend(self) -> None:
        """No token is used, since a generator may go on in another thread or task, where it would be void."""
        step = None if background.in_finalizer() else scope.current_step()
        while step is not None and step is not self.step:
            step = step.outer
        if step is not None:
            self._inside = context.get_current()  # a generator may hold spans of its own across a yield
            context.attach(self._outside)

    @contextmanager
    def current(self) -> Iterator[None]:
        self.resume()
        try:
            yield
        finally:
            self.suspend()

    def returned(self, result: Any) -> Any:
        if self._role is Role.TOOL and isinstance(result, str):
            with contained("runs"):
                if re.match(active_settings().config.runs.tool_error_pattern, result):
                    self._fail("tool_error")
        return result

    def end(self, error: BaseException | None) -> None:
        with contained("runs"):
            quiet = isinstance(error, GeneratorExit) or (isinstance(error, SystemExit) and not error.code)
            if error is not None and not quiet:
                self._fail(type(error).__qualname__)
            span, step = self.step.span, weakref.ref(self.step)
            del self.step, self._inside
            if background.in_finalizer():
                background.later(span.end, time.time_ns())
                return
            if self._is_root and (node := scope.node_of(span)):
                # A task that has yet to start holds the step in its context.
                node.lingers = step() is not None
                scope.latest.set(node)
            span.end()

    def _fail(self, error_type: str) -> None:
        """The error's text may quote a patient's data, so only its type is kept."""
        self.step.span.set_attribute(semconv.ERROR_TYPE, error_type)
        self.step.span.set_status(StatusCode.ERROR)


def _flow() -> int:
    """The identity of the running task, else of the thread."""
    asyncio = sys.modules.get("asyncio")
    if asyncio and asyncio._get_running_loop() and (task := asyncio.current_task()):
        return id(task)
    return threading.get_ident()
