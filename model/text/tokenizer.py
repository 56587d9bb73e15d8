"""Splits a batch of posts into tokens, held in flat arrays."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from ..compiled import kernel
from ..hashing import hash_chars
from .characters import MODIFIER, SPACE, character_table
from .forms import MAX_GROWTH, takes_apostrophe, write_form
from .scanner import (
    APOSTROPHE,
    EMOJI,
    MENTION,
    PADDING,
    WORD,
    char_at,
    class_at,
    is_letter,
    next_token,
)

MAX_TOKENS = 256

_composed = partial(normalize, "NFC")


class Tokens(NamedTuple):
    """Post p owns tokens `offsets[p]:offsets[p + 1]`; token t's form is
    `chars[bounds[t]:bounds[t + 1]]`, and `hashes[t]` is that form's key."""

    offsets: np.ndarray
    cut: np.ndarray  # By post: it went on after MAX_TOKENS.
    hashes: np.ndarray
    kinds: np.ndarray  # WORD, HASHTAG and so on, from `scanner`.
    shapes: np.ndarray  # CAPITALISED and so on, from `forms`.
    bounds: np.ndarray
    chars: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    def first(self, count: int) -> "Tokens":
        """Without the room that a kernel left unused."""
        by_token = (self.hashes[:count], self.kinds[:count], self.shapes[:count])
        bounds = self.bounds[: count + 1]
        return Tokens(self.offsets, self.cut, *by_token, bounds, self.chars[: bounds[-1]])


def tokenize(texts: Sequence[str]) -> Tokens:
    """A run of handles, or of one emoji, is a single token."""
    composed = list(map(_composed, texts))
    lengths = np.fromiter(map(len, composed), np.int64, len(composed))
    padded = (" " * PADDING).join(["", *composed, ""]).encode("utf-32-le", "surrogatepass")
    text = np.frombuffer(padded, np.uint32).copy()
    room = int(np.minimum(lengths, MAX_TOKENS).sum()) + 1
    tokens = Tokens(
        offsets=np.zeros(len(texts) + 1, np.int64),
        cut=np.zeros(len(texts), np.bool_),
        hashes=np.empty(room, np.uint64),
        kinds=np.empty(room, np.uint8),
        shapes=np.empty(room, np.uint8),
        bounds=np.empty(room + 1, np.int64),
        chars=np.empty(len(text) * MAX_GROWTH, np.uint32),
    )
    return tokens.first(_split(text, lengths, character_table(), tokens))


def token_forms(tokens: Tokens) -> list[str]:
    """The form of every token in the batch."""
    chars, bounds = tokens.chars.tobytes().decode("utf-32-le"), tokens.bounds.tolist()
    return [chars[start:stop] for start, stop in pairwise(bounds)]


def post_forms(tokens: Tokens) -> list[list[str]]:
    forms = token_forms(tokens)
    return [forms[start:stop] for start, stop in pairwise(tokens.offsets.tolist())]


def tokens_of_forms(forms: Sequence[str]) -> Tokens:
    """One post of plain words, from strings that are already in normal form."""
    chars = np.frombuffer(bytearray("".join(forms), "utf-32-le"), np.uint32)
    bounds, keys = np.cumsum([0, *map(len, forms)]), np.empty(len(forms), np.uint64)
    _hash_forms(chars, bounds, keys)
    plain = np.zeros(len(forms), np.uint8)
    return Tokens(
        np.array([0, len(forms)]), np.zeros(1, np.bool_), keys, plain, plain, bounds, chars
    )


def form_keys(forms: Sequence[str]) -> np.ndarray:
    return tokens_of_forms(forms).hashes


@kernel
def _hash_forms(chars: np.ndarray, bounds: np.ndarray, keys: np.ndarray) -> None:
    for index in range(len(keys)):
        keys[index] = hash_chars(chars, bounds[index], bounds[index + 1])


@kernel
def _split(text: np.ndarray, lengths: np.ndarray, table: np.ndarray, tokens: Tokens) -> int:
    for position in range(len(text)):
        text[position] = table[min(text[position], len(table) - 1)]
    count, post_end = 0, 0
    tokens.bounds[0] = 0
    for post in range(len(lengths)):
        start = post_end + PADDING
        post_end = start + lengths[post]
        first_token, in_quotes = count, False
        while start < post_end:
            if class_at(text, start) == SPACE or class_at(text, start) == MODIFIER:
                start += 1
                continue
            if count - first_token == MAX_TOKENS:
                tokens.cut[post] = True
                break
            kind, end = next_token(text, start)
            if kind == WORD:
                end += takes_apostrophe(text, start, end, in_quotes)
            elif char_at(text, start) == APOSTROPHE:
                in_quotes = end == start + 1 and is_letter(text, end)
            first = tokens.bounds[count]
            stop, shape = write_form(text, start, end, kind, tokens.chars, first)
            key = hash_chars(tokens.chars, first, stop)
            start = end
            repeated = count > first_token and tokens.hashes[count - 1] == key
            if repeated and (kind == MENTION or kind == EMOJI):
                continue
            tokens.hashes[count], tokens.kinds[count], tokens.shapes[count] = key, kind, shape
            count += 1
            tokens.bounds[count] = stop
        tokens.offsets[post + 1] = count
    return count
