"""A greedy perceptron that gives each token a joint coarse and fine tag."""

from typing import NamedTuple

import numpy as np

from ..compiled import kernel, step
from ..hashing import Key, KeyTable, bucket, find, hash_chars, mix
from ..lanes import WIDTH, add_scaled, aligned, clear_row, larger, largest, load, splat
from .forms import SHAPES
from .tokenizer import Tokens
from .words import CAPACITY, Words

# Universal Dependencies' tags.
COARSE_TAGS = (
    *("NOUN", "ADJ", "VERB", "ADV", "NUM", "PROPN", "AUX", "ADP", "DET"),
    *("PRON", "CCONJ", "SCONJ", "PART", "INTJ", "PUNCT", "SYM", "X"),
)
NOUN, ADJECTIVE, VERB, ADVERB, NUMERAL = range(5)
MAX_TAGS = 48
WORD_FEATURES, CONTEXT_FEATURES = 14, 10
HINT_BITS = 12

_TAG_NUMBERS = np.arange(MAX_TAGS, dtype=np.float32)


class TaggerWeights(NamedTuple):
    weights: np.ndarray  # Integers, hashed feature by tag.
    coarse: np.ndarray  # By tag: its place in COARSE_TAGS.
    # From a form to `cluster << HINT_BITS | id of the set of tags it was seen with`.
    hints: KeyTable


class Tagger:
    def __init__(self, weights: TaggerWeights) -> None:
        self._weights = weights
        self._shares = aligned((CAPACITY, MAX_TAGS), np.int16)
        self._looks = np.zeros((CAPACITY, 2), np.uint64)
        self._features = np.empty(WORD_FEATURES, np.int64)

    def tag(self, tokens: Tokens, words: Words) -> np.ndarray:
        tags = np.empty(len(words.rows), np.int64)
        _tag(tokens, words, self._weights, self._shares, self._looks, self._features, tags)
        return tags


@step
def word_features(
    tokens: Tokens, token: int, tagger: TaggerWeights, features: np.ndarray
) -> tuple[Key, Key]:
    """Writes the features of the word alone, and returns two keys for how it looks to others."""
    start, stop = tokens.bounds[token], tokens.bounds[token + 1]
    hint = find(tagger.hints, tokens.hashes[token], 0)
    cluster, tag_set = hint >> HINT_BITS, hint & ((1 << HINT_BITS) - 1)
    shape = tokens.kinds[token] * SHAPES + tokens.shapes[token]
    ending = hash_chars(tokens.chars, max(start, stop - 2), stop)
    features[0] = tokens.hashes[token]
    features[1] = shape
    features[2] = cluster
    features[3] = mix(tag_set, shape)
    features[4] = mix(cluster, shape)
    features[5] = mix(ending, tag_set)
    for size in range(1, 6):
        features[5 + size] = hash_chars(tokens.chars, max(start, stop - size), stop)
    for size in range(2, 5):
        features[9 + size] = hash_chars(tokens.chars, start, min(stop, start + size))
    for place in range(WORD_FEATURES):
        features[place] = bucket(mix(features[place], place), len(tagger.weights))
    return mix(mix(tag_set, shape), ending if tag_set == 0 else np.uint64(0)), mix(cluster, shape)


@step
def context_features(
    tokens: Tokens,
    post: int,
    token: int,
    rows: np.ndarray,
    looks: np.ndarray,
    tags: np.ndarray,
    size: int,
    features: np.ndarray,
) -> None:
    before, after = token - tokens.offsets[post], tokens.offsets[post + 1] - token - 1
    edge, word, look = np.uint64(1), tokens.hashes[token], looks[rows[token], 0]
    last_tag = tags[token - 1] if before > 0 else MAX_TAGS
    next_look = looks[rows[token + 1], 0] if after > 0 else edge
    features[0] = mix(last_tag, tags[token - 2] if before > 1 else MAX_TAGS)
    features[1] = mix(look, last_tag)
    features[2] = last_tag
    features[3] = tokens.hashes[token - 1] if before > 0 else edge
    features[4] = tokens.hashes[token + 1] if after > 0 else edge
    features[5] = next_look
    features[6] = looks[rows[token + 1], 1] if after > 0 else edge
    features[7] = looks[rows[token + 2], 0] if after > 1 else edge
    features[8] = mix(word, next_look)
    features[9] = mix(word, last_tag)
    for place in range(CONTEXT_FEATURES):
        features[place] = bucket(mix(features[place], WORD_FEATURES + place), size)


@step
def word_share(tagger: TaggerWeights, features: np.ndarray, shares: np.ndarray, row: int) -> None:
    clear_row(shares, row)
    for place in range(WORD_FEATURES):
        add_scaled(shares, row * MAX_TAGS, tagger.weights, features[place], 1.0)


@step
def best_tag(tagger: TaggerWeights, features: np.ndarray, shares: np.ndarray, row: int) -> int:
    """Scores are small integers, so a tag's number fits in a float below its score."""
    best = splat(-1e9)
    for lane in range(0, MAX_TAGS, WIDTH):
        scores = load(shares, row * MAX_TAGS + lane)
        for place in range(CONTEXT_FEATURES):
            scores += load(tagger.weights, features[place] * MAX_TAGS + lane)
        best = larger(best, scores * splat(64) + load(_TAG_NUMBERS, lane))
    return min(int(largest(best)) & 63, len(tagger.coarse) - 1)


@kernel
def _tag(
    tokens: Tokens,
    words: Words,
    tagger: TaggerWeights,
    shares: np.ndarray,
    looks: np.ndarray,
    features: np.ndarray,
    tags: np.ndarray,
) -> None:
    for token in words.fresh:
        row = words.rows[token]
        looks[row, 0], looks[row, 1] = word_features(tokens, token, tagger, features)
        word_share(tagger, features, shares, row)
    size = len(tagger.weights)
    for post in range(len(tokens.cut)):
        for token in range(tokens.offsets[post], tokens.offsets[post + 1]):
            context_features(tokens, post, token, words.rows, looks, tags, size, features)
            tags[token] = best_tag(tagger, features, shares, words.rows[token])
