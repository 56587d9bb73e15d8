"""What the live page shows, as plain data: the board, and the words behind its posts."""

import csv
import io
from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec import Struct

from ...lexicon_builder.terms import Term
from ...model.errors import UmoreError
from ...model.predictions import Driver, Explanation, Polarity, Scores
from ..board.board import Board
from ..board.kinds import Filter
from ..board.totals import TIME_BITS
from ..board.views import Seconds, View
from ..labelling import Labeller
from ..lexicon.follower import Follower
from ..results import Result

LISTED_POSTS = 20
LISTED_TERMS = 14
LISTED_WORDS = 3
SHOWN_CHARS = 1000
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
    polarity: Polarity | None
    subjective: bool | None
    ironic: bool | None
    retweet: bool
    truncated: bool
    scores: Scores | None
    words: dict[str, list[Driver]]  # By label: what pushed the post towards it.


@dataclass
class Page:
    board: Board
    labeller: Labeller  # Explains a post, only when someone looks at it.
    follower: Follower | None = None  # Knows the lexicon's newest terms.
    watched: tuple[str, ...] = ()  # Addresses of the metrics of the pipeline's other processes.

    def terms(self) -> list[Term]:
        return self.follower.newest_terms[:LISTED_TERMS] if self.follower else []

    def posts(self, chosen: Filter, query: PostQuery) -> list[ShownPost]:
        found = self.board.posts(chosen, query.start, query.end, query.polarity, LISTED_POSTS)
        reasons = self._explain([result for _, result in found])
        return [_shown(time, result, reasons.get(result.id)) for time, result in found]

    def _explain(self, results: list[Result]) -> dict[str, dict[str, Explanation] | None]:
        classifier = self.labeller.classifier
        # Another model's reasons would not be this label's.
        ours = {result.id: result.text for result in results if result.model == classifier.name}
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


def _shown(time: int, result: Result, why: dict[str, Explanation] | None) -> ShownPost:
    labels = [*_LABELS_BEHIND[result.polarity or "neutral"], *["ironic"] * bool(result.ironic)]
    words = {}
    for label in labels:
        if why and label in why:
            towards = [word for word in why[label].words if word.weight > 0]
            words[label] = sorted(towards, key=lambda word: -word.weight)[:LISTED_WORDS]
    return ShownPost(
        id=result.id,
        time=time,
        text=result.text[:SHOWN_CHARS] + "…" * (len(result.text) > SHOWN_CHARS),
        polarity=result.polarity,
        subjective=result.subjective,
        ironic=result.ironic,
        retweet=result.retweet,
        truncated=result.truncated,
        scores=result.scores,
        words=words,
    )
