"""The columns that lists and assignments share: which session, and who."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from pathlib import PurePath

from hemicycle.core.progress import log
from hemicycle.core.spreadsheet.dates import read_moments
from hemicycle.core.spreadsheet.tables import Row
from hemicycle.identity.decisions.claims import Source
from hemicycle.identity.decisions.facts import Identity, name_key, tidy_name

HEADINGS = {
    "session": ["session_id", "sitting", "recording", "file", "date"],
    "name": ["full_name", "speaker_name", "member"],
    "party": ["group", "political_group", "faction"],
    "official_id": ["member_id", "mp_id"],
    "id": [],  # a member's, or only the row's
}
Days = Mapping[str, date | None]
"""The finished sessions, and when each was held."""

_DAY = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|[34]\d{4}|(\d\d?[ -][A-Za-z]+|[A-Za-z]+ \d\d?,?)[ -]\d{4}"
)


def with_official_ids(rows: Sequence[Row]) -> list[Row]:
    """The rows with `id` as their `official_id`, unless it counts up or differs among the rows of several people."""
    keyed = [row for row in rows if "id" in row.cells and "official_id" not in row.cells]
    ids, rows_of = [row.cells["id"] for row in keyed], Counter(name_key(row.cells["name"]) for row in keyed)
    counts_up = all(map(str.isdecimal, ids)) and all(int(one) + 1 == int(then) for one, then in pairwise(ids))
    if len(set(ids)) == len(ids) > 2 and (counts_up or sum(count > 1 for count in rows_of.values()) > 1):
        log.warning("The column id only numbers the rows, and is ignored; call it official_id if it is one")
        return list(rows)
    return [
        replace(row, cells={"official_id": row.cells["id"]} | row.cells) if "id" in row.cells else row for row in rows
    ]


def identity_in(row: Row, source: Source) -> Identity:
    origin = PurePath(row.place).name  # the folder is the user's own business, and the table may be published
    return Identity(tidy_name(row.cells["name"]), source, origin, official_id_in(row))


def official_id_in(row: Row) -> str | None:
    return re.sub(r"(?<=\d)[.,]0$", "", row.cells.get("official_id", "")) or None  # a spreadsheet made a number of it


def party_in(row: Row) -> str | None:
    return tidy_name(row.cells.get("party", "")) or None


def sessions_in(rows: Sequence[Row], days: Days) -> list[str | None]:
    """Each row's session: its id in any letter case, its file's name, or the day on which it alone was held.

    Spreadsheets respell the ids that look like numbers or dates.
    """
    spellings, held_on = defaultdict(list), defaultdict(list)
    for session, day in days.items():
        spellings[_plain(session)].append(session)
        held_on[day].append(session)

    def by_id(text: str) -> str | None:
        alike = [text] if text in days else spellings[_plain(text)] or spellings[_plain(PurePath(text).stem)]
        return alike[0] if len(alike) == 1 else None

    texts = [row.cells.get("session", "") for row in rows]
    found = [by_id(text) if text else None for text in texts]
    dated = [
        row if not session and _DAY.fullmatch(text) else replace(row, cells={})
        for row, text, session in zip(rows, texts, found, strict=True)
    ]
    for index, moment in enumerate(read_moments(dated, "session")):
        if moment and len(held := held_on[moment.date()]) == 1:
            found[index] = held[0]
        elif moment and str(moment.date()) in days:
            found[index] = str(moment.date())
    return found


def _plain(session: str) -> str:
    return unicodedata.normalize("NFKC", tidy_name(session)).casefold().lstrip("0").rstrip(".")
