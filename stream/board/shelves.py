"""The posts that the board holds, indexed about a thousand at a time."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import chain, compress, repeat

import numpy as np

from .held import HeldPosts
from .kinds import is_labelled
from .topics import topics_of

# A shelf with fewer posts takes the next ones in, so that a slow stream makes few shelves.
SMALL_SHELF = 128
# Roughly what Python and the indexes spend.
_BYTES_A_POST, _BYTES_A_TOPIC, _BYTES_A_CHARACTER = 280, 150, 2


class Shelf:
    def __init__(self, posts: HeldPosts) -> None:
        self.posts = posts
        self.held = np.ones(len(posts.ids), bool)
        self.topics = topics_of(posts.texts, posts.tags)
        self.bytes = (
            _BYTES_A_POST * len(posts.ids)
            + _BYTES_A_TOPIC * len(self.topics.names)
            + _BYTES_A_CHARACTER
            * sum(map(len, chain(posts.texts, chain.from_iterable(posts.tags))))
        )

    def __len__(self) -> int:
        return len(self.held)

    def rows(self, topic: str, kinds: np.ndarray, start: int, end: int) -> np.ndarray:
        """The labelled posts about `topic`, of those kinds, from `start` until before `end`."""
        posts = self.posts
        passes = self.held & kinds[posts.kinds] & is_labelled(posts.kinds)
        passes &= (posts.times >= start) & (posts.times < end)
        if not topic:
            return np.flatnonzero(passes)
        rows = self.topics.rows[self.topics.numbers == self.topics.names.get(topic, -1)]
        return rows[passes[rows]]

    def every(self, stride: int = 1, first: int = 0) -> HeldPosts:
        rows = np.arange(first, len(self), stride)
        return self.posts.take(rows[self.held[rows]].tolist())

    def erase(self, rows: list[int]) -> None:
        self.held[rows] = False
        for row in rows:
            self.posts.texts[row] = ""


class Bookcase:
    """Shelves in order of arrival, and the place of each id."""

    def __init__(self) -> None:
        self._shelves: deque[Shelf] = deque()
        self.places: dict[str, Shelf] = {}
        self.bytes = 0

    def __iter__(self) -> Iterator[Shelf]:
        return iter(self._shelves)

    def add(self, shelf: Shelf) -> None:
        if self._shelves and max(len(self._shelves[-1]), len(shelf)) < SMALL_SHELF:
            last = self._remove(self._shelves.pop())
            shelf = Shelf(HeldPosts.joined([last.every(), shelf.every()]))
        self._shelves.append(shelf)
        self.places.update(zip(shelf.posts.ids, repeat(shelf)))
        self.bytes += shelf.bytes

    def pop_oldest(self) -> Shelf:
        return self._remove(self._shelves.popleft())

    def withdraw(self, ids: set[str]) -> list[HeldPosts]:
        """Gives back those that were here."""
        rows: defaultdict[Shelf, list[int]] = defaultdict(list)
        for post_id in ids:
            if shelf := self.places.pop(post_id, None):
                rows[shelf].append(shelf.posts.ids.index(post_id))
        withdrawn = [shelf.posts.take(some) for shelf, some in rows.items()]
        for shelf, some in rows.items():
            shelf.erase(some)
        return withdrawn

    def _remove(self, shelf: Shelf) -> Shelf:
        self.bytes -= shelf.bytes
        for post_id in compress(shelf.posts.ids, shelf.held.tolist()):
            del self.places[post_id]
        return shelf
