"""What the live page shows, as plain data: the board, and the words behind its posts."""

import csv
import io
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec import Struct

from ...lexicon_builder.terms import Term
from ...model.errors import UmoreError
from ...model.predictions import Driver, Explanation, Polarity
from ..board.board import Board
from ..board.held import TIME_BITS, HeldPost
from ..board.kinds import Filter, labels_of
from ..board.views import Seconds, View
from ..labelling import Labeller
from ..lexicon.follower import Follower

LISTED_POSTS = 20
LISTED_TERMS = 14
LISTED_WORDS = 3
SHOWN_CHARS = 1000
# A word of four letters, or an emoji: "e" and ", che" may score high, but tell a reader nothing.
_TELLING = re.compile(r"\w{4}|[\u2600-\U0001faff]")
_LABELS_BEHIND = {
    "positive": ("positive",),
    "negative": ("negative",),
    "mixed": ("positive", "negative"),
    "neutral": (),
}


class PostQuery(Struct, frozen=True):
    start: Seconds = 0
    end: Seconds = 1 << TIME_BITS
    polarity: Polarity | None = None


class ShownPost(Struct):
    id: str
    time: int
    text: str
    polarity: Polarity
    subjective: bool
    ironic: bool
    retweet: bool
    truncated: bool
    words: dict[str, list[Driver]]  # By label: what pushed the post towards it.


@dataclass
class Page:
    board: Board
    labeller: Labeller  # Explains a post, only when someone looks at it.
    follower: Follower | None = None  # Knows the lexicon's newest terms.
    watched: tuple[str, ...] = ()  # Addresses of the metrics of the pipeline's other processes.

    def terms(self) -> list[Term]:
        newest = self.follower.newest_terms if self.follower else []
        return [term for term in newest if _TELLING.search(term.ngram)][:LISTED_TERMS]

    def posts(self, chosen: Filter, query: PostQuery) -> list[ShownPost]:
        found = self.board.posts(chosen, query.start, query.end, query.polarity, LISTED_POSTS)
        reasons = self._explain(found)
        return [_shown(post, reasons.get(post.id) or {}) for post in found]

    def _explain(self, posts: list[HeldPost]) -> dict[str, dict[str, Explanation] | None]:
        classifier = self.labeller.classifier
        # Another model's reasons would not be this label's.
        ours = {post.id: post.text for post in posts if post.model == classifier.name}
        try:
            predictions = classifier.predict([*ours.values()], check_language=False, explain=True)
        except UmoreError:  # Not every kind of model splits its score among words.
            return {}
        return {post: each.explanation for post, each in zip(ours, predictions, strict=True)}


def series_csv(view: View) -> str:
    """Holds only times and numbers. A time with no posts has no mood."""
    series = dict(view.series)
    starts = series.pop("time")
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["start", "end", *series])
    for start, *figures in zip(starts, *series.values(), strict=True):
        writer.writerow([_spelt(start), _spelt(start + view.step), *figures])
    return out.getvalue()


def _spelt(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _shown(post: HeldPost, why: dict[str, Explanation]) -> ShownPost:
    labels = labels_of(post.kind)
    words = {}
    for label in [*_LABELS_BEHIND[labels.polarity], *["ironic"] * labels.ironic]:
        towards = [word for word in why[label].words if word.weight > 0] if label in why else []
        words[label] = sorted(towards, key=lambda word: -word.weight)[:LISTED_WORDS]
    text = post.text[:SHOWN_CHARS] + "…" * (len(post.text) > SHOWN_CHARS)
    return ShownPost(post.id, post.time, text, *labels, words)
