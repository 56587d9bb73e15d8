"""Brokers on loopback: librdkafka's mock cluster, which can be told to fail, and noida-db."""

import ctypes
import os
import socket
import subprocess
import time
import uuid
from importlib.metadata import files
from pathlib import Path

from umore.stream.kafka.settings import KafkaSettings

PRODUCE, OFFSET_COMMIT, JOIN_GROUP, SYNC_GROUP = 0, 8, 11, 14


def wait_for(condition, seconds=90, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Broker:
    """A cluster that is already running. Each instance has topics of its own."""

    api_version = None

    def __init__(self, address):
        self.address = address
        self.prefix = f"umore-test-{uuid.uuid4().hex[:8]}"

    @property
    def env(self):
        """The variables that point a command at this broker."""
        pinned = {"UMORE_KAFKA_API_VERSION": self.api_version} if self.api_version else {}
        return {"UMORE_KAFKA": self.address, "UMORE_PREFIX": self.prefix} | pinned

    @property
    def settings(self):
        return KafkaSettings(self.address, self.prefix, kafka_api_version=self.api_version)

    def close(self):
        pass


class MockBroker(Broker):
    """Topics appear on first use with 4 partitions, and keep only the last 5 MB of each."""

    api_version = "2.1"

    def __init__(self):
        library = next(f for f in files("confluent-kafka") if f.name.startswith("librdkafka"))
        self._library = ctypes.CDLL(str(library.locate()))
        config = self._pointer("conf_new")
        self._library.rd_kafka_conf_set(config, b"log_level", b"0", None, 0)
        self._client = self._pointer("new", 0, config, None, 0)
        self._cluster = self._pointer("mock_cluster_new", self._client, 1)
        address = self._pointer("mock_cluster_bootstraps", self._cluster)
        super().__init__(ctypes.string_at(address).decode())
        self._mock("group_initial_rebalance_delay_ms", 0)

    def _pointer(self, name, *arguments):
        function = getattr(self._library, f"rd_kafka_{name}")
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    def _mock(self, name, *arguments):
        getattr(self._library, f"rd_kafka_mock_{name}")(self._cluster, *arguments)

    def create_topic(self, topic, partitions):
        self._mock("topic_create", topic.encode(), partitions, 1)

    def advertise(self, host, port):
        self._mock("broker_set_host_port", 1, host.encode(), port)

    def refuse(self, request, error, times=1):
        """Answers the next requests of that API key with that error code."""
        errors = (ctypes.c_int * times)(*[error] * times)
        self._mock("push_request_errors_array", request, ctypes.c_size_t(times), errors)

    def stop(self):
        self._mock("broker_set_down", 1)

    def start(self):
        self._mock("broker_set_up", 1)

    def close(self):
        self._mock("cluster_destroy")
        self._library.rd_kafka_destroy(self._client)


class DiskBroker(Broker):
    """Has CreateTopics and survives a restart, but never evicts a killed consumer."""

    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        super().__init__(f"127.0.0.1:{self._port}")
        self.start()

    def start(self):
        # The binary itself: the package's launcher would die on a signal and leave it running.
        binary = next(f for f in files("noida-db") if f.parts == ("noida_db", "noida-db")).locate()
        Path(binary).chmod(0o755)
        command = [binary, "start", "--only", "kafka"]
        command += ["--host", "127.0.0.1", "--kafka-port", self._port, "--data-dir", self._folder]
        self._process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        wait_for(self._listening, what="noida-db to listen")

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    def stop(self):
        self._process.terminate()
        self._process.wait(30)
        assert not self._listening()

    close = stop


def any_broker():
    """The cluster that UMORE_TEST_KAFKA names, or else a mock."""
    address = os.environ.get("UMORE_TEST_KAFKA")
    return Broker(address) if address else MockBroker()
