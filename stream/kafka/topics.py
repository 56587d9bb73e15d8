"""Creates the topics that are missing, and leaves existing ones as they are."""

import logging
from contextlib import closing
from typing import Any

from kafka import KafkaAdminClient
from kafka.errors import InvalidReplicationFactorError, KafkaError, TopicAlreadyExistsError

from ...model.errors import UmoreError
from . import clients
from .settings import KafkaSettings

log = logging.getLogger(__name__)

HOUR_MS = 3_600_000
Layout = tuple[int, dict[str, Any]]  # Partitions, and the topic's configuration.


def ensure_topics(kafka: KafkaSettings) -> dict[str, int]:
    """Returns the number of partitions of each topic."""
    refusals: dict[str, str] = {}
    with closing(clients.admin(kafka)) as admin, clients.explained(kafka):
        existing = set(admin.list_topics())
        wanted = _layout(kafka)
        for topic in wanted.keys() - existing:
            if refusal := _create(admin, topic, wanted[topic], kafka.replication):
                refusals[topic] = refusal
    counts = _partition_counts(kafka, list(wanted), refusals)
    if refusals:
        log.warning(
            "The broker made %s with its own settings: check their retention.",
            ", ".join(sorted(refusals)),
        )
    return counts


def _layout(kafka: KafkaSettings) -> dict[str, Layout]:
    expiring = {
        "cleanup.policy": "delete",
        "retention.ms": kafka.retention_hours * HOUR_MS,
        # Only a closed segment is deleted or compacted, and the default closes one a week.
        "segment.ms": 4 * HOUR_MS,
    }
    # Compaction is what makes a tombstone erase the text before retention does.
    labels = expiring | {"cleanup.policy": "compact,delete"}
    # Whoever looks into a dead letter may not do so on the same day.
    weekly = expiring | {"retention.ms": max(kafka.retention_hours, 7 * 24) * HOUR_MS}
    return {
        kafka.posts_topic: (kafka.partitions, expiring),
        kafka.labels_topic: (kafka.partitions, labels),
        kafka.dead_letters_topic: (1, weekly),
        kafka.deletions_topic: (1, weekly),
        kafka.lexicon_topic: (1, {"cleanup.policy": "compact", "segment.ms": 4 * HOUR_MS}),
    }


def _create(admin: KafkaAdminClient, topic: str, layout: Layout, replicas: int) -> str | None:
    """Returns why the broker would not."""
    partitions, config = layout
    config = config | {"min.insync.replicas": 2 if replicas >= 3 else 1}
    request = {
        "num_partitions": partitions,
        "replication_factor": replicas,
        "configs": {key: str(value) for key, value in config.items()},
    }
    try:
        admin.create_topics({topic: request}, clients.CONNECT_SECONDS * 1000)  # pyright: ignore[reportArgumentType]
        log.info(
            "Created the topic %s (partitions: %d, replicas: %d).", topic, partitions, replicas
        )
    except TopicAlreadyExistsError:
        pass
    except KafkaError as error:
        if isinstance(error, InvalidReplicationFactorError) and replicas > 1:
            return _create(admin, topic, layout, replicas - 1)
        log.debug("Cannot create %s: %s", topic, error)
        return type(error).__name__
    return None


def _partition_counts(
    kafka: KafkaSettings, topics: list[str], refusals: dict[str, str]
) -> dict[str, int]:
    """A producer's question also makes the topic, on a broker that creates them on first use."""
    counts = {}
    with closing(clients.producer(kafka, max_block_ms=clients.CONNECT_SECONDS * 1000)) as producer:
        for topic in topics:
            try:
                counts[topic] = len(producer.partitions_for(topic))
            except KafkaError as error:
                raise UmoreError(
                    f"Kafka at {kafka.kafka} has no topic {topic} that this user may use, and did"
                    f" not create it ({refusals.get(topic) or error}). Have these created, or"
                    f" choose another --prefix: {', '.join(topics)}."
                ) from None
    return counts
