"""The record on `umore.labels` and in `classify`'s output."""

from msgspec import Struct

from ..model.predictions import Explanation, Polarity, Scores, SkipReason, Status


class Result(Struct, gc=False, omit_defaults=True, kw_only=True):
    """A field with a default is absent from the JSON where it does not apply."""

    id: str
    created_at: str | None
    text: str
    status: Status
    reason: SkipReason | None = None
    polarity: Polarity | None = None
    subjective: bool | None = None
    ironic: bool | None = None
    scores: Scores | None = None
    tags: tuple[str, ...]
    retweet: bool
    truncated: bool
    edit_of: str | None = None
    model: str
    lexicon: str
    explanation: dict[str, Explanation] | None = None
