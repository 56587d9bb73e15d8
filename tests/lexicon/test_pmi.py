from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lexicons import COMMON, lexicon_from, seeded_texts

from umore.model.pmi import PmiLexicon, blend, pmi_sums, scoring_table
from umore.model.text.tokenizer import tokenize

PROBES = [text.rsplit(" ", 1)[0] for text in seeded_texts(200, seed=9)]


@cache
def base():
    negations = [f"non il sole n{n} #schifo" for n in range(20)]
    phrases = [f"il treno di oggi che n{n} #gioia" for n in range(20)]
    return lexicon_from(seeded_texts(2000) + negations + phrases)


def sums(texts, grown=None):
    out = np.full((len(texts), 5), np.nan, np.float32)
    pmi_sums(tokenize(texts), scoring_table(base(), grown), out)
    return out


@given(st.lists(st.sampled_from([*COMMON, "il treno di oggi che", "sole", "ignoto"]), max_size=9))
def test_sums_equal_a_naive_look_up(pieces):
    scores = dict(zip(base().terms(), base().scores.tolist(), strict=True))
    words = " ".join(pieces).split()
    expected = [
        sum(scores.get(" ".join(words[i : i + n]), 0) for i in range(len(words) - n + 1))
        for n in range(1, 6)
    ]
    assert sums(["il treno", " ".join(words)])[1] == pytest.approx(expected, abs=0.03)


def test_a_negated_word_has_its_own_score():
    plain, negated, after_a_comma = sums(["sole", "non sole", "non, sole"])[:, 0]
    assert negated < 0 < after_a_comma < plain


@pytest.mark.parametrize("texts", [[], seeded_texts(100)])
def test_a_lexicon_survives_as_arrays(texts):
    lexicon = lexicon_from(texts, "7-abcdef")
    copy = PmiLexicon.from_arrays(lexicon.to_arrays())
    assert (copy.version, copy.terms()) == ("7-abcdef", lexicon.terms())
    assert len(copy.terms()) == len(lexicon)


def test_an_empty_snapshot_changes_nothing_and_ten_posts_next_to_nothing():
    assert np.array_equal(sums(PROBES, lexicon_from([])), sums(PROBES))
    assert sums(PROBES, lexicon_from(seeded_texts(10, 1))) == pytest.approx(sums(PROBES), abs=0.1)


def test_a_new_word_beside_negative_seeds_moves_a_post_with_no_seed():
    grown = lexicon_from([f"che zorblax n{n} #schifo" for n in range(30)])
    assert sums(["zorblax"])[0, 0] == 0
    assert sums(["zorblax"], grown)[0, 0] < -2


def test_twenty_times_the_posts_keep_the_scale():
    before, after = sums(PROBES), sums(PROBES, lexicon_from(seeded_texts(40_000, 2)))
    assert (after.std(0) <= 1.5 * before.std(0) + 0.25).all()  # The features are whole bits.
    assert after.mean(0) == pytest.approx(before.mean(0), abs=0.3)


def test_a_flood_cannot_turn_a_well_attested_word():
    flood = lexicon_from([f"il sole di oggi s{n} #schifo" for n in range(20_000)])
    keys, scores = blend(base(), flood)
    for word, allowance in (("sole", 1.5), ("oggi", 0.3), ("città", 0.3)):
        row = base().terms().index(word)
        [after] = scores[keys == base().keys[row]]
        assert after == pytest.approx(base().scores[row], abs=allowance)
