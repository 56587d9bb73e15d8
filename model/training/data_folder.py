"""What is learned from a data folder's unlabelled text and treebanks, made once and shared."""

import logging
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..analysis import Grammar
from . import datasets
from .embeddings import Embedding, cbow, tokenized, word_clusters
from .grammar import train_grammar
from .treebanks import training_sentences

log = logging.getLogger(__name__)


@dataclass
class DataFolder:
    """`work` keeps what takes minutes to make."""

    path: Path
    work: Path

    @cached_property
    def collections(self) -> dict[str, list[str]]:
        return datasets.unlabelled(self.path)

    @cached_property
    def corpus(self) -> list[str]:
        return [text for texts in self.collections.values() for text in texts]

    @cached_property
    def labelled(self) -> datasets.Examples:
        return datasets.labelled(self.path)

    @cached_property
    def tweet_vectors(self) -> Embedding:
        return self._vectors("tweet", lambda: self.corpus + self.labelled.trainable().texts)

    @cached_property
    def general_vectors(self) -> Embedding:
        paths = sorted(datasets.required(self.path / "general").glob("*.txt.gz"))
        return self._vectors("general", lambda: (t for path in paths for t in datasets.lines(path)))

    @cached_property
    def grammar(self) -> Grammar:
        clusters = word_clusters(self.tweet_vectors)
        log.info("Training the tagger and the lemmatizer")
        return train_grammar(*training_sentences(self.path / "treebanks"), clusters)

    def _vectors(self, name: str, texts: Callable[[], Iterable[str]]) -> Embedding:
        path = self.work / f"{name}-vectors.npz"
        if not path.exists():
            log.info("Training word vectors on %s text", name)
            sentences = tokenized(texts())
            random.Random(0).shuffle(sentences)
            cbow(sentences).save(path)
        return Embedding.load(path)
