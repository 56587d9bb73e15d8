"""Tagged sentences from CoNLL-U files."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..text.scanner import WORD
from ..text.tokenizer import post_forms, tokenize
from .datasets import required


class Word(NamedTuple):
    typed: str
    lemma: str
    coarse: str
    fine: str


Sentence = list[Word]


def read_treebank(path: Path, contracted: bool = False) -> list[Sentence]:
    """UD splits `della` into `di la`. With `contracted` it stays whole, as a tweet has it,
    with the tags of its first part."""
    blocks = required(path).read_text("utf-8").strip().split("\n\n")
    return [list(_words(block, contracted)) for block in blocks]


def training_sentences(folder: Path) -> tuple[list[Sentence], list[Sentence]]:
    """Tweets and edited text, each in both spellings where they differ, less any sentence that
    is also among PoSTWITA's dev or test tweets."""
    held_out = {
        key
        for split in ("dev", "test")
        for key in _keys(read_treebank(folder / f"it_postwita-ud-{split}.conllu", True))
    }
    tweets: list[Sentence] = []
    edited: list[Sentence] = []
    for path in sorted(folder.glob("*.conllu")):
        whole, split = read_treebank(path, contracted=True), read_treebank(path)
        kept = tweets if "postwita" in path.name or "twittiro" in path.name else edited
        for key, as_typed, as_split in zip(_keys(whole), whole, split, strict=True):
            if key not in held_out:
                kept += [as_typed] if as_typed == as_split else [as_typed, as_split]
    return tweets, edited


def _keys(sentences: list[Sentence]) -> list[str]:
    """A sentence's first letters, which a retweet or a cut copy shares."""
    tokens = tokenize([" ".join(word.typed for word in sentence) for sentence in sentences])
    is_word = iter(tokens.kinds == WORD)
    return [
        "".join(form for form in forms if next(is_word) and form != "rt")[:40] or " ".join(forms)
        for forms in post_forms(tokens)
    ]


def _words(block: str, contracted: bool) -> Iterator[Word]:
    rows = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
    covered = 0
    for place, (number, *fields) in enumerate(rows):
        if "-" in number and contracted:
            covered = int(number.partition("-")[2])
            _, _, lemma, coarse, fine, *_ = rows[place + 1]
            yield Word(fields[0], lemma, coarse, "EA" if fine == "E" else fine)
        elif number.isdigit() and int(number) > covered:
            yield Word(*fields[:4])
