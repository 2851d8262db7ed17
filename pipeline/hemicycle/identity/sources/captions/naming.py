"""Naming speakers from their sessions' captions."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from hemicycle.archive.writer import Writer, table_of
from hemicycle.core.intervals import Timeline
from hemicycle.identity.decisions.claims import Speaker
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.facts import Disputed, Identity
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.register.members import Member, Register, Term
from hemicycle.identity.sources.captions.attribution import Attribution, Showing, attribute
from hemicycle.identity.sources.captions.table import CaptionRow, mark_names
from hemicycle.identity.sources.captions.wording import CaptionReader, best_spellings, likely_name
from hemicycle.identity.sources.proposals import Proposal, propose


def read_names(archive: Writer, roster: Roster, sessions: Collection[str]) -> dict[str, list[CaptionRow]]:
    """Match these sessions' captions to the register and to the archive's other names. Returns the lines that match."""
    others = [known for person in roster.people if (known := roster.identity(person)) and not roster.member(known)]
    register = Register([*roster.register.members, *(Member(one.official_id, [Term(one.name)]) for one in others)])
    reader, days, named = CaptionReader(register), archive.days(), {}
    for own in archive.catalog.by_part(sessions).values():
        by_session = rows_by_session(archive.table("captions", own).to_pylist())
        for session, rows in by_session.items():
            mark_names(rows, reader, days[session])
            named[session] = [row for row in rows if row["name"]]
        archive.replace_rows("captions", {session: table_of("captions", rows) for session, rows in by_session.items()})
    return named


def name_speakers(
    editor: Editor, named: Mapping[str, Sequence[CaptionRow]], refused: Collection[tuple[str, str]]
) -> int:
    """Propose the register's members, apart from the `refused` (session, identity key). Returns how many were named."""
    proposals = []
    for session, rows in named.items():
        found = attribute_captions(session, rows, editor.timeline(session))
        for speaker, votes in found.votes.items():
            rivals = [found.named[speaker]] if speaker in found.named else list(votes)
            members = [one for one in rivals if editor.roster.member(one) and (session, one.key) not in refused]
            if speaker in found.named:
                proposals += [Proposal(session, speaker, one) for one in members]
            elif len(votes) > 1 and members and editor.person_of.get((session, speaker)):
                _dispute(editor, (session, speaker), members)
    return propose(editor, proposals).count("named")


def _dispute(editor: Editor, speaker: Speaker, names: Sequence[Identity]) -> None:
    """A speaker with two names is probably two people, and so must not take either name from other sessions."""
    person = editor.owner(speaker)
    known = editor.roster.identity(person)
    is_automatic = editor.basis[speaker] in ("voice", "captions") and not (known and known.source == "user")
    if is_automatic and (known or len(editor.speakers_of[person]) > 1):
        editor.claim(speaker, person := editor.new_id(), "captions")
    for name in names:
        editor.state(Disputed(person, *speaker, name))


def attribute_captions(session: str, rows: Sequence[CaptionRow], timeline: Timeline) -> Attribution[Identity]:
    return attribute(list(_showings(session, rows)), timeline)


def _showings(session: str, rows: Sequence[CaptionRow]) -> Iterator[Showing[Identity]]:
    """A line that matches no known name counts if it is written like one."""
    readings = [None if row["name"] else likely_name(row["text"]) for row in rows]
    spellings = best_spellings(Counter(filter(None, readings)))
    for row, reading in zip(rows, readings, strict=True):
        if name := spellings[reading] if reading else row["name"]:
            identity = Identity(name, "captions", session, row["official_id"])
            yield Showing(row["start"], row["end"], row["box"][3], identity)


def rows_by_session(rows: Sequence[CaptionRow]) -> dict[str, list[CaptionRow]]:
    found: dict[str, list[CaptionRow]] = {}
    for row in rows:
        found.setdefault(row["session"], []).append(row)
    return found
