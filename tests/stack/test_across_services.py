"""ARIA in three processes, through the Collector and Kafka to two workers."""

import pytest

from tests.stack.figures import assert_prometheus_agrees, report_of_aria
from tests.stack.programs import ARIA_CONFIG, Programs, Stack, wait_for
from tests.stack.test_files import ALERTS
from tests.stack.workers import Worker, create_topic, start_broker

pytestmark = pytest.mark.stack

LOCAL_RUN = "from argus_otel import workflow\nwith workflow('local'): pass"


def test_two_workers_give_the_figures_of_one_process(tmp_path):
    with Programs(tmp_path) as programs:
        broker = start_broker(programs)
        with Stack(tmp_path, kafka=broker) as stack:
            create_topic(stack)
            workers = [Worker(stack, broker, name) for name in ("first", "second")]
            in_one_process = report_of_aria(tmp_path)
            wait_for("both workers to join", lambda: all(worker.has_partitions() for worker in workers))

            # A service on the default setting counts its own runs, though its spans reach the workers too.
            stack.run_app("local", "-c", LOCAL_RUN)
            split = ["-m", "examples.aria", "--split"]
            stack.run_app("aria", *split, OTEL_ARGUS_RUNS="collector", OTEL_ARGUS_CONFIG=ARIA_CONFIG)

            assert_prometheus_agrees(stack, in_one_process)
            assert stack.value("count(count by (instance) (argus_calls_total))") == 3
            assert stack.value('sum(argus_runs_total{job="local"})') == 1
            counting = {labels["instance"] for labels, _ in stack.query('argus_runs_total{job="aria"}')}
            assert counting == {"first", "second"}

            workers[0].stop()
            workers[1].kill()
            wait_for("a clean stop", lambda: stack.value('argus_serve_running{instance="first"}') == 0)
            stack.gateway.terminate()  # so that it forgets both workers now, and not in 15 minutes
            stack.gateway.wait()
            (alert,) = [rule for rule in ALERTS if rule["alert"] == "ArgusWorkerLost"]
            lost = wait_for("the alert's condition", lambda: stack.query(alert["expr"]))
            assert [labels["instance"] for labels, _ in lost] == ["second"]
