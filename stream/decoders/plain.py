"""Any flat row with a text: a table's, or a JSON object of no special shape."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..posts import Post
from .authors import AuthorKeys
from .clock import Clock
from .fields import ROLES, roles_of, simplified
from .values import (
    ADVERT,
    BadRowError,
    Ignored,
    Outcome,
    as_from_x,
    attempt,
    checked_text,
    dig,
    exact_id,
    first_version,
    language,
    parse_json,
)

_FLOAT_ID = re.compile(r"\d+[.,]0+|\d[.,]\d+[eE]\+?\d+|\d[eE]\+\d+")
# A spreadsheet keeps this many digits of a number.
EXACT_DIGITS = 15
_TRUE = frozenset({"true", "vero", "yes", "sì", "si"})
# How pandas, R, databases and spreadsheets write an empty cell.
_NO_VALUE = frozenset({"", "NaN", "nan", "NA", "NULL", "null", "None", "#N/A", "#N/D"})
# A cell that starts with one of these is a formula, unless an apostrophe comes first.
FORMULA_STARTS = tuple("=+-@\t\r\n")


@dataclass
class Reading:
    """What the decoders of one file share: the user's choices, and what they have noticed."""

    chosen: dict[str, str] = field(default_factory=dict)
    authors: AuthorKeys | None = None
    clock: Clock = field(default_factory=Clock)
    archive_notes: dict[str | None, str] = field(default_factory=dict)
    fields_seen: dict[str, None] = field(default_factory=dict)
    ruined_ids: int = 0
    first_ruined_id: str = ""

    def note_fields(self, names: Sequence[str]) -> None:
        if len(self.fields_seen) < 100:
            self.fields_seen.update(dict.fromkeys(name[:40] for name in names[:100] if name))

    def drop_ruined_id(self, value: Any) -> str:
        self.first_ruined_id = self.first_ruined_id or str(value)
        self.ruined_ids += 1
        return ""


class PlainRows:
    """Decodes rows whose values are in the order of `names`. A post with no id gets ""."""

    def __init__(self, names: Sequence[str], reading: Reading, table: bool = False) -> None:
        self.roles = roles = roles_of(names, reading.chosen)
        self._reading, self._table = reading, table
        self._id, self._text = roles.get("id"), roles.get("text")
        self._time, self._hour, self._lang = (roles.get(role) for role in ("time", "hour", "lang"))
        simple = [simplified(name) for name in names]
        self.has_italian_names = not {"testo", "data", "dataora", "lingua"}.isdisjoint(simple)
        # With two names for one role, a row that lacks the first should use the second.
        self.is_unambiguous = all(
            sum(name in ROLES[role] for name in simple) < 2 for role in ("id", "time", "lang")
        )
        self._ours = {"status", "model", "lexicon"} <= set(simple)
        self._twarc = table and any(name.startswith("referencedtweets") for name in simple)
        self._retweet_name = simple[roles["retweet"]] if "retweet" in roles else ""
        extras: dict[str, Callable[[Post, Any], Any]] = {
            "tags": _set_tags,
            "retweet": self._set_retweet,
            "truncated": _set_truncated,
            "edit_of": _set_edit_of,
            "author_key": _set_author_key,
        } | ({"author": self._set_author} if reading.authors else {})
        self._extras = [(roles[role], setter) for role, setter in extras.items() if role in roles]
        self._may_be_no_post = self._text is None or "deleted" in roles or "type" in roles

    def decode_all(self, rows: Sequence[Sequence[Any]]) -> list[Outcome]:
        return [attempt(self.decode, row) for row in rows]

    def decode(self, row: Sequence[Any]) -> Post | Ignored:
        if self._may_be_no_post and (other := self._no_post(row)):
            return other
        post_id = "" if self._id is None else row[self._id]
        if not (type(post_id) is str and post_id.isdecimal() and len(post_id) < 32):
            post_id = self._unusual_id(post_id)
        text = checked_text(row[self._text or 0])
        post = Post(post_id, self._cell_text(text) if self._table else text)
        if self._time is not None and (time := row[self._time]) is not None:
            if self._hour is not None and row[self._hour] and len(str(time)) <= 10:
                time = f"{time} {row[self._hour]}" if ":" not in str(time) else time
            self._reading.clock.read_into(post, time)
        if self._lang is not None and (lang := language(row[self._lang])) not in _NO_VALUE:
            post.lang = lang
        for at, setter in self._extras:
            if row[at] and not (type(row[at]) is str and row[at] in _NO_VALUE):
                setter(post, row[at])
        if ("&" in text or text[:4] == "RT @") and not self._ours and post_id[:5] != "at://":
            as_from_x(post)
        return post

    def _no_post(self, row: Sequence[Any]) -> Post | Ignored | None:
        values = {role: row[at] for role, at in self.roles.items()}
        if values.get("type") == "mock_tweet":
            return ADVERT
        if _is_true(values.get("deleted")) and not values.get("text"):
            return Post(exact_id(self._unusual_id(values.get("id"))), deleted=True)
        if "text" not in values:
            raise BadRowError("text", "the text is missing")
        return None

    def _unusual_id(self, value: Any) -> str:
        if type(value) is str:
            value = value.strip().removeprefix("'") if self._table else value
            if value in _NO_VALUE:
                return ""
            if not _FLOAT_ID.fullmatch(value):
                return exact_id(value)
        elif type(value) is not float:
            return "" if value is None else exact_id(value)
        number = float(str(value).replace(",", "."))
        if number.is_integer() and number < 10**EXACT_DIGITS and "e" not in str(value).lower():
            return str(int(number))
        return self._reading.drop_ruined_id(value) if number == number else ""

    def _cell_text(self, text: str) -> str:
        if self._twarc:
            return text.replace("\\n", "\n")
        if self._ours:
            return re.sub(r"(^|;)'(?=[-=+@\t\r\n'])", r"\1", text)
        return "" if len(text) < 5 and text in _NO_VALUE else text

    def _set_retweet(self, post: Post, value: Any) -> None:
        if isinstance(value, dict):
            post.retweet = True
            post.text = checked_text(value.get("fullText") or value.get("text") or post.text)
        elif self._retweet_name.endswith("id"):
            post.retweet = True
        else:
            # A number under `retweet` is a count of them.
            is_flag = self._retweet_name != "retweet"
            post.retweet = _is_true(value) or (is_flag and str(value) == "1")

    def _set_author(self, post: Post, value: Any) -> None:
        if isinstance(value, dict):
            value = dig(value, "id") or dig(value, "userName") or dig(value, "username")
        if self._reading.authors:
            post.author_key = self._reading.authors(value)


def _is_true(value: Any) -> bool:
    return value is True or (type(value) is str and value.strip().lower() in _TRUE)


def _list(value: Any) -> list[Any]:
    """A JSON list, the same in a cell, or a cell of items with commas between them."""
    if type(value) is not str:
        return value if isinstance(value, list) else [value]
    try:
        return parse_json(value) if value.startswith("[") else value.split(",")
    except BadRowError:
        return [item.strip(" '") for item in value.strip("[]").split(",")]


def _set_tags(post: Post, value: Any) -> None:
    tags = (tag.strip() for tag in _list(value)[:100] if type(tag) is str)
    post.tags = tuple(checked_text(tag[:256]) for tag in tags if tag)


def _set_truncated(post: Post, value: Any) -> None:
    post.truncated = _is_true(value) or str(value) == "1"


def _set_edit_of(post: Post, value: Any) -> None:
    versions = [str(version).removeprefix("'") for version in _list(value)]
    if post.id and versions and not _FLOAT_ID.fullmatch(versions[0]):
        post.edit_of = first_version(post.id, versions)


def _set_author_key(post: Post, value: Any) -> None:
    post.author_key = exact_id(value)
