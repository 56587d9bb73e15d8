"""A trained model, whole."""

from dataclasses import dataclass

from .analysis import Extractor
from .decision import Decision
from .heads import Head
from .pmi import PmiLexicon
from .predictions import TASKS


@dataclass(frozen=True)
class Tandem:
    language: str
    tasks: tuple[str, ...]
    extractor: Extractor
    lexicon: PmiLexicon  # The one that the head was trained with.
    head: Head
    decision: Decision

    @property
    def labels(self) -> list[int]:
        """The places in LABELS of those that it was trained on."""
        return [column for task in self.tasks for column in TASKS[task]]
