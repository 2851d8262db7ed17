"""The speakers whom a search's `person` and `party` allow."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.archive.reader import Archive
from hemicycle.archive.words import numbers_in
from hemicycle.core.rows import Array
from hemicycle.core.terms import terms
from hemicycle.errors import UsageError


def allowed_speakers(archive: Archive, person: str | int | None, party: str | None) -> dict[str, list[int]] | None:
    """By session; None for everybody."""
    if person is None and party is None:
        return None
    rows = archive.table("speakers")
    kept = np.ones(len(rows), bool)
    if party is not None:
        parties = sorted(pc.unique(rows["party"]).drop_null().to_pylist())
        if not (same := [one for one in parties if terms(one) == terms(party)]):
            raise UsageError(f"Nobody is of the party {party!r}; the parties are: {'; '.join(parties) or 'none'}")
        kept &= _is_in(rows["party"], [party] if party in same else same)
    if person is not None:
        kept &= _is_in(rows["person"], _people(archive, str(person)))
    sessions, allowed = rows["session"].combine_chunks().dictionary_encode(), dict[str, list[int]]()
    names, codes = sessions.dictionary.to_pylist(), np.from_dlpack(sessions.indices)
    for code, speaker in zip(codes[kept].tolist(), numbers_in(rows["speaker"])[kept].tolist(), strict=True):
        allowed.setdefault(names[code], []).append(speaker)
    return allowed


def _is_in(column: pa.ChunkedArray, values: Collection[object]) -> Array:
    """As `pc.is_in`, which would import pandas to convert the values."""
    encoded = column.combine_chunks().dictionary_encode("encode")
    wanted: Array = np.array([value in values for value in encoded.dictionary.to_pylist()], bool)
    return np.take(wanted, np.from_dlpack(encoded.indices).astype(int))


def _people(archive: Archive, who: str) -> list[int]:
    """Those whom it fits exactly, or else all whose names have its words."""
    people, given = archive.table("people").select(["person", "name", "official_id"]).to_pylist(), terms(who)
    kind, _, rest = who.partition(":")
    numbered = [row["person"] for row in people if str(row["person"]) == (rest if kind == "person" else who)]
    official = [row["person"] for row in people if row["official_id"] == (rest if kind == "official" else who)]
    if numbered and official and numbered != official:
        raise UsageError(
            f"{who} is one person's number and another's official id; write person:{who} or official:{who}"
        )
    exact = numbered or official
    exact = exact or [row["person"] for row in people if given == terms(row["name"] or f"Person {row['person']}")]
    if found := exact or [row["person"] for row in people if given and set(given) <= set(terms(row["name"] or ""))]:
        return found
    raise UsageError(f"Nobody in {archive.root} has the name, official id or number {who!r}")
