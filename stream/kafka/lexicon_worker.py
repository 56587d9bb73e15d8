"""Feeds the posts topic to a grower. Its offsets are in the grower's store, not in Kafka."""

from contextlib import closing
from threading import Event
from time import monotonic

from kafka import KafkaConsumer, TopicPartition

from ..health import Health
from ..lexicon.grower import Grower
from ..metrics import Metrics
from ..posts import Post
from . import clients
from .records import decode_record
from .settings import KafkaSettings

BATCH_POSTS = 2000
SURVEY_SECONDS = 5


def grow_from_topic(
    kafka: KafkaSettings,
    grower: Grower,
    stop: Event,
    metrics: Metrics,
    health: Health | None = None,
) -> None:
    """Reads every partition until `stop`. Bad records are the classifying workers' to report."""
    surveyed = 0.0

    def stalled() -> str | None:
        late = surveyed and monotonic() - surveyed > kafka.kafka_timeout + SURVEY_SECONDS
        return "the lexicon worker has stopped reading" if late else None

    if health:
        health.liveness.append(stalled)
        health.readiness.append(lambda: None if surveyed else "the lexicon worker is starting")
    patience = int(kafka.kafka_timeout * 1000)
    with closing(clients.consumer(kafka)) as consumer, clients.explained(kafka):
        while not stop.is_set():
            if not surveyed or monotonic() - surveyed > SURVEY_SECONDS:
                _assign(consumer, kafka.posts_topic, grower)
                metrics.lag("lexicon", _lag(consumer, patience))
                surveyed = monotonic()
            _learn(consumer.poll(500), grower)


def _stream(partition: TopicPartition) -> str:
    return f"kafka:{partition.topic}/{partition.partition}"


def _assign(consumer: KafkaConsumer, topic: str, grower: Grower) -> None:
    """Also takes up partitions that were added. An offset that the broker no longer has
    gives way to the earliest one."""
    partitions = {TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)}
    if partitions <= consumer.assignment():
        return
    consumer.assign(list(partitions))
    for partition in partitions:
        if (offset := grower.position(_stream(partition))) is not None:
            consumer.seek(partition, offset)


def _lag(consumer: KafkaConsumer, patience: int) -> int:
    ends = consumer.end_offsets(list(consumer.assignment()), timeout_ms=patience)
    return sum(max(end - (consumer.position(part, patience) or 0), 0) for part, end in ends.items())


def _learn(polled: dict[TopicPartition, list], grower: Grower) -> None:
    posts: list[Post] = []
    positions: dict[str, int] = {}
    for partition, records in polled.items():
        for record in records:
            posts += decode_record(record.value, record.headers, "")[0]
            positions[_stream(partition)] = record.offset + 1
            if len(posts) >= BATCH_POSTS:
                grower.add(posts, positions)
                posts, positions = [], {}
    grower.add(posts, positions)
