"""Polarity lexicons: reading them, translating the English ones, and packing them for a model."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ..features.families import EMOTICON_LEXICON, NEGATIVE, NEUTRAL, POSITIVE
from ..hashing import KeyTable, key_table
from ..text.tokenizer import form_keys, post_forms, tokenize
from .datasets import required, table

# From a word's normal form to its polarity, between -1 and 1.
Lexicon = dict[str, float]

# A weaker polarity is neutral.
POLAR = 0.25
_SIGNS = {"positive": 1.0, "negative": -1.0}
_TEI = "{http://www.tei-c.org/ns/1.0}"


def lexicon_of(entries: Iterable[tuple[str, float]]) -> Lexicon:
    """Phrases are left out, and a word that is listed twice gets its mean."""
    entries = list(entries)
    scores = defaultdict(list)
    words = post_forms(tokenize([word for word, _ in entries]))
    for forms, (_, score) in zip(words, entries, strict=True):
        if len(forms) == 1:
            scores[forms[0]].append(score)
    return {form: sum(values) / len(values) for form, values in scores.items()}


def opener(folder: Path) -> Lexicon:
    rows = (line.split(";") for path in _files(folder / "opener", "*.csv") for line in _lines(path))
    return lexicon_of((row[4], _SIGNS.get(row[2], 0.0)) for row in rows)


def mpqa(folder: Path) -> Lexicon:
    text = "\n".join(_lines(folder / "mpqa_en/subjclueslen1-HLTEMNLP05.tff"))
    entries = re.findall(r"word1=(\S+) .*priorpolarity=(\w+)", text)
    return lexicon_of((word, _SIGNS.get(polarity, 0.0)) for word, polarity in entries)


def bing_liu(folder: Path) -> Lexicon:
    return lexicon_of(
        (word, sign)
        for polarity, sign in _SIGNS.items()
        for word in _lines(folder / f"bingliu_en/{polarity}-words.txt")
        if not word.startswith(";")
    )


def sentix(folder: Path) -> Lexicon:
    rows = table(folder / "sentix/sentix_v.3.1.1.csv")
    return lexicon_of((row["lemma"], float(row["score"])) for row in rows)


def elita(folder: Path, dimension: str = "valenza") -> Lexicon:
    """Valence is rated from 1 to 9, and emotions from 0 to 1."""
    rows = csv.reader(_lines(folder / "elita/ELIta_INTENSITY.txt"))
    centre, reach = (5, 4) if dimension == "valenza" else (0, 1)
    return lexicon_of((r[0], (float(r[2]) - centre) / reach) for r in rows if r[1] == dimension)


def hurtlex(folder: Path) -> Lexicon:
    rows = table(folder / "hurtlex/hurtlex_IT.tsv", "\t", quoted=False)
    return lexicon_of((r["lemma"], -1.0 if r["level"] == "conservative" else -0.5) for r in rows)


def emoji(folder: Path) -> Lexicon:
    return lexicon_of(
        (
            row["Emoji"],
            (int(row["Positive"]) - int(row["Negative"])) / (int(row["Occurrences"]) + 3),
        )
        for row in table(folder / "emoji/Emoji_Sentiment_Data_v1.0.csv")
    )


def emoticons() -> Lexicon:
    rows = map(str.split, _lines(Path(__file__).with_name("emoticons.tsv")))
    return lexicon_of((face, _SIGNS[polarity]) for polarity, *faces in rows for face in faces)


def dictionary(folder: Path) -> dict[str, list[str]]:
    """From an English word to its Italian translations, the most usual first."""
    translations = defaultdict(list)
    for path in _files(folder / "dict_xling", "*.tsv"):
        for english, italian in map(str.split, _lines(path)):
            translations[english].append(italian)
    for english, italian in _tei_pairs(folder / "dict_freedict/eng-ita.tei"):
        translations[english].append(italian)
    for italian, english in _tei_pairs(folder / "dict_freedict/ita-eng.tei"):
        translations[english].append(italian)
    return dict(translations)


def translate(english: Lexicon, translations: Mapping[str, list[str]]) -> tuple[Lexicon, float]:
    """The lexicon with each word's first three translations, and the share that had any."""
    covered = [word for word in english if word in translations]
    entries = ((italian, english[word]) for word in covered for italian in translations[word][:3])
    return lexicon_of(entries), len(covered) / len(english)


def polarity_class(score: float) -> int:
    return POSITIVE if score >= POLAR else NEGATIVE if score <= -POLAR else NEUTRAL


def polarity_table(lexicons: Sequence[Lexicon], faces: Lexicon) -> KeyTable:
    packed: Counter[str] = Counter()
    for place, lexicon in [*enumerate(lexicons), (EMOTICON_LEXICON, faces)]:
        for form, score in lexicon.items():
            packed[form] += polarity_class(score) << 2 * place
    return key_table(form_keys(list(packed)), np.array(list(packed.values())))


def _tei_pairs(path: Path) -> Iterable[tuple[str, str]]:
    for entry in ElementTree.parse(required(path)).iter(f"{_TEI}entry"):
        headword = entry.findtext(f".//{_TEI}orth", "").lower()
        yield from ((headword, quote.text or "") for quote in entry.iter(f"{_TEI}quote"))


def _files(folder: Path, pattern: str) -> list[Path]:
    return sorted(required(folder).glob(pattern))


def _lines(path: Path) -> list[str]:
    # Bing Liu's list has one Latin-1 word.
    return [line for line in required(path).read_text("utf-8", "replace").splitlines() if line]
