"""Results as CSV that a spreadsheet opens with its accents right and no text live as a formula."""

import csv
import io
import logging
import re
from typing import Any

import msgspec

from ...model.predictions import LABELS, Scores
from ..decoders.plain import EXACT_DIGITS
from ..labelling import Labelled
from ..results import Result
from .json_output import encode_json

COLUMNS = (
    *("id", "created_at", "text", "status", "reason", "polarity", "subjective", "ironic"),
    *(f"score_{label}" for label in LABELS),
    *("tags", "retweet", "truncated", "edit_of", "model", "lexicon", "deleted"),
)
_FLAGS = {True: "true", False: "false", None: ""}
_NO_SCORES = Scores()
# A text's own leading apostrophe is guarded too, so that taking guards off restores any text.
_RISKY_STARTS = frozenset("=+-@\t\r\n' ")
_RISKY_START = re.compile(r" *[-=+@\t\r\n']")
# Excel in Italy splits a comma-separated line at its semicolons, quotes or not.
_RISKY_MIDDLE = re.compile(r";(?=[ ']*(=|[-+@][^;(|]{0,30}\w\s*[(|]))")
_NUMBER = re.compile(r"-\d+([.,]\d+)?")

log = logging.getLogger(__name__)


def inert(text: str) -> str:
    """With an apostrophe before whatever a spreadsheet would run."""
    if ";" in text:
        text = _RISKY_MIDDLE.sub(";'", text)
    return "'" + text if text[:1] in _RISKY_STARTS and _RISKY_START.match(text) else text


class CsvEncoder:
    """`carried` names the input's columns that follow ours."""

    def __init__(self, delimiter: str, excel: bool, explain: bool, carried: list[str]) -> None:
        self._delimiter = ";" if excel and delimiter == "," else delimiter
        self._excel, self._explain, self._carried = excel, explain, carried
        self._known = set(carried)

    def header(self) -> bytes:
        ours = [*COLUMNS, *["explanation"] * self._explain]
        theirs = [f"input_{name}" if name.lower() in ours else name for name in self._carried]
        # Without the byte-order mark, Excel reads UTF-8 as Windows-1252.
        return "\ufeff".encode() + self._lines([ours + [inert(name) for name in theirs]])

    def encode(self, labelled: Labelled, inputs: list[dict[str, Any]] | None) -> bytes:
        rows = [self._row(result) for result in labelled.results]
        for row, fields in zip(rows, inputs or (), strict=False):
            row += self._carry(fields)
        for post_id in labelled.deleted:
            cells = {"id": self._id(post_id), "status": "deleted", "deleted": "true"}
            padding = [""] * (self._explain + len(self._carried))
            rows.append([cells.get(name, "") for name in COLUMNS] + padding)
        return self._lines(rows)

    def _row(self, result: Result) -> list[Any]:
        scores = result.scores or _NO_SCORES
        row = [
            self._id(result.id),
            result.created_at,
            inert(result.text),
            result.status,
            result.reason,
            result.polarity,
            _FLAGS[result.subjective],
            _FLAGS[result.ironic],
            *self._scores(scores),
            inert(",".join(result.tags)) if result.tags else "",
            _FLAGS[result.retweet],
            _FLAGS[result.truncated],
            result.edit_of and self._id(result.edit_of),
            result.model,
            result.lexicon,
            "",
        ]
        if self._explain:
            row.append(result.explanation and msgspec.json.encode(result.explanation).decode())
        return row

    def _scores(self, scores: Scores) -> list[str]:
        # msgspec prints numbers several times faster than `repr`, and just as the JSON has them.
        printed = msgspec.json.encode(msgspec.structs.astuple(scores)).decode()[1:-1]
        cells = printed.replace("null", "").split(",")
        return [cell.replace(".", ",") for cell in cells] if self._excel else cells

    def _id(self, text: str) -> str:
        if text.isdecimal():
            return "'" + text if self._excel and len(text) > EXACT_DIGITS - 4 else text
        return inert(text)

    def _carry(self, fields: dict[str, Any]) -> list[str]:
        if not self._known.issuperset(fields):
            late = [name for name in fields if name not in self._known]
            log.warning("The CSV has no column for %s: write JSON Lines to keep them.", late)
            self._known.update(late)
        cells = []
        for value in map(fields.get, self._carried):
            text = value if isinstance(value, str) else encode_json(value).decode()
            cells.append(
                "" if value is None else text if _NUMBER.fullmatch(text) else self._id(text)
            )
        return cells

    def _lines(self, rows: list[list[Any]]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self._delimiter).writerows(rows)
        return text.getvalue().encode(errors="replace")
