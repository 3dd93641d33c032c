"""The tier that evaluates runs across services: a Kafka broker, and workers that each have a Collector."""

import json
import re
from urllib.request import Request, urlopen

from tests.stack.programs import ARIA_CONFIG, INSTALLED, SCRIPTS, free_address, wait_for, wait_until_listening

_PARTITIONS = 12
_JAVA = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", f"{INSTALLED}/kafka/*"]


def start_broker(programs):
    """Returns its address."""
    address, controller = free_address(), free_address()
    settings = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "listeners": f"PLAINTEXT://{address},CONTROLLER://{controller}",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@{controller}",
        "log.dirs": programs.folder / "kafka",
        "num.partitions": _PARTITIONS,
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
    }
    config = programs.write(
        "kafka.properties", "".join(f"{key}={value}\n" for key, value in settings.items())
    )
    storage = [
        "kafka.tools.StorageTool",
        "format",
        "--cluster-id",
        "YXJndXMtb3RlbC10ZXN0cw",
        "--config",
        config,
    ]
    assert programs.start("kafka", *_JAVA, *storage).wait() == 0
    programs.start("kafka", *_JAVA, "kafka.Kafka", config)
    wait_until_listening(address)
    return address


def create_topic(stack):
    """The broker makes it for the first span. Workers that start before that find it only after a while."""
    span = {"traceId": "1" * 32, "spanId": "1" * 16, "name": "first"}
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).encode()
    urlopen(Request(f"http://{stack.http}/v1/traces", body, {"content-type": "application/json"})).close()
    wait_for("the topic", lambda: len(list(stack.folder.glob("kafka/argus-spans-*"))) == _PARTITIONS)


class Worker:
    def __init__(self, stack, broker, name):
        address = free_address()
        self.server = stack.start(
            name,
            SCRIPTS / "argus-otel",
            "serve",
            "--grpc-port=0",
            f"--http-port={address.split(':')[1]}",
            OTEL_RESOURCE_ATTRIBUTES=f"service.instance.id={name}",
            OTEL_EXPORTER_OTLP_ENDPOINT=f"http://{stack.grpc}",
            OTEL_METRIC_EXPORT_INTERVAL="1000",
            OTEL_ARGUS_CONFIG=ARIA_CONFIG,
        )
        wait_until_listening(address)
        self.log = stack.folder / f"{name}-collector.log"
        self.collector = stack.start_collector(
            self.log.stem,
            ["deploy/collector-worker.yaml"],
            {},
            ARGUS_KAFKA_BROKER=broker,
            ARGUS_WORKER_ENDPOINT=f"http://{address}",
        )

    def has_partitions(self):
        return re.search(r"assigning partitions.*argus-spans\[", self.log.read_text())

    def kill(self):
        self.server.kill()
        self.collector.kill()

    def stop(self):
        """The Collector first, so that its partitions move on while the worker flushes."""
        for process in (self.collector, self.server):
            process.terminate()
            assert process.wait() == 0
