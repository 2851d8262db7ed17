"""The `speakers` and `people` tables, from who is who and what the roster says of them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.archive.catalog import FIRST_PART
from hemicycle.archive.reader import in_sessions, without
from hemicycle.archive.schemas import SCHEMAS
from hemicycle.archive.writer import Writer, table_of
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.linking.corrected import SpeakerRows
from hemicycle.identity.sources.captions.table import tabulate_people

_Extra = tuple[tuple[str, str], ...]
"""The register's other columns."""
_Standing = tuple[int | None, str | None, str | None, _Extra | None]
"""A speaker's `person`, `party`, `role` and `register`."""


def write_people(
    archive: Writer, replayed: Collection[str], speakers: SpeakerRows, roster: Roster, days: Mapping[str, date | None]
) -> None:
    """`speakers` has the new rows of the replayed sessions. Only files whose rows differ are written."""
    new_rows, standing, spoken = defaultdict(list), _standings(roster, days), []
    for (session, _), row in speakers.items():
        new_rows[archive.catalog[session].part].append(row)
    for part in sorted({*archive.parts("speakers"), *new_rows}):
        old = archive.read_part("speakers", part).cast(SCHEMAS["speakers"])
        rows = pa.concat_tables([without(old, "session", replayed), table_of("speakers", new_rows[part])])
        is_finished = in_sessions(rows, days)
        spoken.append(finished := _with_standings(rows.filter(is_finished), standing))
        new = pa.concat_tables([finished, rows.filter(pc.invert(is_finished))])
        if (new := new.sort_by([("session", "ascending"), ("speaker", "ascending")])) != old:
            archive.write_part("speakers", part, new)
    people = _people(pa.concat_tables([SCHEMAS["speakers"].empty_table(), *spoken]), roster)
    if people != archive.read_part("people", FIRST_PART):
        archive.write_part("people", FIRST_PART, people)
    tabulate_people(archive, roster)


def _standings(roster: Roster, days: Mapping[str, date | None]) -> Callable[[str, int | None], _Standing]:
    """For a finished session and a person's id from before any merge."""
    party_in = {person: record.party_in(days) for person, record in roster.people.items()}
    members = {person: roster.member(record.identity) for person, record in roster.people.items()}

    def standing(session: str, linked_to: int | None) -> _Standing:
        person = linked_to and roster.resolve(linked_to)
        if not person or not (record := roster.people.get(person)):
            return person, None, None, None
        party, extra = None, None
        if member := members[person]:
            party = record.party_beside(member, session, days[session], roster.register)
            extra = tuple(sorted(member.extra_on(days[session]).items()))
        return person, party or party_in[person](session), record.role_in(session), extra

    return standing


def _with_standings(rows: pa.Table, standing: Callable[[str, int | None], _Standing]) -> pa.Table:
    """Each distinct standing is converted once, since Arrow is slow to build maps."""
    distinct: dict[_Standing, int] = {}
    found = map(standing, rows["session"].to_pylist(), rows["person"].to_pylist())
    places = pa.array([distinct.setdefault(one, len(distinct)) for one in found], pa.int32())
    for at, name in enumerate(("person", "party", "role", "register")):
        field = rows.schema.field(name)
        values = pa.array([one[at] for one in distinct], field.type)
        rows = rows.set_column(rows.schema.get_field_index(name), field, values.take(places))
    return rows


def _people(speakers: pa.Table, roster: Roster) -> pa.Table:
    sessions, seconds = defaultdict(set), defaultdict[int, float](float)
    for session, person, spoken in zip(
        *speakers.select(["session", "person", "seconds"]).to_pydict().values(), strict=True
    ):
        if person:
            sessions[person].add(session)
            seconds[person] += spoken
    return table_of(
        "people",
        (
            {"person": person, "sessions": len(sessions[person]), "seconds": round(seconds[person], 3)}
            | _name_columns(roster, person)
            for person in sorted(sessions)
        ),
    )


def _name_columns(roster: Roster, person: int) -> dict[str, object]:
    if not (known := roster.identity(person)):
        return {}
    member = roster.member(known)
    return {
        "register": member and sorted(member.terms[-1].extra.items()),
        "name": known.name,
        "official_id": known.official_id,
        "named_by": known.source,
        "named_from": known.origin,
    }
