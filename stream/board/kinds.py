"""A post's kind, which is its labels packed in seven bits, and figures from counts of kinds."""

from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from ...model.predictions import POLARITIES, Polarity

KIND_BITS = 7
KINDS = 1 << KIND_BITS
# The two lowest bits are the index in POLARITIES.
_POLARITY, _SUBJECTIVE, _IRONIC, _RETWEET, _TRUNCATED, _SKIPPED = 3, 4, 8, 16, 32, 64
_FLAGS = (_SUBJECTIVE, _IRONIC, _RETWEET, _TRUNCATED)
_EVERY_KIND = np.arange(KINDS)
_LABELLED = _EVERY_KIND & _SKIPPED == 0

COLUMNS = (*POLARITIES, "subjective", "ironic", "skipped")
# Row k says which columns a post of kind k counts in.
_COUNTS_IN = np.stack(
    [
        *(_LABELLED & (index == _EVERY_KIND & _POLARITY) for index in range(len(POLARITIES))),
        *(_EVERY_KIND & bit > 0 for bit in (_SUBJECTIVE, _IRONIC, _SKIPPED)),
    ],
    axis=1,
).astype(np.int64)


class Filter(Struct, frozen=True):
    topic: str = ""  # A #hashtag, a tag, or nothing for all posts.
    retweets: bool = True
    irony: Literal["all", "without", "only"] = "all"

    def kinds(self, polarity: Polarity | None = None) -> np.ndarray:
        """Whether each kind passes."""
        passes = (_EVERY_KIND & _RETWEET == 0) | self.retweets
        if self.irony != "all":
            passes &= (_EVERY_KIND & _IRONIC > 0) == (self.irony == "only")
        if polarity:
            passes &= _COUNTS_IN[:, COLUMNS.index(polarity)] > 0
        return passes


class Labels(NamedTuple):
    polarity: Polarity
    subjective: bool
    ironic: bool
    retweet: bool
    truncated: bool


def kind_of(polarity: Polarity | None, *flags: bool | None) -> int:
    """The arguments are in the order of `Labels`."""
    bits = sum(bit for bit, flag in zip(_FLAGS, flags, strict=True) if flag)
    return POLARITIES.index(polarity) | bits if polarity else _SKIPPED | bits & _RETWEET


def labels_of(kind: int) -> Labels:
    return Labels(POLARITIES[kind & _POLARITY], *(kind & bit > 0 for bit in _FLAGS))


def is_labelled(kinds: np.ndarray) -> np.ndarray:
    return _LABELLED[kinds]


def figures(
    groups: np.ndarray, size: int, kinds: np.ndarray, counts: np.ndarray
) -> dict[str, np.ndarray]:
    """For each of `size` groups: its counts, and its mood with a 95% interval (NaN if empty).

    Mood is the share of positive posts less the share of negative ones. The interval is Agresti
    and Min's for a difference of paired shares, which stays honest with a handful of posts.
    """
    table = np.bincount(groups * KINDS + kinds, counts, size * KINDS).reshape(size, KINDS)
    table = table.clip(0)  # A post may be deleted after its rare topic was dropped.
    columns = dict(zip(COLUMNS, (table.astype(np.int64) @ _COUNTS_IN).T, strict=True))
    posts = np.sum([columns[polarity] for polarity in POLARITIES], axis=0)
    mood = (columns["positive"] - columns["negative"]) / np.where(posts, posts, np.nan)
    up, down = ((columns[name] + 0.5) / (posts + 2) for name in ("positive", "negative"))
    margin = 1.96 * np.sqrt((up + down - (up - down) ** 2) / (posts + 2))
    low = np.minimum(np.maximum(up - down - margin, -1), mood)
    high = np.maximum(np.minimum(up - down + margin, 1), mood)
    interval = {"mood": mood, "mood_low": low, "mood_high": high}
    return {"posts": posts, **columns, **{name: row.round(4) for name, row in interval.items()}}
