import json
import signal
from contextlib import closing

import pytest
from kafka.admin import ConfigResource
from msgspec.structs import replace
from support.broker import free_port, wait_for
from support.broker_gateway import PASSWORD, Gateway
from support.broker_processes import Processes
from support.broker_verifier import Verifier, feed, posts

from umore.model.errors import UmoreError
from umore.stream.kafka import clients
from umore.stream.kafka.settings import KafkaSettings
from umore.stream.kafka.topics import ensure_topics
from umore.stream.settings import Secret


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
def test_tls_and_sasl_reach_every_client(mock_broker, tmp_path, umore, mechanism):
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, posts(5))) + "\n{bad\n")
    with (
        closing(Gateway(mock_broker, mechanism, tmp_path)) as gateway,
        closing(Processes(gateway, tmp_path)) as processes,
    ):
        worker = processes.umore("worker", "--log-level", "debug")
        collector = processes.umore("collect", "posts.jsonl", "--log-level", "debug")
        assert collector.wait() == 0, collector.output
        wait_for(lambda: 'outcome="labelled"} 5.0' in worker.get("/metrics")[1])
        assert "posts.jsonl:6" in umore("dead-letters", "list", env=gateway.env).stdout
        assert worker.terminate() == 0
        assert PASSWORD not in worker.output + collector.output


@pytest.mark.parametrize(
    ("password", "trusted", "cause"),
    [("wrong", True, "user name, password"), (PASSWORD, False, "certificate verify failed")],
)
def test_a_failed_sign_in_names_its_cause(
    mock_broker, tmp_path, monkeypatch, password, trusted, cause
):
    monkeypatch.setattr(clients, "CONNECT_SECONDS", 3)
    with closing(Gateway(mock_broker, "PLAIN", tmp_path)) as gateway:
        settings = replace(
            mock_broker.settings,
            kafka=gateway.env["UMORE_KAFKA"],
            kafka_username=gateway.env["UMORE_KAFKA_USERNAME"],
            kafka_password=Secret(password),
            kafka_ca=tmp_path / "ca.pem" if trusted else None,
        )
        with pytest.raises(UmoreError, match=cause):
            clients.admin(settings)


def test_an_absent_broker_is_named(monkeypatch):
    monkeypatch.setattr(clients, "CONNECT_SECONDS", 1)
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(UmoreError, match=f"Cannot reach Kafka at {address}"):
        ensure_topics(KafkaSettings(address))


@pytest.mark.parametrize(
    "address", [None, " ", "kafka://127.0.0.1:9", "127.0.0.1:x", "[::1]:70000"]
)
def test_a_malformed_address_is_refused(address):
    with pytest.raises(UmoreError, match="--kafka"):
        clients.admin(KafkaSettings(address))


def test_topics_are_created_once_with_a_finite_retention(disk_broker):
    settings = replace(disk_broker.settings, partitions=3, retention_hours=2)
    assert ensure_topics(settings)[settings.posts_topic] == 3
    assert ensure_topics(replace(settings, partitions=9))[settings.labels_topic] == 3
    with closing(clients.admin(settings)) as admin:
        described = admin.describe_configs([ConfigResource("topic", settings.labels_topic)])
    config = described["topic"][settings.labels_topic]
    assert config["retention.ms"]["value"] == "7200000"
    assert config["cleanup.policy"]["value"] == "compact,delete"


def test_a_restart_of_the_brokers_process_loses_nothing(disk_broker, tmp_path):
    sent = posts(600)
    ensure_topics(disk_broker.settings)
    with closing(Processes(disk_broker, tmp_path)) as processes:
        worker = processes.umore("worker").ready()
        # This stand-in refuses, as out of sequence, a producer that wrote before its restart.
        # The mock's restart test covers a worker that has.
        worker.popen.send_signal(signal.SIGSTOP)
        feed(disk_broker, sent[:300])
        disk_broker.stop()
        disk_broker.start()
        worker.popen.send_signal(signal.SIGCONT)
        feed(disk_broker, sent[300:])
        with closing(Verifier(disk_broker)) as verifier:
            verifier.expect(sent)
        assert worker.popen.poll() is None
