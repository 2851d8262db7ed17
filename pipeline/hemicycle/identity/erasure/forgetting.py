"""Writing an erasure into the log."""

from collections.abc import Iterable, Mapping, Sequence

from hemicycle.core.intervals import Intervals, less, united
from hemicycle.core.wording import counted, some
from hemicycle.identity.decisions.claims import ErasedSpeaker, SpeakerClaim, TurnEdit, overlapped
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.log import Forgetting
from hemicycle.identity.decisions.reference_voices import read_reference_voices
from hemicycle.identity.decisions.sessions import links_within
from hemicycle.identity.erasure.faces import recognised_times
from hemicycle.identity.erasure.names import misspelt_people, spellings, strike, strike_member
from hemicycle.identity.erasure.subject import Subject, subject


def forget_person(editor: Editor, who: str | int) -> Subject:
    """Record the erasure, and delete the person's names from the log. Their turns stay, as nobody's."""
    found, log = subject(editor, who), editor.log
    person = found.person if isinstance(found.person, int) else editor.decision.highest_id
    ids = editor.roster.ids_of([person])
    recognised = recognised_times(editor.archive, editor.speakers_of[person])
    editor.roster.forgotten |= ids
    erase_forgotten_time(editor, found.sessions, recognised)
    editor.describe(f"Forgot a person who spoke in {counted(len(found.sessions), 'session')}")
    struck = ids | misspelt_people(editor, ids)
    names = spellings(log, struck, found.identity)
    editor.decision.forgetting = Forgetting(sorted(ids), identities=names)
    editor.decision.facts = [fact for fact in editor.decision.facts if fact.person not in ids]
    strike(log, struck, identities=names)
    if found.identity:
        strike_member(log, found.identity)
    return found


def forget_sessions(editor: Editor, sessions: Sequence[str]) -> None:
    """Record the erasure, and delete what the log says of them and of the people who spoke nowhere else."""
    editor.load_unfinished()
    here = {person for (session, _), person in editor.person_of.items() if session in sessions}
    for session in sessions:
        claims = editor.log.claims(editor.archive.catalog[session], undone_too=True)
        here |= {one.person for one in claims if isinstance(one, SpeakerClaim | TurnEdit)}
    people = {editor.roster.resolve(person) for person in here if person} - read_reference_voices(editor.archive).keys()
    gone = {person for person in people if all(session in sessions for session, _ in editor.speakers_of[person])}
    editor.describe(f"Forgot {counted(len(sessions), 'session')}: {some(sessions)}")
    editor.decision.forgetting = Forgetting(sessions=list(sessions))
    strike(editor.log, editor.roster.ids_of(gone), sessions)


def erase_forgotten_time(editor: Editor, sessions: Iterable[str], recognised: Mapping[str, Intervals] = {}) -> None:
    """Record the turns and faces of forgotten people in these sessions, where the log lacks them.

    `recognised` has more times at which they are seen, besides those of their tracks.
    """
    editor.replay.cache_clear()
    for session in sessions:
        entry, replay = editor.archive.catalog[session], editor.replay(session)
        known, faces = editor.log.erased(entry), replay.found_as_forgotten()
        links, scope = links_within(editor.stored(entry.part).earlier(entry), entry)
        tracked = (span for link in links if link.speaker in faces for span in link.seen)
        seen = united([*tracked, *recognised.get(session, ())])
        heard = united(span for one in known for span in one.spans)
        scope = [] if session in editor.finished else scope
        new = [
            ErasedSpeaker(speaker, spans, overlapped(replay.timeline, speaker), seen, scope=scope)
            for speaker, spans in replay.forgotten().items()
            if less(spans, heard) or all(one.speaker != speaker for one in known)
        ]
        if new:
            editor.decision.erased[session] = new
