"""Settings of the metrics and of the monitor."""

from typing import Annotated

from msgspec import Meta, Struct

from ..settings import setting


class MetricSettings(Struct, frozen=True):
    """For a command that labels posts: `Metrics(settings.metric_tag)`."""

    metric_tag: Annotated[
        tuple[str, ...], setting("A tag whose labels /metrics counts apart; repeatable.")
    ] = ()


class MonitorSettings(Struct, frozen=True):
    watch: Annotated[
        tuple[Annotated[str, Meta(pattern="^https?://.")], ...],
        setting(
            "The /metrics of a collector or worker, or Prometheus's /federate, from which the page"
            " takes source, lag and spend. Repeatable."
        ),
    ] = ()
