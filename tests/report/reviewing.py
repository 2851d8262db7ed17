"""An archive to edit, and a client of its server."""

from datetime import date

from hemicycle.archive.queries import query
from hemicycle.archive.reader import Archive
from hemicycle.identity import operations
from tests.made_up import ODD_SESSION, turns_of
from tests.simulated import Sitting, write_archive

FIRST = turns_of((2, 10.5, 1, 0.95), (10.5, 29.437, 2, 0.8), (20, 21, 1, 0.3), (29.437, 40, 3, 1))
SECOND = turns_of((0, 5, 1, 1), (6, 18, 2, 1))


def build(place, media):
    """Person 1 is "Membr 1" of Group A, and person 2 is nameless. Only person 3 is not in both sessions."""
    sittings = [
        Sitting("first", FIRST, 89.64, {1: 1, 2: 2, 3: 3}, date(2024, 3, 1), media),
        Sitting(ODD_SESSION, SECOND, 20, {1: 4, 2: 5}, date(2025, 1, 15)),
    ]
    write_archive(place, sittings, {}, {})
    operations.rename_person(place, 1, "Membr 1")
    operations.set_party(place, 1, "Group A")
    operations.merge_people(place, 2, 4)
    operations.merge_people(place, 1, 5)
    return place


def rows(archive, sql):
    return [tuple(row.values()) for row in query(Archive(archive), sql).to_pylist()]


def turns(archive):
    """The first session's, each with its name or else its person."""
    who = "coalesce(name, person::TEXT)"
    return rows(archive, f"SELECT start, \"end\", {who} FROM named_turns WHERE session = 'first' ORDER BY ALL")
