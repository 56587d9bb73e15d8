import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from umore.model.text import scanner
from umore.model.text.forms import CAPITALISED, ELONGATED, MAX_FORM, SHOUTED
from umore.model.text.names import STAND_IN, mask_names, name_table
from umore.model.text.tokenizer import MAX_TOKENS, form_keys, post_forms, token_forms, tokenize

PIECES = [
    *"aeèxDh'’#@:;)(-_.<3^! \n/1",
    "http://",
    "www.",
    "👍",
    "🏽",
    "\u200d",
    "🇮",
    "\u0300",
    "pd",
]
TEXTS = st.one_of(
    st.text(st.characters(), max_size=40),
    st.lists(st.sampled_from(PIECES), max_size=30).map("".join),
)


def forms(text):
    return token_forms(tokenize([text]))


@pytest.mark.parametrize(
    "text",
    [
        "Non è un’ottima idea",
        "Non è un'ottima idea",
        "non e' un'ottima idea",
        "NON É UN`OTTIMA IDEA",
        unicodedata.normalize("NFD", "Non è un’ottima idea"),
    ],
)
def test_spellings_of_one_sentence_give_the_same_tokens(text):
    assert forms(text) == ["non", "è", "un'", "ottima", "idea"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("perche' c'e' un po' di citta'", "perché c' è un po' di città"),
        ("ha detto 'basta' e perchè", "ha detto ' basta ' e perché"),
        ("grazie❤️ e ❤", "grazie ❤ e ❤"),
        ("👍🏽🤦‍♀️🇮🇹🇫🇷", "👍 🤦‍♀ 🇮🇹 🇫🇷"),
        ("💓" * 40, "💓"),
        ("#CheSchifo #felicità#ora", "#cheschifo #felicità #ora"),
        ("vedi https://example.org/p#gioia, ok", "vedi <url> , ok"),
        ("@uno @due_3 @tre.bsky.social ciao", "@user ciao"),
        ("niente per noi :( :-))) <3 xD ^_^ -.-", "niente per noi :( :) <3 xd ^_^ -.-"),
        ("nota:Domani <30 anni", "nota : domani < 30 anni"),
        ("bellllooooo nooo!!! ma...", "bello no ! ma …"),
        ("3,5% alle 21:30", "3,5 % alle 21:30"),
        ("𝐁𝐞𝐥𝐥𝐨 mezzo\ud83d", "bello mezzo"),
    ],
)
def test_tokens(text, expected):
    assert forms(text) == expected.split(" ")


def test_kinds_and_shapes_keep_what_the_form_drops():
    tokens = tokenize(["Che BELLO siii #Ok @a www.example.org 😀 :) 12 ?"])
    kinds = [
        "WORD",
        "WORD",
        "WORD",
        "HASHTAG",
        "MENTION",
        "URL",
        "EMOJI",
        "EMOTICON",
        "NUMBER",
        "PUNCTUATION",
    ]
    assert tokens.kinds.tolist() == [getattr(scanner, kind) for kind in kinds]
    assert tokens.shapes[:4].tolist() == [CAPITALISED, SHOUTED, ELONGATED, CAPITALISED]


def test_a_long_post_is_cut_and_flagged():
    tokens = tokenize(["a b " * 6000, "breve", "x" + "ab" * 5000])
    assert tokens.lengths.tolist() == [MAX_TOKENS, 1, 1]
    assert tokens.cut.tolist() == [True, False, False]
    assert len(token_forms(tokens)[-1]) == MAX_FORM


@given(st.lists(TEXTS, max_size=6))
def test_a_post_does_not_depend_on_its_neighbours(texts):
    assert post_forms(tokenize(texts)) == [forms(text) for text in texts]


@given(TEXTS)
def test_forms_are_not_blank_and_match_their_keys(text):
    tokens = tokenize([text])
    assert all(form and not any(map(str.isspace, form)) for form in token_forms(tokens))
    assert np.array_equal(form_keys(token_forms(tokens)), tokens.hashes)


@given(TEXTS)
def test_decomposed_accents_change_nothing(text):
    assert forms(unicodedata.normalize("NFD", text)) == forms(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bravo Tizio Caio!", "bravo * !"),
        ("#tizio e TIZIO", "* e *"),
        ("vota Campo Largo", "vota *"),
        ("un campo largo", "un campo largo"),
        ("#CampoLargo e Campo", "* e campo"),
    ],
)
def test_names_become_one_stand_in(text, expected):
    tokens = mask_names(
        tokenize(["tizio", text, "fine"]), name_table(["tizio", "caio", "Campo Largo"])
    )
    assert post_forms(tokens) == [[STAND_IN], expected.replace("*", STAND_IN).split(), ["fine"]]


@given(st.lists(TEXTS, max_size=4))
def test_masking_names_keeps_every_other_token(texts):
    before = post_forms(tokenize(texts))
    after = post_forms(mask_names(tokenize(texts), name_table(["pd"])))
    names = (STAND_IN, "pd", "#pd")
    assert [[f for f in post if f not in names] for post in before] == [
        [f for f in post if f != STAND_IN] for post in after
    ]
