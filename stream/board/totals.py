"""Counts of every post ever added, by topic, time and kind, in bounded memory.

A cell's key packs, from the highest bits down: topic, Unix time, the index in GRAINS of the
stretch of time that it covers, and kind. Room is made by coarsening old time, then by dropping
the rarest topics.
"""

from typing import NamedTuple

import numpy as np

from .held import TIME_BITS
from .kinds import KIND_BITS, KINDS
from .shelves import Shelf

DAY = 86_400
# Each divides the next, so that a coarse cell is made of whole fine ones.
GRAINS = np.array([1, 5, 15, 60, 300, 900, 3600, 6 * 3600, DAY, 30 * DAY, 360 * DAY])
# A cell may cover its age divided by its topic's detail, which falls with the topic's rank.
# For all posts that is 15 seconds at first, a minute after four hours, an hour after ten days.
DETAIL, MIN_DETAIL, MIN_AGE = 240.0, 6, 3600
SAFE_TOPICS = 100  # Detail is given up before any of these busiest is.
_GRAIN_BITS = 4
_TIME_SHIFT = KIND_BITS + _GRAIN_BITS
_TOPIC_SHIFT = _TIME_SHIFT + TIME_BITS


class Cells(NamedTuple):
    topics: np.ndarray
    times: np.ndarray
    grains: np.ndarray  # Seconds.
    kinds: np.ndarray
    counts: np.ndarray

    def where(self, chosen: np.ndarray) -> "Cells":
        return Cells(*(column[chosen] for column in self))


class Totals:
    """Topic 0, whose name is empty, counts all posts."""

    def __init__(self, max_cells: int, max_topics: int) -> None:
        self.numbers = {"": 0}
        self.pruned = False
        self._max_cells, self._max_topics = max_cells, max_topics
        self._keys, self._counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        self._room, self._detail = max_cells, DETAIL

    def add(self, shelf: Shelf, sign: int = 1) -> None:
        topics, numbers = shelf.topics, self.numbers
        renumbered = [numbers.setdefault(name, len(numbers)) for name in topics.names]
        keys = shelf.posts.times << _TIME_SHIFT | shelf.posts.kinds
        by_topic = np.array(renumbered, np.int64)[topics.numbers] << _TOPIC_SHIFT
        keys = np.concatenate([keys, by_topic | keys[topics.rows]])
        self._keys.append(keys)
        self._counts.append(np.full(len(keys), sign))
        self._room -= len(keys)
        if self._room < 0 or len(numbers) > self._max_topics:
            self._make_room()
        elif len(self._keys) > 1000:
            self._merge()

    def cells(self) -> Cells:
        """In order of topic, then of time."""
        keys, counts = self._merge()
        topics, times, grains, kinds = _unpacked(keys)
        return Cells(topics, times, GRAINS[grains], kinds, counts)

    def _merge(self) -> tuple[np.ndarray, np.ndarray]:
        if len(self._keys) > 1:
            self._keep(*_summed(np.concatenate(self._keys), np.concatenate(self._counts)))
        return self._keys[0], self._counts[0]

    def _make_room(self) -> None:
        keys, counts = np.concatenate(self._keys), np.concatenate(self._counts)
        posts = np.bincount(keys >> _TOPIC_SHIFT, counts, len(self.numbers))
        posts[0] = np.inf
        busiest = np.argsort(-posts, stable=True)
        ranks = busiest.argsort()
        while True:
            detail = np.maximum(2 * self._detail / (ranks + 2), min(MIN_DETAIL, self._detail))
            keys, counts = _summed(_coarsened(keys, detail), counts)
            cells = np.bincount(keys >> _TOPIC_SHIFT, minlength=len(ranks))[busiest].cumsum()
            if self._detail <= 1 or cells[:SAFE_TOPICS][-1] <= self._max_cells // 3:
                break
            self._detail /= 2
        fitting = int(cells.searchsorted(self._max_cells // 2))
        self._keep(keys, counts)
        self._drop_all_but(np.sort(busiest[: max(1, min(fitting, self._max_topics // 4))]))

    def _drop_all_but(self, kept: np.ndarray) -> None:
        names, (keys, counts) = list(self.numbers), self._merge()
        self.pruned |= len(kept) < len(names)
        self.numbers = {names[old]: new for new, old in enumerate(kept.tolist())}
        renumbered = np.full(len(names), -1)
        renumbered[kept] = np.arange(len(kept))
        topics = renumbered[keys >> _TOPIC_SHIFT]
        keys = topics << _TOPIC_SHIFT | keys & (1 << _TOPIC_SHIFT) - 1
        self._keep(keys[topics >= 0], counts[topics >= 0])

    def _keep(self, keys: np.ndarray, counts: np.ndarray) -> None:
        self._keys, self._counts = [keys], [counts]
        self._room = self._max_cells - len(keys)


def _unpacked(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    times = keys >> _TIME_SHIFT & (1 << TIME_BITS) - 1
    return keys >> _TOPIC_SHIFT, times, keys >> KIND_BITS & (1 << _GRAIN_BITS) - 1, keys & KINDS - 1


def _summed(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = keys.argsort(stable=True)  # Quick on what is mostly in order already.
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    sums = np.add.reduceat(counts[order], firsts)
    return keys[firsts][sums != 0], sums[sums != 0]


def _coarsened(keys: np.ndarray, detail: np.ndarray) -> np.ndarray:
    topics, times, grains, kinds = _unpacked(keys)
    # Not the very latest time, which one wrong clock would decide.
    present = np.quantile(times[:: max(1, len(times) // 1000)], 0.99, method="higher")
    seconds = np.maximum(np.abs(times - present), MIN_AGE) / detail[topics]
    allowed = GRAINS.searchsorted(seconds.astype(np.int64), side="right") - 1
    grains = np.maximum(grains, allowed)
    times -= times % GRAINS[grains]
    return topics << _TOPIC_SHIFT | times << _TIME_SHIFT | grains << KIND_BITS | kinds
