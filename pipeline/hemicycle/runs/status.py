"""What an archive holds, and what is left to do."""

from dataclasses import dataclass

from hemicycle.archive.failures import Failure, read_failures
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import FeatureStore
from hemicycle.runs.driver.failures import is_deleted


@dataclass(frozen=True)
class Status:
    archive: str
    made_by: str | None
    finished: int  # sessions
    undated: int  # of those
    media_seconds: float
    speech_seconds: float
    speakers: int
    people: int
    waiting: int  # sessions
    chunks: int  # of those
    chunks_extracted: int
    failures: list[Failure]


def status_of(archive: Archive) -> Status:
    finished, failures, store = archive.finished_keys(), read_failures(archive), FeatureStore(archive.root)
    sessions = archive.table("sessions").select(["date", "duration", "speech_seconds", "speakers"]).to_pydict()
    unfinished = [
        (entry, len(store.missing_spans(entry)))
        for entry in archive.catalog.kept()
        if not entry.is_finished(finished) and entry.file.address not in failures
    ]
    waiting = [(one, missing) for one, missing in unfinished if not (missing and is_deleted(one.recording.source))]
    chunks = sum(len(entry.spans()) for entry, _ in waiting)
    return Status(
        archive=archive.root.uri,
        made_by=str(archive.recipe) if archive.recipe else None,
        finished=len(finished),
        undated=sessions["date"].count(None),
        media_seconds=sum(sessions["duration"]),
        speech_seconds=sum(sessions["speech_seconds"]),
        speakers=sum(sessions["speakers"]),
        people=len(archive.table("people")),
        waiting=len(waiting),
        chunks=chunks,
        chunks_extracted=chunks - sum(missing for _, missing in waiting),
        failures=list(failures.values()),
    )
