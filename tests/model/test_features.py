"""Each feature of section 1.2.2 of the paper, on a worked example."""

import zlib
from dataclasses import replace

import numba
import numpy as np
import pytest

from umore.model.analysis import Analyser
from umore.model.features import families as f
from umore.model.features.families import ABSENT, COLUMNS, NEGATIVE, NEUTRAL, NOTHING, POSITIVE
from umore.model.features.sparse import FAMILY_BITS
from umore.model.hashing import key_table
from umore.model.pmi import PmiTable, ngram_key, scoring_table
from umore.model.text.scanner import HASHTAG, MENTION, PUNCTUATION, WORD
from umore.model.text.tagger import COARSE_TAGS
from umore.model.text.tokenizer import form_keys
from umore.model.training.lexicons import emoticons, polarity_table
from umore.model.training.word_features import served_vectors

LEXICON = {"molto": 1, "bello": 1, "interessante": 1, "brutto": -1, "casa": 0}
column_of = numba.njit(lambda family, a, b, c: f.column_of(family, a, b, c))


def key(form):
    return int(form_keys([form]).view(np.int64)[0])


def column(family, *parts):
    parts = [key(part) if isinstance(part, str) else int(part) for part in parts]
    return column_of(family, *parts, *[NOTHING] * (3 - len(parts)))


@pytest.fixture(scope="module")
def extractor(classifier):
    polarities = polarity_table([LEXICON, {"bello": -1}], emoticons())
    return replace(
        classifier.model.extractor, polarities=polarities, lexicons=2, families=f.FAMILIES
    )


@pytest.fixture(scope="module")
def analyse(classifier, extractor):
    analyser, shipped = Analyser(extractor), scoring_table(classifier.model.lexicon)
    return lambda text, topic="", pmi=shipped: next(
        analyser.analyse([text], pmi, [topic], remember_words=False)
    )


def of_family(analysis, family):
    chosen = analysis.sparse.sources % (1 << FAMILY_BITS) == family
    return set(analysis.sparse.columns[chosen].tolist())


def columns(family, *features):
    return {column(family, *parts) for parts in features}


def dense(analysis, extractor, family):
    return analysis.dense[0, extractor.layout.families == family]


def test_topic_is_optional(analyse):
    assert of_family(analyse("ciao", "scuola"), f.TOPIC) == {column(f.TOPIC, zlib.crc32(b"scuola"))}
    assert not of_family(analyse("ciao"), f.TOPIC)


def test_token_count(analyse, extractor):
    analysis = analyse("uno due tre quattro cinque sei sette otto nove")
    assert of_family(analysis, f.TOKEN_COUNT) == {column(f.TOKEN_COUNT, 3)}
    assert dense(analysis, extractor, f.TOKEN_COUNT) == 3


def test_character_ngrams_are_shared_by_words_spelled_alike(analyse):
    cane, pane = (set(analyse(word).spelling.columns.tolist()) for word in ("cane", "pane"))
    assert len(cane) == 1 + 4 + 3 + 2  # The word, then the 3-, 4- and 5-grams of " cane ".
    assert len(cane & pane) == len(["ane", "ne ", "ane "])


def test_word_ngrams_count_once(analyse):
    analysis = analyse("no grazie no grazie")
    ngrams = [
        ("grazie", "no"),
        ("no", "grazie"),
        ("no", "grazie", "no"),
        ("grazie", "no", "grazie"),
    ]
    assert of_family(analysis, f.WORD_NGRAMS) == columns(f.WORD_NGRAMS, *ngrams)
    assert len(set(analysis.sparse.columns)) == len(analysis.sparse.columns)
    assert (analysis.sparse.columns >= COLUMNS).sum() == 2
    assert column(f.WORD_NGRAMS, "grazie") in analysis.spelling.columns


def test_lemma_ngrams(analyse):
    expected = columns(f.LEMMA_NGRAMS, ["gatto"], ["dormire", "gatto"], ["dormire", "gatto", "il"])
    assert expected <= of_family(analyse("i gatti dormono sempre"), f.LEMMA_NGRAMS)


@pytest.mark.parametrize(
    ("text", "kind", "repeats"),
    [
        ("nooo", WORD, True),
        ("ahahah", WORD, True),
        ("!!!", PUNCTUATION, True),
        ("notte", WORD, False),
    ],
)
def test_repeated_characters(analyse, text, kind, repeats):
    assert (column(f.REPETITION, kind) in analyse(text).spelling.columns) == repeats


def test_mention_and_hashtag_counts(analyse):
    found = of_family(analyse("@a ciao #uno #due"), f.MENTIONS_AND_HASHTAGS)
    assert found == columns(f.MENTIONS_AND_HASHTAGS, (MENTION, 1), (HASHTAG, 2))


@pytest.mark.parametrize(("text", "marks"), [("vero?", "?"), ("sì! #ok", "!"), ("no! basta", "")])
def test_final_punctuation(analyse, text, marks):
    expected = {column(f.FINAL_PUNCTUATION, ord(mark)) for mark in marks}
    assert of_family(analyse(text), f.FINAL_PUNCTUATION) == expected


def test_tag_ngrams_and_distribution(analyse, extractor):
    analysis = analyse("la casa è molto bella")
    coarse, fine = analysis.notes.coarse, analysis.notes.fine
    assert [COARSE_TAGS[tag] for tag in coarse] == ["DET", "NOUN", "AUX", "ADV", "ADJ"]
    for family, tags in ((f.COARSE_NGRAMS, coarse), (f.FINE_NGRAMS, fine)):
        ngrams = [tags[start : start + n][::-1] for n in (1, 2, 3) for start in range(6 - n)]
        assert of_family(analysis, family) == columns(family, *ngrams)
    assert dense(analysis, extractor, f.TAG_DISTRIBUTION) == pytest.approx([0.2, 0.2, 0.2, 0])


def test_fine_tags_tell_apart_what_coarse_ones_do_not(analyse):
    definite, indefinite = analyse("il cane").notes, analyse("un cane").notes
    assert definite.coarse[0] == indefinite.coarse[0]
    assert definite.fine[0] != indefinite.fine[0]


def test_emoticons(analyse):
    assert of_family(analyse("niente per noi :("), f.EMOTICONS) == {column(f.EMOTICONS, NEGATIVE)}
    assert of_family(analyse(":-) e :D"), f.EMOTICONS) == {column(f.EMOTICONS, POSITIVE)}


def test_polarity_ngrams_for_each_lexicon(analyse):
    found = of_family(analyse("tutto molto bello"), f.POLARITY_NGRAMS)
    assert column(f.POLARITY_NGRAMS, 0, 3, ABSENT << 4 | POSITIVE << 2 | POSITIVE) in found
    assert column(f.POLARITY_NGRAMS, 1, 3, NEGATIVE) in found


def test_polarity_modifiers(analyse):
    found = of_family(analyse("non è interessante"), f.POLARITY_MODIFIERS)
    assert found == {column(f.POLARITY_MODIFIERS, 0, "non", POSITIVE)}


def test_pmi_is_the_least_and_greatest_of_five_rounded_sums(analyse, extractor, classifier):
    che, bello = form_keys(["che", "bello"])
    both = numba.njit(lambda a, b: ngram_key(a, b))(che, bello)
    scores = key_table(np.array([che, bello, both], np.uint64), np.array([0.4, 2.2, -1.8]) * 1024)
    pmi = PmiTable(scores, *scoring_table(classifier.model.lexicon)[1:])
    assert dense(analyse("che bello", pmi=pmi), extractor, f.PMI).tolist() == [-2, 3]


def test_polarity_distribution_most_frequent_and_thirds(analyse):
    analysis = analyse("molto bello questa casa ma brutto")
    shares = [(0, POSITIVE, 35), (0, NEGATIVE, 15), (0, NEUTRAL, 15)]
    thirds = [(0, 0, POSITIVE), (0, 1, NEUTRAL), (0, 2, NEGATIVE), (1, 1, ABSENT)]
    assert columns(f.POLARITY_DISTRIBUTION, *shares) <= of_family(analysis, f.POLARITY_DISTRIBUTION)
    assert columns(f.POLARITY_THIRDS, *thirds) <= of_family(analysis, f.POLARITY_THIRDS)
    frequent = columns(f.FREQUENT_POLARITY, (0, POSITIVE), (1, NEGATIVE))
    assert of_family(analysis, f.FREQUENT_POLARITY) == frequent


def test_mean_noun_adjective_and_verb_vectors(analyse, extractor):
    cane, osso, mangia = served_vectors(["cane", "osso", "mangia"], extractor.vectors)
    found = dense(analyse("il cane mangia un osso"), extractor, f.MEAN_VECTORS)
    assert found == pytest.approx(np.hstack([(cane + osso) / 2, 0 * cane, mangia]), abs=1e-5)


def test_a_family_can_be_left_out(extractor, classifier):
    analyser = Analyser(replace(extractor, families=("word n-grams",)))
    analysis = next(analyser.analyse(["molto bello!"], scoring_table(classifier.model.lexicon)))
    assert len(analysis.spelling.columns) == 3
    assert (analysis.sparse.columns < COLUMNS).sum() == 3
