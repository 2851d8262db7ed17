"""Likely names for nameless people, which a user may accept, and the register's members to choose from."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import Writer
from hemicycle.core.wording import counted
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.decisions.claims import Source
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.decisions.state import read_log
from hemicycle.identity.edit import editing, reading
from hemicycle.identity.register.members import Member
from hemicycle.identity.sources.captions.naming import attribute_captions, read_names, rows_by_session
from hemicycle.identity.sources.captions.table import tabulate_people
from hemicycle.identity.sources.captions.wording import best_spellings
from hemicycle.identity.sources.portraits.naming import resemblances
from hemicycle.identity.sources.portraits.store import read_portraits


@dataclass(frozen=True)
class Suggestion:
    person: int
    name: str
    official_id: str | None
    source: Source
    score: float  # 0 to 1: the name's share of the person's captions, or the cosine to the portrait
    evidence: str  # such as "3 captions"
    is_clear: bool  # captions give the person this name, and hardly another


def members(archive: Archive) -> list[Member]:
    return read_log(archive).roster.register.members


def suggestions(archive: Archive) -> list[Suggestion]:
    """By person, the likeliest first."""
    return _suggestions(reading(archive))


def accept_suggestions(archive: Writer, who: str | None = None) -> Change:
    """Give everyone their clear suggestion, or one person their first."""
    with editing(archive, "captions") as editor:
        found = _suggestions(editor)
        if who is None:
            chosen = [one for one in found if one.is_clear]
        elif not (chosen := [one for one in found if one.person == editor.person(who)][:1]):
            raise UsageError(f"No name is suggested for {editor.roster.label(editor.person(who))}")
        identities = [Identity(one.name, one.source, "accepted", one.official_id) for one in chosen]
        count = sum(map(editor.name_recognised, (one.person for one in chosen), identities))
        editor.describe(f"Accepted {counted(count, 'suggested name')}")
    read_names(archive, editor.roster, archive.finished_keys())
    tabulate_people(archive, editor.roster)
    return editor.change


def _suggestions(editor: Editor) -> list[Suggestion]:
    found = list(_from_captions(editor))
    for person, known, cosine, _ in resemblances(editor, read_portraits(editor.archive)):
        if _is_open(editor, person, known):
            evidence = f"portrait, cosine {cosine:.2f}"
            found.append(Suggestion(person, known.name, known.official_id, "portraits", cosine, evidence, False))
    return sorted(found, key=lambda one: (one.person, not one.is_clear, -one.score))


def _from_captions(editor: Editor) -> Iterator[Suggestion]:
    """A line that is shown for several people, as a topic or a party is, is no name."""
    nameless = {person for person in editor.speakers_of if person and not editor.roster.identity(person)}
    shown = list(_shown(editor, {session for person in nameless for session, _ in editor.speakers_of[person]}))
    spellings = best_spellings(Counter(identity.name for _, identity in shown if not identity.official_id))
    votes: dict[int | None, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    identities: dict[str, Identity] = {}
    for shown_for, read in shown:
        identity = read if read.official_id else replace(read, name=spellings[read.name])
        identities.setdefault(identity.key, identity)
        totals[identity.key] += 1
        votes[shown_for][identity.key] += 1
    for person in nameless & votes.keys():
        own_votes = {key: count for key, count in votes[person].items() if 2 * count >= totals[key]}
        for key, count in own_votes.items():
            if _is_open(editor, person, known := identities[key]):
                share = count / sum(own_votes.values())
                is_clear = share > 2 / 3 and 2 * count > totals[key]
                yield Suggestion(
                    person, known.name, known.official_id, "captions", share, counted(count, "caption"), is_clear
                )


def _shown(editor: Editor, sessions: set[str]) -> Iterator[tuple[int | None, Identity]]:
    """The person and the name of each caption in these sessions that is for a speaker."""
    for own in editor.archive.catalog.by_part(sessions).values():
        for session, rows in rows_by_session(editor.archive.table("captions", own).to_pylist()).items():
            for speaker, names in attribute_captions(session, rows, editor.timeline(session)).votes.items():
                yield from ((editor.person_of.get((session, speaker)), name) for name in names.elements())


def _is_open(editor: Editor, person: int, identity: Identity) -> bool:
    return not (editor.roster.identity(person) or editor.roster.refuses(person, identity))
