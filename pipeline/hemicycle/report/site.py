"""The report's folder: index.html, a page for each session, and one for each person who returns."""

import base64
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date
from importlib.resources import files

from loky import cpu_count

from hemicycle.archive.by_session import StoredSession, sessions_by_part
from hemicycle.archive.reader import Archive, in_sessions
from hemicycle.core.file_names import file_name
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Location
from hemicycle.core.wording import counted
from hemicycle.errors import UsageError
from hemicycle.report.overview import Overview
from hemicycle.report.pages import render
from hemicycle.report.people import People, Sample, Voice, returning_people
from hemicycle.report.session import TABLES_SHOWN, session_data, session_facts
from hemicycle.report.transcript import transcript_script
from hemicycle.report.voices import VoiceClips, write_voices

_MARKER = "assets/hemicycle.css"
_FOLDERS = {"sessions": ".html", "people": ".html", "voices": ".mp3", "transcripts": ".js"}  # and what they hold


def write_report(
    archive: Archive,
    sessions: Collection[str],
    folder: Location,
    progress: Progress,
    since: date | None = None,
    until: date | None = None,
) -> Location:
    """Replace any earlier report in the folder, and return its first page.

    `since` and `until` are the days by which the sessions were chosen, for the pages to state.
    """
    _write_assets(folder)
    speakers = archive.table("speakers")
    returning = returning_people(speakers.filter(in_sessions(speakers, sessions)))
    site = _Site(archive, folder, People(archive, returning), _selection(archive, sessions, since, until))
    best: dict[int, list[tuple[float, Sample]]] = {person: [] for person in returning}
    progress.begin("Writing pages", len(sessions))
    with ThreadPoolExecutor(cpu_count()) as pool:  # cutting the voice clips takes nearly all the time
        for part in sessions_by_part(archive, sessions, also=(*TABLES_SHOWN, "words")):
            for cards in pool.map(site.write_session, part):
                for card in (card for card in cards if card.get("person") in best):
                    _keep_best(best[card["person"]], card["seconds"], Sample(card["face"], card["voice"]))
                progress.advance()
    overview = Overview(archive, sessions, site.people)
    for person, samples in best.items():
        sample = Sample.combined(sample for _, sample in samples)
        site.write_page(f"people/{person}.html", "person.html", overview.person_facts(person, sample))
    site.write_page("index.html", "index.html", overview.archive_facts())
    for file in site.leftovers():  # they may show a session or a person that has since been forgotten
        file.delete()
    return folder / "index.html"


@dataclass(frozen=True)
class _Site:
    archive: Archive
    folder: Location
    people: People
    selection: str | None
    written: set[Location | None] = field(default_factory=set)

    def write_page(self, path: str, template: str, facts: dict[str, object]) -> None:
        self.write_file(path, render(template, facts | {"selection": self.selection}))

    def write_file(self, path: str, content: bytes) -> None:
        (self.folder / path).write(content)
        self.written.add(self.folder / path)

    def write_session(self, session: StoredSession) -> list[dict]:
        """Returns its speakers' cards."""
        voices = write_voices(self.archive, session, self.folder / "voices")
        self.written.add(voices.file)
        data = session_data(session, self.people, _samples(session, voices))
        if words := session.table("words"):
            self.write_file(f"transcripts/{file_name(session.id)}.js", transcript_script(words))
        facts = session_facts(session, data, has_words=bool(words)) | {"voice_problem": voices.problem}
        self.write_page(f"sessions/{file_name(session.id)}.html", "session.html", facts)
        return list(data["speakers"])

    def leftovers(self) -> Iterator[Location]:
        for name, suffix in _FOLDERS.items():
            held = (self.folder / name / other for other in (self.folder / name).names() if other.endswith(suffix))
            yield from (file for file in held if file not in self.written)


def _write_assets(folder: Location) -> None:
    taken = [name for name in ("index.html", "assets", *_FOLDERS) if (folder / name).exists()]
    if taken and not (folder / _MARKER).exists():
        raise UsageError(f"{folder / taken[0]} is not part of a report; choose a new or empty folder")
    assets = [asset for asset in (files(__package__) / "assets").iterdir() if asset.is_file()]
    for asset in sorted(assets, key=lambda asset: not _MARKER.endswith(asset.name)):
        (folder / f"assets/{asset.name}").write(asset.read_bytes())


def _selection(archive: Archive, sessions: Collection[str], since: date | None, until: date | None) -> str | None:
    total = len(archive.days())
    if len(sessions) == total and not (since or until):
        return None
    period = "".join(f" {word} {day}" for word, day in (("from", since), ("up to", until)) if day)
    return f"{len(sessions):,} of the archive's {counted(total, 'session')}{period and f', held{period}'}"


def _samples(session: StoredSession, voices: VoiceClips) -> dict[int, Sample]:
    faces = {
        row["speaker"]: f"data:image/jpeg;base64,{base64.b64encode(row['jpeg']).decode()}"
        for row in session.table("private/thumbnails").drop_null().to_pylist()
    }
    heard = {
        speaker: Voice(src=f"../voices/{voices.file.name}", start=start, end=end)
        for speaker, (start, end) in voices.clips.items()
        if voices.file
    }
    return {speaker: Sample(faces.get(speaker), heard.get(speaker)) for speaker in session.speakers}


def _keep_best(samples: list[tuple[float, Sample]], seconds: float, sample: Sample) -> None:
    """Of a person's samples, keep the face and the voice from the sessions in which they spoke longest."""
    ranked = sorted([*samples, (seconds, sample)], key=lambda pair: -pair[0])
    samples[:] = [*[pair for pair in ranked if pair[1].face][:1], *[pair for pair in ranked if pair[1].voice][:1]]
    samples.sort(key=lambda pair: -pair[0])
