"""Replaces listed names with one stand-in, so that who is named cannot change a label."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from ..compiled import kernel, step
from ..hashing import KeyTable, find, hash_chars, key_table, mix
from .forms import CAPITALISED, SHOUTED
from .scanner import WORD
from .tokenizer import Tokens, tokenize

# The tokenizer drops private-use characters, so no text has this form.
STAND_IN = "\ue000"
_STAND_IN = ord(STAND_IN)
_PREFIX, _NAME_IF_CAPITALISED, _NAME = 1, 2, 3


def name_table(names: Iterable[str]) -> KeyTable:
    """A name in lower case matches in any case; one with a capital is also an ordinary word,
    and matches only where it ends in a capitalised word. Each matches as a hashtag too."""
    names = list(names)
    hashtags = ["#" + "".join(filter(str.isalnum, name)).lower() for name in names]
    tokens = tokenize(names + hashtags)
    found: list[tuple[int, int]] = []
    for name, (start, stop) in zip(names + hashtags, pairwise(tokens.offsets), strict=True):
        found += [
            (_PREFIX, _phrase_key(tokens.hashes[start:end])) for end in range(start + 1, stop)
        ]
        kind = _NAME if name.islower() else _NAME_IF_CAPITALISED
        found.append((kind, _phrase_key(tokens.hashes[start:stop])))
    kinds, keys = np.array(sorted(found), np.uint64).reshape(-1, 2).T
    return key_table(keys, kinds)


def mask_names(tokens: Tokens, names: KeyTable) -> Tokens:
    """Rewrites `tokens` in place. Names in a row, as a first name and a surname, become one."""
    return tokens.first(_mask(tokens, names))


@kernel
def _phrase_key(hashes: np.ndarray) -> int:
    key = hashes[0]
    for place in range(1, len(hashes)):
        key = mix(key, hashes[place])
    return key


@step
def _name_end(tokens: Tokens, token: int, stop: int, names: KeyTable) -> int:
    """The end of the longest name that starts at `token`, or `token` if there is none."""
    key, end = tokens.hashes[token], token
    for last in range(token, stop):
        kind = find(names, key, 0)
        capitalised = tokens.shapes[last] & (CAPITALISED | SHOUTED) != 0
        if kind == _NAME or (kind == _NAME_IF_CAPITALISED and capitalised):
            end = last + 1
        if kind == 0 or last + 1 == stop:
            break
        key = mix(key, tokens.hashes[last + 1])
    return end


@kernel
def _mask(tokens: Tokens, names: KeyTable) -> int:
    count = token = written = 0
    for post in range(len(tokens.cut)):
        stop, after_name = tokens.offsets[post + 1], False
        while token < stop:
            end = _name_end(tokens, token, stop, names)
            if end == token:
                first, last = tokens.bounds[token], tokens.bounds[token + 1]
                tokens.bounds[count] = written
                for offset in range(last - first if written < first else 0):
                    tokens.chars[written + offset] = tokens.chars[first + offset]
                written += last - first
                tokens.hashes[count] = tokens.hashes[token]
                tokens.kinds[count], tokens.shapes[count] = (
                    tokens.kinds[token],
                    tokens.shapes[token],
                )
                count += 1
            elif not after_name:
                tokens.bounds[count], tokens.chars[written] = written, _STAND_IN
                tokens.hashes[count] = hash_chars(tokens.chars, written, written + 1)
                tokens.kinds[count], tokens.shapes[count] = WORD, CAPITALISED
                count, written = count + 1, written + 1
            after_name, token = end > token, max(end, token + 1)
        tokens.offsets[post + 1] = count
    tokens.bounds[count] = written
    return count
