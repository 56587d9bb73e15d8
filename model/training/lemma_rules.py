"""Learns the lemmatizer's edits by vote."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from os.path import commonprefix

import numpy as np

from ..compiled import kernel
from ..hashing import key_table
from ..text.lemmas import MAX_ENDING, MAX_SUFFIX, LemmaRules, rule_key
from ..text.tagger import ADJECTIVE, COARSE_TAGS, NOUN, VERB
from .treebanks import Word

# Where conventions differ, a tweet's lemma outvotes this many from edited text.
TWEET_WEIGHT = 8
MIN_SUFFIX_VOTES = 3

Edit = tuple[int, str] | None  # How much to strip and what to add; None is verbatim.
Votes = dict[tuple[str, int], Counter[Edit]]


def lemma_rules(
    forms: list[str], words: list[Word], tweet_words: int, common_forms: Iterable[str]
) -> LemmaRules:
    """The first `tweet_words` words come from tweets. `common_forms` are from untagged text."""
    by_form: Votes = defaultdict(Counter)
    for place, (form, word) in enumerate(zip(forms, words, strict=True)):
        for edit in _right_edits(form, word):
            weight = TWEET_WEIGHT if place < tweet_words else 1
            by_form[form, COARSE_TAGS.index(word.coarse)][edit] += weight
    # Unseen words are like rare ones, so for suffixes each form has one vote.
    by_suffix: Votes = defaultdict(Counter)
    for (form, coarse), votes in by_form.items():
        winners = [edit for edit, count in votes.items() if count == max(votes.values())]
        for size in range(min(MAX_SUFFIX, len(form) - 1) + 1):
            fitting = (edit for edit in winners if edit is None or edit[0] <= size)
            by_suffix[form[len(form) - size :], coarse].update(fitting)

    known = {(word.lemma, COARSE_TAGS.index(word.coarse)) for word in words}
    by_form = dict(_guesses(common_forms, by_suffix, known)) | by_form

    numbers: dict[Edit, int] = {None: 0}
    keys, values = [], []
    for whole, table in ((True, by_form), (False, by_suffix)):
        for (text, coarse), votes in table.items():
            if votes.total() >= (1 if whole else MIN_SUFFIX_VOTES):
                keys.append(_key(np.array(list(map(ord, text)), np.uint32), coarse, whole))
                values.append(numbers.setdefault(votes.most_common(1)[0][0], len(numbers)))
    edits = np.zeros((len(numbers), 1 + MAX_ENDING), np.int32)
    for edit, number in numbers.items():
        strip, ending = edit or (0, "")
        edits[number, : 1 + len(ending)] = [strip, *map(ord, ending)]
    return LemmaRules(key_table(np.array(keys, np.uint64), np.array(values)), edits)


def _guesses(
    forms: Iterable[str], by_suffix: Votes, known: set[tuple[str, int]]
) -> Iterator[tuple[tuple[str, int], Counter[Edit]]]:
    """The likeliest edit that leads to a known lemma: dormo is dormire, as there is no dormare."""
    for form, coarse in product(filter(str.isalpha, forms), (NOUN, ADJECTIVE, VERB)):
        suffixes = (form[start:] for start in range(max(1, len(form) - MAX_SUFFIX), len(form)))
        edits = (
            edit
            for suffix in suffixes
            for edit, votes in by_suffix.get((suffix, coarse), Counter()).most_common(4)
            if edit and votes > 1 and (form[: len(form) - edit[0]] + edit[1], coarse) in known
        )
        if edit := next(edits, None):
            yield (form, coarse), Counter([edit])


def _right_edits(form: str, word: Word) -> list[Edit]:
    stem = len(commonprefix([form, word.lemma]))  # noqa: RUF071
    ending = word.lemma[stem:]
    if word.lemma == word.typed:
        return [(0, ""), None] if word.lemma == form else [None]
    return [(len(form) - stem, ending)] if len(ending) <= MAX_ENDING else []


@kernel
def _key(chars: np.ndarray, coarse: int, whole: bool) -> int:
    return rule_key(chars, 0, len(chars), coarse, whole)
