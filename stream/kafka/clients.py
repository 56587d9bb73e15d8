"""Every Kafka client is made here, so that TLS and SASL reach them all."""

import logging
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import aiokafka
import aiokafka.errors
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError

from ...model.errors import UmoreError
from .settings import KafkaSettings

CONNECT_SECONDS = 10
COMPRESSION = "zstd"
_BOOTSTRAP_FAILURE = re.compile(r"Bootstrap \w+ to \S+ failed: (.*) \(backoff")
_ADDRESS = re.compile(r"(\[[0-9a-fA-F:.]+\]|[\w.-]+)(:\d{1,5})?")


class _LastComplaint(logging.Handler):
    """The libraries log each retry, then raise a bare timeout: this keeps the cause for it."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        logging.getLogger(__name__).debug("%s: %s", record.name, message)
        if failure := _BOOTSTRAP_FAILURE.match(message):
            self.cause = failure[1]


_complaint = _LastComplaint(logging.WARNING)
for _library in ("kafka", "aiokafka", "faust", "mode"):
    logging.getLogger(_library).addHandler(_complaint)
    logging.getLogger(_library).propagate = False


def admin(kafka: KafkaSettings) -> KafkaAdminClient:
    """Connects at once, and so finds out whether the broker is there."""
    _complaint.cause = ""
    try:
        return KafkaAdminClient(**_blocking_options(kafka))
    except KafkaError as error:
        # A broker that refuses a sign-in hangs up, often before its reason has been read.
        sasl = kafka.protocol.startswith("SASL")
        access = (
            "the user name, password and --kafka-sasl" if sasl else "whether it needs TLS or SASL"
        )
        raise UmoreError(
            f"Cannot reach Kafka at {kafka.kafka} over {kafka.protocol}:"
            f" {(_complaint.cause or str(error)).rstrip('.')}. Check that the broker is running,"
            f" the address in --kafka, and {access}."
        ) from None


def producer(kafka: KafkaSettings, **options: Any) -> KafkaProducer:
    """Idempotent, with acks=all. Only a send's future says whether it was delivered."""
    admin(kafka).close()
    patience = int(kafka.kafka_timeout * 1000)
    defaults = {
        "compression_type": COMPRESSION,
        "max_block_ms": patience,
        "request_timeout_ms": min(30_000, patience // 2),
        "delivery_timeout_ms": patience,
        "metrics_enabled": False,
    }
    with explained(kafka):
        return KafkaProducer(**_blocking_options(kafka) | defaults | options)


def consumer(kafka: KafkaSettings, **options: Any) -> KafkaConsumer:
    """Starts from the earliest record, and commits only when told to."""
    admin(kafka).close()
    defaults = {
        "auto_offset_reset": "earliest",
        "enable_auto_commit": False,
        "fetch_max_bytes": 4 << 20,
        "max_poll_records": 5000,
        "metrics_enabled": False,
    }
    with explained(kafka):
        return KafkaConsumer(**_blocking_options(kafka) | defaults | options)


def async_producer(kafka: KafkaSettings, **options: Any) -> aiokafka.AIOKafkaProducer:
    return aiokafka.AIOKafkaProducer(
        **_connection(kafka), enable_idempotence=True, compression_type=COMPRESSION, **options
    )


def async_consumer(kafka: KafkaSettings, **options: Any) -> aiokafka.AIOKafkaConsumer:
    return aiokafka.AIOKafkaConsumer(
        **_connection(kafka),
        auto_offset_reset="earliest",
        enable_auto_commit=False,
        isolation_level="read_committed",
        **options,
    )


def explain(kafka: KafkaSettings, doing: str, error: BaseException) -> BaseException:
    """Turns a Kafka library's error into a message; `doing` completes "Kafka did not ..."."""
    if not isinstance(error, KafkaError | aiokafka.errors.KafkaError):
        return error
    return UmoreError(
        f"Kafka at {kafka.kafka} did not {doing}: {str(error).rstrip('.')}. Check the broker"
        " and this user's rights on the topics, then start again."
    )


@contextmanager
def explained(kafka: KafkaSettings, doing: str = "answer") -> Iterator[None]:
    try:
        yield
    except (KafkaError, aiokafka.errors.KafkaError) as error:
        raise explain(kafka, doing, error) from None


def _blocking_options(kafka: KafkaSettings) -> dict[str, Any]:
    pinned = kafka.kafka_api_version
    return _connection(kafka) | {
        "api_version": tuple(map(int, str(pinned).split("."))) if pinned else None,
        "bootstrap_timeout_ms": int(min(CONNECT_SECONDS, kafka.kafka_timeout) * 1000),
        "reconnect_backoff_max_ms": 2000,
    }


def _connection(kafka: KafkaSettings) -> dict[str, Any]:
    """The options that kafka-python and aiokafka spell alike."""
    options: dict[str, Any] = {
        "bootstrap_servers": _addresses(kafka.kafka),
        "client_id": "umore",
        "security_protocol": kafka.protocol,
    }
    if kafka.protocol.endswith("SSL"):
        options["ssl_context"] = _tls(kafka)
    if kafka.protocol.startswith("SASL"):
        if not (kafka.kafka_username and kafka.kafka_password):
            raise UmoreError("SASL needs both --kafka-username and UMORE_KAFKA_PASSWORD.")
        options["sasl_mechanism"] = kafka.kafka_sasl
        options["sasl_plain_username"] = kafka.kafka_username
        options["sasl_plain_password"] = kafka.kafka_password.reveal()
    return options


def _addresses(brokers: str | None) -> list[str]:
    addresses = (brokers or "").replace(",", " ").split()
    if not addresses:
        raise UmoreError("This needs a broker: give --kafka HOST:PORT, or set UMORE_KAFKA.")
    for address in addresses:
        match = _ADDRESS.fullmatch(address)
        if not match or int((match[2] or ":0")[1:]) > 65535:
            # The value is not quoted back: a URL may hold a password.
            raise UmoreError(
                "--kafka takes host:port, such as localhost:9092, with commas between several"
                " and no scheme. For TLS, add --kafka-protocol SSL."
            )
    return addresses


def _tls(kafka: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=kafka.kafka_ca)
        if kafka.kafka_cert:
            # An empty password fails on an encrypted key, where none would prompt for it.
            context.load_cert_chain(kafka.kafka_cert, kafka.kafka_key, password="")
    except OSError as error:
        files = ", ".join(
            map(str, filter(None, [kafka.kafka_ca, kafka.kafka_cert, kafka.kafka_key]))
        )
        raise UmoreError(
            f"Cannot load {files}: {error}. TLS needs unencrypted PEM files."
        ) from None
    return context
