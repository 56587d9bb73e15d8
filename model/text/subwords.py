"""The character n-grams of a word."""

import numpy as np

from ..compiled import step
from ..hashing import mix
from .forms import MAX_FORM
from .tokenizer import Tokens

SHORTEST, LONGEST = 3, 5
MAX_SUBWORDS = (MAX_FORM + 2) * (LONGEST - SHORTEST + 1)


@step
def subword_keys(tokens: Tokens, token: int, keys: np.ndarray) -> int:
    """Writes a key for each n-gram of the form between two blanks, and returns how many."""
    start, stop = tokens.bounds[token], tokens.bounds[token + 1]
    count = 0
    for first in range(start - 1, stop):
        key = np.uint64(0)
        for place in range(first, min(first + LONGEST, stop + 1)):
            key = mix(key, tokens.chars[place] if start <= place < stop else np.uint32(32))
            keys[count] = key
            count += place - first + 1 >= SHORTEST
    return count
