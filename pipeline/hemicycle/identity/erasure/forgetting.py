"""Writing an erasure into the log, and the forgotten names out of it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from hemicycle.archive.reader import Archive
from hemicycle.core.intervals import common, less, seconds, united
from hemicycle.core.names import same_name
from hemicycle.core.progress import clock, counted, some
from hemicycle.core.time_maps import carried
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.claims import ErasedSpeaker, SpeakerClaim, TurnEdit, overlapped
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.facts import Apart, Disputed, Fact, Identity, Merged, Named, Party, Role, name_key
from hemicycle.identity.decisions.log import Decision, Forgetting, Log
from hemicycle.identity.decisions.records import Records
from hemicycle.identity.decisions.sessions import links_within
from hemicycle.identity.register.members import Member, Register
from hemicycle.identity.sources.portraits.store import read_portraits, sitter


@dataclass(frozen=True)
class Subject:
    """Who would be forgotten."""

    person: int | str  # for a member who is no person of the archive, the text that found them
    identity: Identity | None
    sessions: list[str]
    seconds: float

    def __str__(self) -> str:
        if self.identity and isinstance(self.person, str):
            return f"{self.identity.name}, who is known only from the register or a portrait"
        official = f", official id {self.identity.official_id}" if self.identity and self.identity.official_id else ""
        who = (
            f"{self.identity.name} (person {self.person}{official})"
            if self.identity
            else f"person {self.person} (unnamed)"
        )
        where = f": {some(self.sessions)}" if self.sessions else ""
        return f"{who}, who spoke for {clock(self.seconds)} in {counted(len(self.sessions), 'session')}{where}"


def subject(editor: Editor, who: str | int) -> Subject:
    editor.load(_between_labels(editor))
    own = editor.speakers_of[person := _person_or_member(editor, who)]
    is_new = person == editor.decision.highest_id
    return Subject(
        who if is_new else person,
        editor.roster.identity(person),
        sorted({session for session, _ in own}),
        sum(own.values()),
    )


def _person_or_member(editor: Editor, who: str | int) -> int:
    """Someone who never spoke may still be in the register or have a portrait."""
    text, roster = str(who), editor.roster
    member = roster.register.with_id(text.removeprefix("official:")) or roster.register.find(text)
    silent = member if member and roster.find(member.name, member.official_id) is None else None
    try:
        person = editor.person(who)
    except UsageError:
        sitters = (sitter(portrait, roster) for portrait in read_portraits(editor.archive))
        known = silent or next((one for one in sitters if one and same_name(one.name, text)), None)
        if not known or isinstance(who, int) or (not silent and roster.find(known.name, known.official_id)):
            raise
        return editor.person_named(Identity(known.name, "user", None, known.official_id))
    if silent and isinstance(who, str) and text.isdecimal():
        raise UsageError(
            f"{text} fits two people: it is the id of {roster.label(person)}, and the official id of {silent.name}. "
            f"Give the name, or write person:{text} or official:{text}"
        )
    return person


def forget_person(editor: Editor, who: str | int) -> Subject:
    """Their turns stay, as time that somebody spoke."""
    found, log = subject(editor, who), editor.log
    person = found.person if isinstance(found.person, int) else editor.decision.highest_id
    ids = {person, *(other for other, kept in editor.roster.merged.items() if kept == person)}
    editor.roster.forgotten |= ids
    erase_forgotten_time(editor, found.sessions)
    editor.describe(f"Forgot a person who spoke in {counted(len(found.sessions), 'session')}")
    struck = ids | _misspellings(editor, ids)
    names = [*_all_names(log, found.identity), *_earlier_spellings(log, struck, found.identity)]
    editor.decision.forgetting = Forgetting(sorted(ids), identities=names)
    _strike(log, struck, identities=names)
    editor.decision.facts = [fact for fact in editor.decision.facts if fact.person not in ids]
    for decision in log.decisions:
        if decision.register and (member := _member_in(decision, found.identity)):
            decision.register = [other for other in decision.register if other is not member]
    return found


def forget_sessions(editor: Editor, sessions: Sequence[str]) -> None:
    """The names of people who spoke nowhere else go too."""
    editor.load(_between_labels(editor))
    here = {person for (session, _), person in editor.person_of.items() if session in sessions}
    for session in sessions:
        claims = editor.log.claims(editor.archive.catalog[session], undone_too=True)
        here |= {one.person for one in claims if isinstance(one, SpeakerClaim | TurnEdit)}
    people = {editor.roster.resolve(person) for person in here if person} - Records(editor.archive).references().keys()
    gone = {person for person in people if all(session in sessions for session, _ in editor.speakers_of[person])}
    editor.describe(f"Forgot {counted(len(sessions), 'session')}: {some(sessions)}")
    editor.decision.forgetting = Forgetting(sessions=list(sessions))
    _strike(editor.log, gone | {other for other, kept in editor.roster.merged.items() if kept in gone}, sessions)


def _member_in(decision: Decision, identity: Identity | None) -> Member | None:
    return Register(decision.register or ()).find(identity.name, identity.official_id) if identity else None


def _all_names(log: Log, identity: Identity | None) -> list[Identity]:
    """With the other names that any register gave them."""
    members = filter(None, (_member_in(decision, identity) for decision in log.decisions if decision.register))
    others = {Identity(term.name, "user", None, member.official_id) for member in members for term in member.terms}
    return [identity, *sorted(others, key=str)] if identity else []


def _earlier_spellings(log: Log, ids: Collection[int], identity: Identity | None) -> list[Identity]:
    """Those that are nobody else's name. A portrait or a caption may still bear one."""
    if not identity:
        return []
    roster, present = log.roster, [name_key(identity.name)]
    facts = (fact for decision in log.decisions for fact in decision.facts if isinstance(fact, Named))
    earlier = {fact.identity for fact in facts if fact.person in ids and fact.identity.name != identity.name}
    living = [known for person in roster.people if person not in ids and (known := roster.identity(person))]
    return [
        name
        for name in sorted(earlier, key=str)
        if get_close_matches(name_key(name.name), present)
        and not (roster.member(name) or any(name.is_same(known) for known in living))
    ]


def check_sessions(archive: Archive, sessions: Iterable[str]) -> None:
    if unknown := [session for session in sessions if session not in archive.catalog]:
        raise UsageError(f"{archive.root} has no session {unknown[0]!r}")


def erase_forgotten_time(editor: Editor, sessions: Iterable[str]) -> None:
    """Record the turns and faces of forgotten people in these sessions, where the log lacks them."""
    editor.replay.cache_clear()
    for session in sessions:
        entry, replay = editor.archive.catalog[session], editor.replay(session)
        known, faces = editor.log.erased(entry), replay.found_as_forgotten()
        links, scope = links_within(editor.stored(entry.part).earlier(entry), entry)
        seen = united(span for link in links if link.speaker in faces for span in link.seen)
        heard = united(span for one in known for span in one.spans)
        scope = [] if session in editor.finished else scope
        new = [
            ErasedSpeaker(speaker, spans, overlapped(replay.timeline, speaker), seen, scope=scope)
            for speaker, spans in replay.forgotten().items()
            if less(spans, heard) or all(one.speaker != speaker for one in known)
        ]
        if new:
            editor.decision.erased[session] = new


def _between_labels(editor: Editor) -> list[str]:
    return [entry.session for entry in editor.archive.catalog.kept() if entry.session not in editor.finished]


def _misspellings(editor: Editor, ids: Collection[int]) -> set[int]:
    """People with no speech now, whose name is much like the forgotten one, and who were only ever given its time."""
    log, catalog = editor.log, editor.archive.catalog
    names = [fact for decision in log.decisions for fact in decision.facts if isinstance(fact, Named)]
    own = {name_key(fact.identity.name) for fact in names if fact.person in ids}
    silent = (fact for fact in names if not editor.speakers_of[editor.roster.resolve(fact.person)])
    alike = {fact.person for fact in silent if get_close_matches(name_key(fact.identity.name), own)} - {*ids}
    inside, outside = set[int](), set(Records(editor.archive).references())
    for decision in log.decisions if alike else ():
        for session, recording in decision.recordings.items():
            heard = united(span for one in editor.decision.erased.get(session, ()) for span in one.spans)
            for claim in log.decoded(decision, session):
                if isinstance(claim, SpeakerClaim | TurnEdit) and claim.person in alike:
                    erased = common(carried(claim.spans, catalog[session].shared_with(recording)), heard)
                    (inside if seconds(erased) >= seconds(claim.spans) / 2 else outside).add(claim.person)
    return inside - outside


def _strike(
    log: Log, people: Collection[int], sessions: Collection[str] = (), identities: Sequence[Identity] = ()
) -> None:
    """Delete all that any decision says of these people and sessions, and their names wherever nobody else has them."""
    facts = [fact for decision in log.decisions for fact in decision.facts]
    names = {fact.identity for fact in facts if isinstance(fact, Named) and fact.person in people}
    names |= {*identities, *map(log.roster.canonical, names)}
    living = [known for person in log.roster.people if person not in people and (known := log.roster.identity(person))]
    spelt = {name.name for name in names}
    struck = [name for name in names if not any(name.is_same(known) for known in living)]

    def stays(fact: Fact) -> bool:
        if fact.person in people or (isinstance(fact, Merged | Apart) and fact.other in people):
            return False
        if isinstance(fact, Party | Role | Disputed) and fact.session in sessions:
            return False
        if isinstance(fact, Named | Disputed) and (
            identity := log.roster.canonical(fact.identity)
        ) != log.roster.identity(log.roster.resolve(fact.person)):
            is_held = any(fact.identity.name == known.name for known in living) if fact.identity.name in spelt else True
            return is_held and not any(identity.is_same(name) for name in struck)
        return True

    for decision in log.decisions:
        decision.facts = list(filter(stays, decision.facts))
        for by_session in (decision.claims, decision.erased, decision.recordings):
            for session in sessions:
                by_session.pop(session, None)
