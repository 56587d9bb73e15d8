"""The hashtags, words and emoji whose presence labels a post as positive or negative."""

import logging
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..model.errors import UmoreError
from ..model.hashing import KeyTable, key_table
from ..model.text.scanner import MENTION, URL
from ..model.text.tokenizer import form_keys, token_forms, tokenize

log = logging.getLogger(__name__)

# Also the columns of every pair of counts.
POSITIVE, NEGATIVE = 0, 1

_SIDE = r'"?(?P<side>(?:pos|neg)(?:itiv[eoai]|ativ[eoai])?)"?'
_SEED = r'"?(?P<seed>.+?)"?'
_BETWEEN = r"(?:\s*[\t,;|]\s*|\s+)"
_LAYOUTS = [
    re.compile(rf"{first}{_BETWEEN}{second}[,;|]*", re.IGNORECASE)
    for first, second in ((_SIDE, _SEED), (_SEED, _SIDE))
]
_MAX_LINE = 200
_MAX_HEADING_LINES = 3
_EXAMPLE = "A line holds positive or negative, a tab, and one hashtag, word or emoji."


@dataclass(frozen=True)
class Seeds:
    """Tokens in the tokenizer's normal form."""

    positive: tuple[str, ...]
    negative: tuple[str, ...]

    def table(self) -> KeyTable:
        """From a seed's key to its side."""
        sides = np.repeat([POSITIVE, NEGATIVE], [len(self.positive), len(self.negative)])
        return key_table(form_keys(self.positive + self.negative), sides)


@cache
def shipped_seeds() -> Seeds:
    path = Path(__file__).with_name("seeds.tsv")
    return parse_seeds(path.read_text("utf-8"), path.name)


def parse_seeds(text: str, origin: str) -> Seeds:
    """Takes either order of columns and any usual separator, under an optional heading."""
    sides: dict[str, int] = {}
    heading = 0
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if not line.strip('\t ,;|"') or line.startswith("# "):
            continue
        place = f"{origin}:{number}"
        layouts = _LAYOUTS if len(line) <= _MAX_LINE else []
        match = next(filter(None, (layout.fullmatch(line) for layout in layouts)), None)
        if match is None:
            heading += 1
            if sides or heading > _MAX_HEADING_LINES or "#" in line:
                raise UmoreError(f"{place}: cannot read {line[:60]!r}. {_EXAMPLE}")
            log.info("%s: taking %r for a heading.", place, line[:60])
            continue
        side = POSITIVE if match["side"].lower().startswith("pos") else NEGATIVE
        if sides.setdefault(_normal_form(match["seed"], place), side) != side:
            raise UmoreError(f"{place}: {match['seed']} is both positive and negative. Keep one.")
    positive, negative = (
        tuple(seed for seed in sides if sides[seed] == side) for side in (POSITIVE, NEGATIVE)
    )
    if not positive or not negative:
        lacking = "negative" if positive else "positive"
        raise UmoreError(f"{origin} has no {lacking} seed, and a score needs both. {_EXAMPLE}")
    return Seeds(positive, negative)


def _normal_form(seed: str, place: str) -> str:
    tokens = tokenize([seed])
    if len(tokens.kinds) != 1 or tokens.kinds[0] in (MENTION, URL):
        raise UmoreError(f"{place}: {seed!r} cannot be a seed. {_EXAMPLE}")
    return token_forms(tokens)[0]
