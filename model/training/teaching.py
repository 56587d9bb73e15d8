"""What a fine-tuned teacher says of a corpus and of single words.

The work is saved in shards named after their texts, so it resumes, and a longer corpus that
starts with the same texts reuses them.
"""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..decision import probabilities
from ..drafts import replacing
from .datasets import Examples
from .progress import steps

SHARD = 2000
BATCH_SUBWORDS = 1000
HINTS, WORD_COMPONENTS = 48, 128


class Lessons(NamedTuple):
    """By text."""

    log_odds: np.ndarray
    embeddings: np.ndarray


class Tutor:
    """Fine-tunes or loads its teacher only when a shard is missing."""

    def __init__(self, name: str, examples: Examples, work: Path) -> None:
        self._name, self._examples = name, examples
        key = _digest([name, *examples.texts, examples.targets.tobytes().hex()])
        self._folder = work / f"teacher-{key}"

    def label(self, texts: Sequence[str]) -> tuple[Examples, np.ndarray]:
        """The texts with the teacher's probabilities, and the gist of its embeddings."""
        lessons = self._lessons(texts)
        targets = probabilities(lessons.log_odds)
        # A target that the teacher never saw stays unknown.
        targets[:, np.isnan(self._examples.targets).all(axis=0)] = np.nan
        hints = _principal_components(lessons.embeddings, HINTS)
        return Examples(list(texts), targets, np.full(len(texts), "")), hints

    def describe(self, words: list[str]) -> np.ndarray:
        """Features of each word, from how the teacher reads it alone."""
        lessons = self._lessons(words)
        components = _principal_components(lessons.embeddings, WORD_COMPONENTS)
        scores = lessons.log_odds - lessons.log_odds.mean(axis=0)
        return np.hstack([components * np.sqrt(WORD_COMPONENTS) / 2, scores / 2])

    @cached_property
    def _teacher(self) -> Any:
        from .teacher import fine_tune, for_labelling

        return for_labelling(fine_tune(self._name, self._examples, self._folder))

    def _lessons(self, texts: Sequence[str]) -> Lessons:
        shards = []
        for start in steps(range(0, len(texts), SHARD), "Labelling with the teacher"):
            part = texts[start : start + SHARD]
            path = self._folder / f"{_digest(part)}.npz"
            if not path.exists():
                lessons = _read(self._teacher, part)
                with replacing(path) as file:
                    np.savez(file, *lessons)
            with np.load(path) as stored:
                shards.append(list(stored.values()))
        return Lessons(*map(np.concatenate, zip(*shards, strict=True)))


def _digest(texts: Sequence[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def _principal_components(embeddings: np.ndarray, count: int) -> np.ndarray:
    """Half whitened, so that the few directions that carry the labels do not drown the rest.
    A row's squared length is 1 on average."""
    centred = embeddings - embeddings.mean(axis=0, dtype=np.float32)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    components = centred @ (directions[:, -count:] / variances[-count:].clip(1e-6) ** 0.25)
    return components / np.sqrt((components**2).sum(axis=1).mean())


def _read(teacher: Any, texts: Sequence[str]) -> Lessons:
    import torch  # pyright: ignore[reportMissingImports]

    subwords = teacher.subwords(texts)
    order = np.argsort(list(map(len, subwords)))
    budget = np.cumsum([len(subwords[row]) for row in order]) // BATCH_SUBWORDS
    with torch.inference_mode():
        outputs = [
            teacher([subwords[row] for row in order[budget == batch]])
            for batch in np.unique(budget)
        ]
    log_odds, embeddings = (
        torch.cat(parts).numpy()[np.argsort(order)] for parts in zip(*outputs, strict=True)
    )
    return Lessons(log_odds, embeddings.astype(np.float16))
