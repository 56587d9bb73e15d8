"""The posts that the board holds, indexed a few thousand at a time."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, compress, starmap
from operator import attrgetter

import numpy as np

from ..results import Result
from .kinds import is_labelled, kind_of
from .topics import topics_of

# A shelf with fewer posts takes the next ones in, so that a slow stream makes few shelves.
SMALL_SHELF = 256
_BYTES_A_POST, _BYTES_A_NAME, _BYTES_A_CHARACTER = 520, 120, 2

_labels = attrgetter("polarity", "subjective", "ironic", "retweet")
_kind = cache(kind_of)


class Shelf:
    """Lists and arrays have a row for each post. A withdrawn post's result is None."""

    def __init__(self, results: list[Result], times: np.ndarray) -> None:
        texts = [result.text for result in results]
        tags = [result.tags for result in results]
        self.ids = [result.id for result in results]
        self.results: list[Result | None] = [*results]
        self.times = times
        self.kinds = np.fromiter(starmap(_kind, map(_labels, results)), np.uint8, len(results))
        self.held = np.ones(len(results), bool)
        self.topics = topics_of(texts, tags)
        every_tag = list(chain.from_iterable(tags))
        self.bytes = (
            _BYTES_A_POST * len(results)
            + _BYTES_A_NAME * (len(self.topics.names) + len(every_tag))
            + _BYTES_A_CHARACTER * (sum(map(len, texts)) + sum(map(len, every_tag)))
        )

    def rows(self, topic: str, kinds: np.ndarray, start: int, end: int) -> np.ndarray:
        """The labelled posts about `topic`, of those kinds, from `start` until before `end`."""
        passes = self.held & kinds[self.kinds] & is_labelled(self.kinds)
        passes &= (self.times >= start) & (self.times < end)
        if not topic:
            return np.flatnonzero(passes)
        rows = self.topics.rows[self.topics.numbers == self.topics.names.get(topic, -1)]
        return rows[passes[rows]]

    def pick(self, rows: Iterable[int]) -> "Posts":
        rows = [row for row in rows if self.held[row]]
        return [result for row in rows if (result := self.results[row])], self.times[rows]


Posts = tuple[list[Result], np.ndarray]  # Results and their Unix times.


def joined(parts: Iterable[Posts]) -> Posts:
    results, times = zip(([], np.zeros(0, np.int64)), *parts, strict=True)
    return list(chain.from_iterable(results)), np.concatenate(times)


class Bookcase:
    """Shelves in order of arrival, and the place of each id."""

    def __init__(self) -> None:
        self.shelves: deque[Shelf] = deque()
        self.places: dict[str, Shelf] = {}
        self.bytes = 0

    def __iter__(self) -> Iterator[Shelf]:
        return iter(self.shelves)

    def add(self, shelf: Shelf) -> None:
        if self.shelves and max(len(self.shelves[-1].ids), len(shelf.ids)) < SMALL_SHELF:
            last = self._remove(self.shelves.pop())
            shelf = Shelf(*joined(part.pick(range(len(part.ids))) for part in (last, shelf)))
        self.shelves.append(shelf)
        self.places.update(dict.fromkeys(shelf.ids, shelf))
        self.bytes += shelf.bytes

    def pop_oldest(self) -> Shelf:
        return self._remove(self.shelves.popleft())

    def withdraw(self, ids: set[str]) -> Posts:
        """Gives back those that were here."""
        rows: defaultdict[Shelf, list[int]] = defaultdict(list)
        for post_id in ids:
            if shelf := self.places.pop(post_id, None):
                rows[shelf].append(shelf.ids.index(post_id))
        withdrawn = joined(shelf.pick(some) for shelf, some in rows.items())
        for shelf, some in rows.items():
            shelf.held[some] = False
            for row in some:
                shelf.results[row] = None
        return withdrawn

    def _remove(self, shelf: Shelf) -> Shelf:
        self.bytes -= shelf.bytes
        for post_id in compress(shelf.ids, shelf.held.tolist()):
            del self.places[post_id]
        return shelf
