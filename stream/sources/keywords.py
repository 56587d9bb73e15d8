"""Which Bluesky posts to keep. Jetstream filters by neither language nor word."""

import re
import unicodedata
from collections.abc import Iterable
from importlib.resources import files

from .terms import Terms, merged

_MOST_TAG_CHARS = 35
_MARKS = re.compile("[\u0300-\u036f\ufe0f]")
_LINK = re.compile(r"https?://\S+")
_WORD = re.compile(r"\w+'?")


class Keywords:
    """Whole words, whatever their case and accents. `voto` finds `#voto`, but not the reverse."""

    def __init__(self, terms: Terms) -> None:
        by_tag = {tag: [] for tag in merged(*terms.values())}
        for term, tags in terms.items():
            for tag in tags:
                by_tag[tag].append(_pattern(_folded(term)))
        self._patterns = {tag: re.compile("|".join(parts)) for tag, parts in by_tag.items()}

    def tags(self, text: str, hashtags: Iterable[str] = ()) -> tuple[str, ...]:
        """`hashtags` are those that a post carries beside its text."""
        folded = _folded(" #".join([_LINK.sub(" ", text), *hashtags]))
        return tuple(tag for tag, pattern in self._patterns.items() if pattern.search(folded))


def _folded(text: str) -> str:
    return _MARKS.sub("", unicodedata.normalize("NFD", text.casefold())).replace("’", "'")


def _pattern(term: str) -> str:
    before = r"(?<!\w)" if re.match(r"\w", term) else ""
    after = r"(?!\w)" if re.search(r"\w$", term) else ""
    return before + r"\s+".join(map(re.escape, term.split())) + after


class Language:
    def __init__(self, code: str) -> None:
        self._code = code.strip().lower().partition("-")[0]
        # The model's own list of telling words, read without the cost of importing the model.
        rows = files("umore.model").joinpath("text/markers.tsv").read_text("utf-8").splitlines()
        words = {row.split()[0]: set(row.split()[1:]) for row in rows}
        self._own = words.pop(self._code, set())
        self._others = set().union(*words.values()) - self._own

    def among(self, declared: Iterable[str]) -> str | None:
        """The tag, such as it-IT, by which a post declares our language."""
        for tag in declared:
            if self._code in ("any", tag.lower().partition("-")[0]):
                return tag[:_MOST_TAG_CHARS]
        return None

    def likely(self, text: str) -> bool:
        """For a post that declares none. Most are in English, so doubt goes against it."""
        words = _WORD.findall(text.lower().replace("’", "'"))
        own = sum(word in self._own for word in words)
        return self._code == "any" or own > 1 + sum(word in self._others for word in words)
