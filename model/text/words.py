"""Gives each distinct word a row, so that what depends on the word alone is worked out once.

Every stage keeps its own arrays of `CAPACITY` rows and fills those of the `fresh` words. A row
is a pure function of the word, so results do not depend on what was seen before.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..hashing import KeyTable, empty_table, mix, slot_of
from .forms import SHAPES
from .tokenizer import Tokens

# Each row costs a thread about 1.2 kB.
CAPACITY = 40_000


class Words(NamedTuple):
    rows: np.ndarray  # By token.
    fresh: np.ndarray  # The tokens at which a word got its row.


class WordRows:
    """A word is a form with its kind and shape. When the rows run out, all are forgotten."""

    def __init__(self) -> None:
        self._table = empty_table(CAPACITY)
        self._used = 0

    def forget(self) -> None:
        self._table.keys[:] = 0
        self._used = 0

    def assign(self, tokens: Tokens) -> Words:
        if len(tokens.hashes) > CAPACITY:
            raise ValueError(f"A batch may hold at most {CAPACITY} tokens.")
        words = Words(*np.empty((2, len(tokens.hashes)), np.int64))
        while (fresh := _assign(tokens, self._table, self._used, words)) < 0:
            self.forget()
        self._used += fresh
        return Words(words.rows, words.fresh[:fresh])


@kernel
def _assign(tokens: Tokens, table: KeyTable, used: int, words: Words) -> int:
    """Returns how many words were fresh, or -1 if they did not fit."""
    fresh = 0
    for token in range(len(words.rows)):
        key = mix(tokens.hashes[token], tokens.kinds[token] * SHAPES + tokens.shapes[token])
        slot = slot_of(table, key)
        if table.keys[slot] == 0:
            if used + fresh == CAPACITY:
                return -1
            table.keys[slot], table.values[slot] = key, used + fresh
            words.fresh[fresh] = token
            fresh += 1
        words.rows[token] = table.values[slot]
    return fresh
