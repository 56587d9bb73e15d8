"""Turns the board's counts into what the page draws: a series, totals and hashtags."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from .held import TIME_BITS
from .kinds import Filter, figures, is_labelled
from .topics import topic_name
from .totals import DAY, Cells

STEPS = (
    *(1, 2, 5, 10, 15, 30),
    *(60 * minutes for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)),
    *(DAY * days for days in (1, 2, 7, 30, 90, 360, 3600)),
)
# Few posts get few points, so that each rests on more than one or two.
MIN_POINTS, MAX_POINTS, POSTS_A_POINT = 30, 180, 80
LISTED_HASHTAGS, LISTED_TAGS = 8, 50
MIN_RISING_POSTS, MIN_RISING_Z = 3, 1.5

Seconds = Annotated[int, Meta(ge=0, le=1 << TIME_BITS)]


class Period(Struct, frozen=True):
    """From `start` until before `end`, or the `last` seconds; by default, all the posts."""

    start: Seconds | None = None
    end: Seconds | None = None
    last: Seconds | None = None


class View(Struct):
    step: int
    start: int
    end: int
    series: dict[str, list[Any]]  # `time`, and each of `figures` at those times.
    totals: dict[str, Any]
    outside: int  # Posts that pass the filter, at other times.
    everything: int  # Posts on the board, whatever the filter.
    partial: bool  # Whether rare topics were dropped, so that theirs may be undercounts.
    top: list[dict[str, Any]]
    rising: list[dict[str, Any]]
    tags: list[str]


def view(
    cells: Cells,
    numbers: dict[str, int],
    chosen: Filter,
    period: Period,
    latest: int | None,
    *,
    pruned: bool,
) -> View:
    names = list(numbers)
    all_posts = cells.where(cells.topics == 0)
    start, end = _bounds(all_posts, period, latest or 0)
    cells = cells.where(chosen.kinds()[cells.kinds])
    topic = cells.where(cells.topics == numbers.get(topic_name(chosen.topic), -1))
    step = _step(topic, start, end)
    start, end = start - start % step, end + -end % step
    shown = _between(topic, start, end)
    series = figures(
        (shown.times - start) // step, (end - start) // step, shown.kinds, shown.counts
    )
    totals = figures(np.zeros_like(shown.kinds), 1, shown.kinds, shown.counts)
    cells = _between(cells, start, end)
    cells = cells.where(is_labelled(cells.kinds))
    posts = np.bincount(cells.topics, cells.counts, len(names))
    is_hashtag = np.array([name.startswith("#") for name in names])
    tags = [names[tag] for tag in _best(posts * ~is_hashtag, LISTED_TAGS + 1) if tag]
    top = _best(posts * is_hashtag, LISTED_HASHTAGS)
    return View(
        step=step,
        start=start,
        end=end,
        series={"time": list(range(start, end, step))}
        | {name: _listed(column) for name, column in series.items()},
        totals={name: _listed(column)[0] for name, column in totals.items()},
        outside=int(topic.counts.sum() - shown.counts.sum()),
        everything=int(all_posts.counts.sum()),
        partial=pruned and bool(chosen.topic),
        top=_hashtags(cells, names, top),
        rising=_rising(cells, names, is_hashtag),
        tags=sorted(tags),
    )


def _bounds(cells: Cells, period: Period, latest: int) -> tuple[int, int]:
    """The same for every filter, so that charts can be compared."""
    first = last = latest
    if len(cells.times):
        # A few stray dates must not squeeze all the other posts into one point.
        running = np.maximum.accumulate(cells.counts.cumsum())
        low, high = cells.times[running.searchsorted(running[-1] * np.array([0.01, 0.99]))]
        reach = max(2 * (high - low), 3600)
        near = cells.times[(cells.times >= low - reach) & (cells.times <= high + reach)]
        first, last = int(near.min()), int(near.max())
        if latest > last:
            last = max(latest, int(cells.times[cells.times <= latest + 3600].max()))
    end = last + 1 if period.end is None else period.end
    start = end - period.last if period.last else first if period.start is None else period.start
    return max(0, min(start, end - 1)), max(end, 1)


def _step(cells: Cells, start: int, end: int) -> int:
    points = np.clip(
        _between(cells, start, end).counts.sum() / POSTS_A_POINT, MIN_POINTS, MAX_POINTS
    )
    for step in STEPS:
        first, last = start - start % step, end + -end % step
        touched = (cells.times < last) & (cells.times + cells.grains > first)
        if step * points >= end - start and step % cells.grains[touched].max(initial=1) == 0:
            return step
    return STEPS[-1]


def _between(cells: Cells, start: int, end: int) -> Cells:
    return cells.where((cells.times >= start) & (cells.times < end))


def _rising(cells: Cells, names: list[str], is_hashtag: np.ndarray) -> list[dict[str, Any]]:
    """Hashtags with a larger share of the latest quarter of the posts than of the rest."""
    all_posts = cells.where(cells.topics == 0)
    running = np.maximum.accumulate(all_posts.counts.cumsum())
    if not len(running):
        return []
    is_late = cells.times >= all_posts.times[running.searchsorted(0.75 * running[-1])]
    late, early = (
        np.bincount(cells.topics, cells.counts * part, len(names)).clip(0)
        for part in (is_late, ~is_late)
    )
    if not late[0] or not early[0]:
        return []
    expected = (late + early) * late[0] / (late[0] + early[0])
    surprise = (late - expected) / np.sqrt(expected * early[0] / (late[0] + early[0]) + 1e-9)
    growth = (late / late[0]) / (np.maximum(early, 1e-9) / early[0])
    eligible = (
        is_hashtag & (late >= MIN_RISING_POSTS) & (surprise >= MIN_RISING_Z) & (growth >= 1.5)
    )
    best = _best(surprise * eligible, LISTED_HASHTAGS)
    return [
        hashtag | {"growth": round(float(growth[number]), 1) if early[number] else None}
        for number, hashtag in zip(best, _hashtags(cells.where(is_late), names, best), strict=True)
    ]


def _best(scores: np.ndarray, count: int) -> list[int]:
    return [at for at in np.argsort(-scores, kind="stable")[:count].tolist() if scores[at] > 0]


def _hashtags(cells: Cells, names: list[str], numbers: list[int]) -> list[dict[str, Any]]:
    places = np.full(len(names), -1)
    places[numbers] = np.arange(len(numbers))
    cells = cells.where(places[cells.topics] >= 0)
    columns = figures(places[cells.topics], len(numbers), cells.kinds, cells.counts)
    return [
        {"name": names[number]} | {name: column[place].item() for name, column in columns.items()}
        for place, number in enumerate(numbers)
    ]


def _listed(column: np.ndarray) -> list[Any]:
    return [None if np.isnan(value) else value for value in column.tolist()]
