"""Whom the pages offer when a name is typed."""

from dataclasses import asdict

from hemicycle.archive.by_session import Row
from hemicycle.report.review.snapshot import Snapshot


def choices(snapshot: Snapshot) -> Row:
    """The archive's people, the named and the longest heard first; the register's other members; and suggestions."""
    people = sorted(snapshot.people.rows.values(), key=lambda row: (not row["name"], -row["seconds"]))
    heard = {row["official_id"] or row["name"] for row in people}
    return {
        "people": [snapshot.people.describe(row["person"]) for row in people],
        "members": [
            {"name": member.name, "official_id": member.official_id, "party": member.terms[-1].party}
            for member in snapshot.roster.register.members
            if (member.official_id or member.name) not in heard
        ],
        "suggestions": list(map(asdict, snapshot.suggestions)),
    }
