"""The sparse features that depend on a word alone."""

from typing import NamedTuple

import numpy as np

from ..compiled import kernel, step
from ..text.forms import ELONGATED
from ..text.subwords import MAX_SUBWORDS, subword_keys
from ..text.tokenizer import Tokens
from .families import CHARACTER_NGRAMS, NOTHING, REPETITION, WORD_NGRAMS, column_of, uses


class Columns(NamedTuple):
    """Row r has the features `columns[starts[r]:starts[r + 1]]`."""

    starts: np.ndarray
    columns: np.ndarray


def spelling_features(tokens: Tokens, chosen: np.ndarray, mask: int) -> Columns:
    """A row for each of the chosen tokens."""
    room = 3 * int((tokens.bounds[chosen + 1] - tokens.bounds[chosen] + 2).sum())
    features = Columns(np.zeros(len(chosen) + 1, np.int64), np.empty(room, np.int32))
    _spell(tokens, chosen, mask, np.empty(MAX_SUBWORDS, np.uint64), features)
    return Columns(features.starts, features.columns[: features.starts[-1]])


@step
def _repeats_itself(tokens: Tokens, token: int) -> bool:
    """As in "nooo", "!!!" and "ahaha"."""
    matching = 0
    for place in range(tokens.bounds[token] + 2, tokens.bounds[token + 1]):
        matching = matching + 1 if tokens.chars[place] == tokens.chars[place - 2] else 0
        if matching == 3:
            return True
    return tokens.shapes[token] & ELONGATED != 0


@kernel
def _spell(tokens: Tokens, chosen: np.ndarray, mask: int, keys: np.ndarray, out: Columns) -> None:
    count = 0
    for row in range(len(chosen)):
        token = chosen[row]
        if uses(mask, WORD_NGRAMS):
            out.columns[count] = column_of(WORD_NGRAMS, tokens.hashes[token], NOTHING, NOTHING)
            count += 1
        if uses(mask, REPETITION) and _repeats_itself(tokens, token):
            out.columns[count] = column_of(REPETITION, tokens.kinds[token], NOTHING, NOTHING)
            count += 1
        if uses(mask, CHARACTER_NGRAMS):
            for place in range(subword_keys(tokens, token, keys)):
                out.columns[count] = column_of(CHARACTER_NGRAMS, keys[place], NOTHING, NOTHING)
                count += 1
        out.starts[row + 1] = count
