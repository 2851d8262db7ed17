"""Naming speakers from official records, and keeping each speech's times and text."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from hemicycle.archive.by_session import StoredSession, sessions_by_part
from hemicycle.archive.words import numbers_in, spans_in
from hemicycle.archive.writer import writing
from hemicycle.core.intervals import Interval
from hemicycle.core.labelling import NOBODY
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Location, Place
from hemicycle.core.wording import counted
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.decisions.editor import Editor, Verdict
from hemicycle.identity.decisions.facts import CHAIR, Identity, tidy_name
from hemicycle.identity.decisions.turn_editor import TurnEditor
from hemicycle.identity.edit import editing
from hemicycle.identity.register.members import Register
from hemicycle.identity.sources.proposals import Proposal, propose
from hemicycle.identity.sources.records.files import RecordFiles
from hemicycle.identity.sources.records.labels import is_office
from hemicycle.identity.sources.records.matching import RecordMatcher
from hemicycle.identity.sources.records.offices import OfficeHolders
from hemicycle.identity.sources.records.record import Record, RecordedSpeech
from hemicycle.identity.sources.records.texts import Row, replaced_by, save_texts
from hemicycle.identity.sources.records.timing import HeardWords, TimedSpeech
from hemicycle.identity.sources.records.voting import misplaced, named_speakers, orator

_SNAP_SECONDS = 1.0  # a stretch that ends this near the edge of a turn takes the rest of it


@dataclass
class SessionReport:
    session: str
    records: list[str]
    speeches: int
    unnamed: list[str]  # those in its speeches whose name no speaker got
    moved: int = 0  # stretches that went to another speaker
    verdicts: Counter[Verdict] = field(default_factory=Counter)  # of speakers


@dataclass(frozen=True)
class RecordResult:
    sessions: list[SessionReport]  # those that a record fits
    unused: list[str]  # the records that fit no session
    wordless: list[str]  # the sessions that have no words to align
    change: Change


def name_from_records(archive: Place, place: Place, sessions: Sequence[str], progress: Progress) -> RecordResult:
    """Align the record or records at `place` with these sessions, or with all. The names make one decision."""
    source = Location.of(place)
    matcher = RecordMatcher(RecordFiles(source))
    reports, wordless, texts = [], [], dict[str, list[Row]]()
    with writing(archive) as writer, editing(writer, "record") as editor:
        chosen, offices = writer.select(sessions), OfficeHolders(editor)
        progress.begin(f"Aligning {counted(len(matcher.files), 'record')} with the words", len(chosen))
        for session in (one for part in sessions_by_part(writer, chosen, ["words", "speeches"]) for one in part):
            if not len(words := _heard(session)):
                wordless.append(session.id)
            elif found := matcher.speeches(words, session.facts["date"]):
                reports.append(_name_session(editor, offices, session.id, found, words))
                texts[session.id] = [_row(session.id, *one) for one in found]
                present = session.table("speeches").drop_columns("speaker").to_pylist()
                if replaced_by(present, texts[session.id]) != present:
                    editor.concern(session.id)
            progress.advance()
        if len(wordless) == len(chosen):
            raise UsageError("A record needs words to align with; add them by `run --transcribe` or --transcripts")
        named = sum(report.verdicts["named"] for report in reports)
        editor.describe(f"Named {counted(named, 'speaker')} from {source.name}")
        save_texts(writer, editor.decision.number, texts)
    return RecordResult(
        reports, [file.name for file in matcher.files if file not in matcher.used], wordless, editor.change
    )


def _heard(session: StoredSession) -> HeardWords:
    words = session.table("words").sort_by("start")
    spans = spans_in(words)
    return HeardWords(spans.start, spans.end, words["word"].to_pylist(), numbers_in(words["speaker"].fill_null(NOBODY)))


def _row(session: str, record: Record, one: TimedSpeech) -> Row:
    timed = {"session": session, "start": one.start, "end": one.end, "agreement": round(one.agreement, 3)}
    return timed | {"text": one.text, "record": record.name, "number": one.number}


def _name_session(
    editor: Editor, offices: OfficeHolders, session: str, found: Sequence[tuple[Record, TimedSpeech]], words: HeardWords
) -> SessionReport:
    speeches = [one._replace(speech=_named_in_full(one.speech, editor.roster.register)) for _, one in found]
    named = named_speakers(speeches, words)
    presiding = {orator(one.speech) for one in speeches if one.speech.is_chair}
    report = SessionReport(session, sorted({record.name for record, _ in found}), len(speeches), [])
    people: dict[str, int] = {}
    for speaker, speech in sorted(named.items(), key=lambda item: -(words.speaker == item[0]).sum()):
        identity = _identity(speech)
        if is_office(speech.name):
            identity = offices.identity((session, speaker), identity)
        [verdict] = propose(editor, [Proposal(session, speaker, identity, speech.party)])
        report.verdicts[verdict] += 1
        if verdict == "named":
            people.setdefault(orator(speech), editor.owner((session, speaker)))
        if orator(speech) in presiding and editor.basis[session, speaker] != "forgotten":
            editor.set_role(editor.owner((session, speaker)), session, CHAIR)

    refused = {orator(speech) for speech in named.values()} - people.keys()
    for speaker, span, speech in misplaced(speeches, words, named):
        who = people.get(orator(speech)) or (None if is_office(speech.name) else _identity(speech))
        if who and orator(speech) not in refused and (person := _move(editor, session, speaker, span, who)):
            report.moved += 1
            people[orator(speech)] = person
            _describe(editor, session, person, speech, presiding)
    report.unnamed = sorted({one.speech.name for one in speeches if orator(one.speech) not in people} - {""})
    return report


def _named_in_full(speech: RecordedSpeech, register: Register) -> RecordedSpeech:
    """Records, unlike the other sources of names, often give family names alone."""
    member = None if speech.official_id else register.with_family_name(speech.name)
    return speech._replace(name=member.name) if member else speech


def _identity(speech: RecordedSpeech) -> Identity:
    return Identity(tidy_name(speech.name), "record", speech.place, speech.official_id)


def _describe(editor: Editor, session: str, person: int, speech: RecordedSpeech, presiding: Collection[str]) -> None:
    if speech.party:
        editor.set_party(person, speech.party, session)
    if orator(speech) in presiding:
        editor.set_role(person, session, CHAIR)


def _move(editor: Editor, session: str, speaker: int, span: Interval, who: Identity | int) -> int | None:
    """Give a speaker's time within a stretch to someone else, unless a user decided it. Returns that person."""
    turns = [turn for turn in editor.replay(session).during(span) if turn.speaker == speaker]
    if editor.basis.get((session, speaker), "user") in ("user", "forgotten") or any(t.confidence == 1 for t in turns):
        return None
    person = None
    for turn in turns:
        start = turn.start if span[0] - turn.start < _SNAP_SECONDS else span[0]
        end = turn.end if turn.end - span[1] < _SNAP_SECONDS else span[1]
        person = TurnEditor(editor, session).give_stretch((start, end), who)
    return person
