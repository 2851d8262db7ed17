"""The report's folder: index.html, a page for each session, and one for each person who returns."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.resources import files

from loky import cpu_count

from hemicycle.archive.by_session import StoredSession, sessions_by_part
from hemicycle.archive.reader import Archive
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.report.overview import Overview
from hemicycle.report.pages import render
from hemicycle.report.session import TABLES_SHOWN, describe_session
from hemicycle.report.voices import write_voices

_MARKER = "assets/hemicycle.css"


def write_report(archive: Archive, sessions: Collection[str], folder: Location, progress: Progress) -> Location:
    """Replace any earlier report in the folder, and return its first page."""
    _write_assets(folder)
    progress.begin("Writing pages", len(sessions))
    written: set[Location | None] = set()
    with ThreadPoolExecutor(cpu_count()) as pool:  # cutting the voice clips takes nearly all the time
        for part in sessions_by_part(archive, sessions, also=TABLES_SHOWN):
            for own in pool.map(partial(_write_session, archive, folder), part):
                written.update(own)
                progress.advance()
    overview = Overview(archive, sessions)
    for person, facts in overview.returning_people():
        page = folder / f"people/{person}.html"
        page.write(render("person.html", facts))
        written.add(page)
    (folder / "index.html").write(render("index.html", overview.facts()))
    # What is left from before may show a session or a person that has since been forgotten.
    for name in ("sessions", "people", "voices"):
        for file in (folder / name / other for other in (folder / name).names()):
            if file not in written and file.name.endswith((".html", ".mp3")):
                file.delete()
    return folder / "index.html"


def _write_assets(folder: Location) -> None:
    taken = [name for name in ("index.html", "assets", "sessions", "people", "voices") if (folder / name).exists()]
    if taken and not (folder / _MARKER).exists():
        raise UsageError(f"{folder / taken[0]} is not part of a report; choose a new or empty folder")
    assets = sorted((files(__package__) / "assets").iterdir(), key=lambda asset: not _MARKER.endswith(asset.name))
    for asset in assets:
        (folder / f"assets/{asset.name}").write(asset.read_bytes())


def _write_session(archive: Archive, folder: Location, session: StoredSession) -> list[Location | None]:
    voices = write_voices(archive, session, folder / "voices")
    page = folder / f"sessions/{session.id}.html"
    page.write(render("session.html", describe_session(session, voices)))
    return [page, voices.file]
