"""A progress bar on a terminal, and log lines elsewhere."""

import logging
from collections.abc import Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track

log = logging.getLogger(__name__)
Item = TypeVar("Item")

_LOG_LINES = 10


def steps(items: Sequence[Item], description: str) -> Iterator[Item]:
    console = Console(stderr=True)
    if console.is_terminal:
        yield from track(items, description, console=console, transient=True)
        return
    for done, item in enumerate(items):
        if done % -(-len(items) // _LOG_LINES) == 0:
            log.info("%s: %d of %d", description, done + 1, len(items))
        yield item
