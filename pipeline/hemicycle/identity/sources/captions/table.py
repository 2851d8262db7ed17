"""The `captions` table: whom each line names, and taking a name out of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.archive.writer import Writer
from hemicycle.core.names import NameIndex, fold, name_words
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.sources.captions.wording import CaptionReader

CaptionRow = dict[str, Any]

_MOST_WORDS = 3  # in each line of a name that takes two


def mark_names(rows: Sequence[CaptionRow], reader: CaptionReader, day: date | None) -> None:
    """Set `name` and `official_id` in one session's rows, where a line or two stacked ones give a single member."""
    members_in = cache(lambda text: reader.members_in(text, day))
    found = [members_in(row["text"]) for row in rows]
    for upper, lower in _stacked(rows):
        if not (found[upper] or found[lower]):
            found[upper] = members_in(f"{rows[upper]['text']} {rows[lower]['text']}")
    for row, members in zip(rows, found, strict=True):
        row["name"], row["official_id"] = (
            (members[0].name, members[0].official_id) if len(members) == 1 else (None, None)
        )


def _stacked(rows: Sequence[CaptionRow]) -> Iterator[tuple[int, int]]:
    """The short lines that appear together, one right above the other."""
    together = defaultdict(list)
    for place, row in enumerate(rows):
        if len(row["text"].split(",")[0].split()) <= _MOST_WORDS:
            together[row["start"]].append((place, *row["box"]))
    for lines in together.values():
        for upper, left, top, width, height in lines:
            for lower, other_left, other_top, other_width, _ in lines:
                if (
                    0.5 < (other_top - top) / height < 2
                    and other_left < left + width
                    and left < other_left + other_width
                ):
                    yield upper, lower


def tabulate_people(archive: Writer, roster: Roster) -> None:
    """Bring `person` up to date: whoever bears the line's name, if they are among those who speak."""
    speaking = archive.table("people")["person"].to_pylist()
    bearers = {known.key: person for person in speaking if (known := roster.identity(person))}
    for part in archive.parts("captions"):
        rows = archive.read_part("captions", part)
        pairs = rows.group_by(["name", "official_id"]).aggregate([])
        people = [
            bearers.get(roster.canonical(Identity(name, "captions", None, official_id)).key) if name else None
            for name, official_id in zip(*pairs.to_pydict().values(), strict=True)
        ]
        person = pa.array(people, pa.int32()).take(pc.index_in(_joined(rows), _joined(pairs).combine_chunks()))
        if not person.equals(rows["person"]):
            archive.write_part("captions", part, rows.drop_columns("person").append_column("person", person))


def _joined(rows: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(rows["name"], rows["official_id"], "\n", null_handling="replace")


def erase_mentions(archive: Writer, identities: Sequence[Identity]) -> None:
    """Delete every line that holds one of these names, anywhere in it and however it was misread.

    A name that the captions have matched to somebody else is no misreading, however alike it is.
    """
    if not identities:
        return
    index = NameIndex((one.name, one) for one in identities)
    parts = archive.parts("captions")
    matched = {name for part in parts for name in archive.read_part("captions", part)["name"].unique().to_pylist()}
    others = NameIndex((name, name) for name in matched if name and not index.find(name))
    longest = max((len(name_words(one.name)) for one in identities), default=0)

    def mentions(text: str) -> bool:
        words = fold(text).split()
        runs = (words[first : first + count] for first in range(len(words)) for count in range(1, longest + 2))
        names = map(" ".join, runs)
        return any(index.find(name, misread=True) and not others.find(name, shortened=False) for name in names)

    for part in parts:
        rows = archive.read_part("captions", part)
        texts = {text for column in ("text", "name") for text in rows[column].drop_null().unique().to_pylist()}
        if found := pa.array(filter(mentions, texts), pa.string()):
            holds = pc.or_(pc.is_in(rows["text"], found), pc.is_in(rows["name"], found))
            erased = holds.to_numpy().copy()
            # A name on two lines is marked on the upper one only.
            together = np.flatnonzero(pc.is_in(rows["start"], rows["start"].filter(holds).unique()))
            lines = rows.take(together).to_pylist()
            for upper, lower in _stacked(lines):
                first, second = lines[upper]["text"], lines[lower]["text"]
                if erased[together[upper]] and not mentions(first) and mentions(f"{first} {second}"):
                    erased[together[lower]] = True
            archive.write_part("captions", part, rows.filter(~erased))
