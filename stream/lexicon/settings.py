"""Which lexicon to classify with, and how to grow one."""

from pathlib import Path
from typing import Annotated

from msgspec import Struct

from ..settings import setting


class LexiconSettings(Struct, frozen=True):
    lexicon: Annotated[
        str | int | None,
        setting(
            "Pin the lexicon: a version, `current`, a file from `umore lexicon save`, or 0 for"
            " the model's own."
        ),
    ] = None


class SeedSettings(Struct, frozen=True):
    seeds: Annotated[
        Path | None,
        setting("A file of lines such as positive<TAB>#gioia, in place of the shipped seeds."),
    ] = None


class GrowthSettings(SeedSettings, frozen=True):
    snapshot_seconds: Annotated[
        float, setting("The longest that something learned waits to be published.", ge=0)
    ] = 300
