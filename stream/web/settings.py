"""Settings of the metrics and of the monitor."""

from typing import Annotated

from msgspec import Struct

from ..settings import setting


class MetricSettings(Struct, frozen=True):
    """For a command that labels posts: `Metrics(settings.metric_tag)`."""

    metric_tag: Annotated[
        tuple[str, ...], setting("A tag whose labels /metrics counts apart; repeatable.")
    ] = ()
