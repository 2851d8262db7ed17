"""The `speakers` and `people` tables, from who is who and what the roster says of them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date

from hemicycle.archive.writer import FIRST_PART, Writer, table_of
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.linking.corrected import SpeakerRows
from hemicycle.identity.sources.captions.table import tabulate_people


def tabulate(
    archive: Writer, replayed: Collection[str], speakers: SpeakerRows, roster: Roster, days: Mapping[str, date | None]
) -> None:
    """`speakers` has the new rows of the replayed sessions. Only files whose rows differ are written."""
    sessions, spoken = defaultdict(set), defaultdict[int, float](float)
    party_in = {person: record.party_in(days) for person, record in roster.people.items()}
    members = {person: roster.member(record.identity) for person, record in roster.people.items()}
    new_rows = defaultdict(list)
    for (session, _), row in speakers.items():
        new_rows[archive.catalog[session].part].append(row)
    for part in sorted({*archive.parts("speakers"), *new_rows}):
        old = archive.read_part("speakers", part)
        rows = [row for row in old.to_pylist() if row["session"] not in replayed] + new_rows[part]
        rows.sort(key=lambda row: (row["session"], row["speaker"]))
        for row in (row for row in rows if row["session"] in days):
            row["person"] = person = row["person"] and roster.resolve(row["person"])
            session, party, row["register"] = row["session"], None, None
            if member := members.get(person):
                party = roster.people[person].party_beside(member, session, days[session], roster.register)
                row["register"] = sorted(member.extra_on(days[session]).items())
            row["party"] = party or (party_in[person](session) if person in party_in else None)
            row["role"] = roster.people[person].role_in(row["session"]) if person in roster.people else None
            if person:
                sessions[person].add(row["session"])
                spoken[person] += row["seconds"]
        if (new := table_of("speakers", rows)) != old:
            archive.write_part("speakers", part, new)
    people = table_of(
        "people",
        (
            {"person": person, "sessions": len(sessions[person]), "seconds": round(spoken[person], 3)}
            | _name_columns(roster, person)
            for person in sorted(sessions)
        ),
    )
    if people != archive.read_part("people", FIRST_PART):
        archive.write_part("people", FIRST_PART, people)
    tabulate_people(archive, roster)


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
