"""Lemmas, as edits to a form's ending chosen by the form (or its longest known suffix) and tag."""

from typing import NamedTuple

import numpy as np

from ..compiled import kernel, step
from ..hashing import KeyTable, find, hash_chars, mix
from .forms import MAX_FORM
from .tokenizer import Tokens
from .words import CAPACITY, Words

MAX_SUFFIX = 7
MAX_ENDING = 15
# The edit that keeps a word as it was typed, capitals included.
VERBATIM = 0


class LemmaRules(NamedTuple):
    # From `rule_key` to a row of `edits`.
    rules: KeyTable
    # A row holds how many characters to strip, then those to add, padded with zeros.
    edits: np.ndarray


class Lemmas(NamedTuple):
    """By token."""

    keys: np.ndarray
    edits: np.ndarray
    polarities: np.ndarray


class Lemmatizer:
    """`polarities` maps a lemma's key to its polarity in each lexicon."""

    def __init__(self, rules: LemmaRules, polarities: KeyTable) -> None:
        self._rules, self._polarities = rules, polarities
        # By word: the coarse tag that it last had, then the fields of `Lemmas` for that tag.
        self._latest = np.zeros((CAPACITY, 4), np.int64)
        self._spelling = np.empty(MAX_FORM + MAX_ENDING + 2, np.uint32)

    def lemmatize(self, tokens: Tokens, words: Words, coarse: np.ndarray) -> Lemmas:
        lemmas = Lemmas(*np.empty((3, len(coarse)), np.int64))
        _lemmatize(
            tokens,
            words,
            coarse,
            self._rules,
            self._polarities,
            self._latest,
            self._spelling,
            lemmas,
        )
        return lemmas


def spell_lemma(rules: LemmaRules, edit: int, form: str, typed: str) -> str:
    strip, *ending = rules.edits[edit].tolist()
    stem = form[: max(len(form) - strip, 0)]
    return typed if edit == VERBATIM else stem + "".join(map(chr, filter(None, ending)))


@step
def rule_key(chars: np.ndarray, start: int, stop: int, coarse: int, whole: bool) -> int:
    return mix(hash_chars(chars, start, stop), 2 * coarse + whole)


@step
def _choose_edit(tokens: Tokens, token: int, coarse: int, rules: LemmaRules) -> int:
    start, stop = tokens.bounds[token], tokens.bounds[token + 1]
    edit = find(rules.rules, rule_key(tokens.chars, start, stop, coarse, True), -1)
    suffix = max(start + 1, stop - MAX_SUFFIX)
    while edit < 0 and suffix <= stop:
        edit = find(rules.rules, rule_key(tokens.chars, suffix, stop, coarse, False), -1)
        suffix += 1
    return max(edit, VERBATIM)


@kernel
def _lemmatize(
    tokens: Tokens,
    words: Words,
    coarse: np.ndarray,
    rules: LemmaRules,
    polarities: KeyTable,
    latest: np.ndarray,
    spelling: np.ndarray,
    lemmas: Lemmas,
) -> None:
    for token in words.fresh:
        latest[words.rows[token], 0] = -1
    for token in range(len(coarse)):
        row = words.rows[token]
        if latest[row, 0] != coarse[token]:
            edit = _choose_edit(tokens, token, coarse[token], rules)
            size = 0
            for place in range(
                tokens.bounds[token], tokens.bounds[token + 1] - rules.edits[edit, 0]
            ):
                spelling[size] = tokens.chars[place]
                size += 1
            for place in range(1, MAX_ENDING + 1):
                spelling[size] = rules.edits[edit, place]
                size += spelling[size] != 0
            key = hash_chars(spelling, 0, size)
            latest[row, 0], latest[row, 1], latest[row, 2] = coarse[token], key, edit
            latest[row, 3] = find(polarities, key, find(polarities, tokens.hashes[token], 0))
        lemmas.keys[token], lemmas.edits[token] = latest[row, 1], latest[row, 2]
        lemmas.polarities[token] = latest[row, 3]
