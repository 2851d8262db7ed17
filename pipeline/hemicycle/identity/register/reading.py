"""Reading a register from a spreadsheet: one row for each member, or for each of a member's terms."""

import calendar
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise

from hemicycle.core.names import fold, name_words
from hemicycle.core.spreadsheet.dates import read_moments
from hemicycle.core.spreadsheet.tables import NoHeader, Row, read_rows
from hemicycle.core.storage import Place
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.facts import tidy_name
from hemicycle.identity.register.members import Member, Term, id_key
from hemicycle.identity.sources import cells

_HEADINGS = {
    "name": cells.HEADINGS["name"],
    "party": cells.HEADINGS["party"],
    "official_id": [*cells.HEADINGS["official_id"], "person_id", "id"],
    "given_name": ["first_name", "forename", "given_names", "given"],
    "family_name": ["last_name", "surname", "family"],
    "from": ["party_from", "party_start", "since", "start", "start_date", "date_from", "valid_from", "from_date"],
    "to": ["party_to", "party_until", "party_end", "until", "end", "end_date", "date_to", "valid_to", "to_date"],
}
_HALVES = ["given_name", "family_name"]
_STILL = {"present", "current", "now", "today", "ongoing", "incumbent"}
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:[-/](0?[1-9]|1[0-2]))?")


def read_register(path: Place) -> list[Member]:
    """Rows with one id are one member's, and so are rows without an id that have one name."""
    rows = _rows(path)
    if not rows:
        raise UsageError(f"{path} lists no members")
    days = _days(rows)
    own: dict[object, list[tuple[Row, Term]]] = defaultdict(list)
    for row, since, until in zip(rows, days[: len(rows)], days[len(rows) :], strict=True):
        if since and until and until < since:
            raise row.error(f"the term ends on {until}, before it begins on {since}")
        term = Term(_name(row), cells.party_in(row), since, until, _extra(row))
        official_id = cells.official_id_in(row)
        own[id_key(official_id) if official_id else name_words(term.name)].append((row, term))
    return [_member(terms) for terms in own.values()]


def _rows(path: Place) -> list[Row]:
    try:
        return read_rows(path, _HEADINGS, _HALVES, may_be_empty=_HALVES)
    except NoHeader:
        return read_rows(path, _HEADINGS, ["name"], may_be_empty=["name"])


def _name(row: Row) -> str:
    """Beside a column of given names alone, `name` is the family name."""
    name, given, family = (row.cells.get(column, "") for column in ("name", *_HALVES))
    missing_given, missing_family = ("" if f" {fold(part)} " in f" {fold(name)} " else part for part in (given, family))
    if not (whole := tidy_name(f"{missing_given} {name} {missing_family}")):
        raise row.error("name is empty")
    return whole


def _extra(row: Row) -> dict[str, str]:
    """By headings that SQL needs no quotes for."""
    return {re.sub(r"\W+", "_", heading).strip("_") or heading: value for heading, value in row.extra.items()}


def _days(rows: Sequence[Row]) -> list[date | None]:
    """All first days, then all last days. They are read together, as either column may show whether days come first."""
    texts = [(row, column, row.cells.get(column, "")) for column in ("from", "to") for row in rows]
    full = [
        replace(row, cells={} if not text or fold(text) in _STILL or _YEAR_OR_MONTH.fullmatch(text) else {"date": text})
        for row, _, text in texts
    ]
    return [
        moment.date() if moment else _end_of_period(text, is_last=column == "to")
        for (_, column, text), moment in zip(texts, read_moments(full, "date"), strict=True)
    ]


def _end_of_period(text: str, is_last: bool) -> date | None:
    if not (period := _YEAR_OR_MONTH.fullmatch(text)) or not int(period[1]):
        return None
    year, month = int(period[1]), int(period[2] or (12 if is_last else 1))
    return date(year, month, calendar.monthrange(year, month)[1] if is_last else 1)


def _member(rows: list[tuple[Row, Term]]) -> Member:
    rows.sort(key=lambda pair: (pair[1].since or date.min, pair[1].until or date.max))
    terms = [rows[0][1]]
    for (earlier_row, earlier), (row, term) in pairwise(rows):
        if not set(name_words(term.name)) & set(name_words(earlier.name)):
            raise row.error(f"{term.name} has the id of {earlier.name} ({earlier_row.place})")
        if (term.since, term.until) == (earlier.since, earlier.until) and term.party != earlier.party:
            raise row.error(
                f"{term.name} has another party at {earlier_row.place}; add the columns from and to for a change of "
                "party, or id for two members of one name"
            )
        if not term.since and earlier.until and earlier.until != term.until:  # it begins as the one before ends
            term = Term(term.name, term.party, date.fromordinal(earlier.until.toordinal() + 1), term.until, term.extra)
        terms.append(term)
    return Member(cells.official_id_in(rows[0][0]), terms)
