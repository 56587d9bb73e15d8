"""The pipeline's state at a glance, read from this process's metrics and from other processes'."""

import time
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from prometheus_client import Metric
from prometheus_client.samples import Sample


class SourceStatus(Struct):
    name: str
    state: str
    silent_seconds: float | None


class Status(Struct):
    handled: float  # Posts so far; the page derives the rate from it.
    lag_records: float
    buffered_posts: float
    sources: list[SourceStatus]
    gap_seconds: float
    dropped_posts: float
    spend_dollars: float
    budget_used: float
    budget_limit: float
    unreachable: int  # Watched addresses that did not answer.

    @property
    def running(self) -> bool:
        return not self.sources or any(source.state != "finished" for source in self.sources)


def status(own: Iterable[Metric], watched: Iterable[Metric], unreachable: int) -> Status:
    local, remote = _by_name(own), _by_name(watched)

    def total(name: str) -> float:
        return sum(sample.value for sample in local[name] + remote[name])

    def each(name: str) -> list[Sample]:
        return [sample for sample in local[name] + remote[name] if sample.value]

    heard = {s.labels["source"]: s.value for s in each("source_heard_timestamp_seconds")}
    lag = [s.value for s in each("consumer_lag_records") if s.labels["part"] != "lexicon"]
    return Status(
        handled=max(sum(s.value for s in local[name]) for name in _PROGRESS),
        lag_records=sum(lag),
        buffered_posts=total("posts_buffered"),
        sources=[
            SourceStatus(name, state, time.time() - heard[name] if name in heard else None)
            for name, state in (
                (s.labels["source"], s.labels["state"]) for s in each("source_state")
            )
        ],
        gap_seconds=total("source_gap_seconds_total"),
        dropped_posts=total("posts_dropped_total"),
        spend_dollars=total("spend_dollars"),
        budget_used=total("budget_used_posts"),
        budget_limit=total("budget_limit_posts"),
        unreachable=unreachable,
    )


_PROGRESS = ("posts_out_total", "posts_shown_total")


def _by_name(families: Iterable[Metric]) -> defaultdict[str, list[Sample]]:
    samples = defaultdict(list)
    for family in families:
        for sample in family.samples:
            samples[sample.name.removeprefix("umore_")].append(sample)
    return samples
