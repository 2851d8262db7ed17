"""Writing the chosen sessions into a folder."""

from collections.abc import Collection, Iterator

from hemicycle.archive.by_session import person_names, sessions_by_part
from hemicycle.archive.labels import person_labels
from hemicycle.archive.reader import Archive
from hemicycle.core.file_names import file_name
from hemicycle.core.progress import Progress, log
from hemicycle.core.storage import Location
from hemicycle.core.wording import counted, some
from hemicycle.errors import UsageError
from hemicycle.exports.formats import FORMATS
from hemicycle.exports.labelled import LabelledSession
from hemicycle.exports.manifests import CORPORA
from hemicycle.exports.utterances import ClipLimits

_NEEDING_TEXT = ("txt", "srt", "tei", *CORPORA)


def export(
    archive: Archive,
    sessions: Collection[str],
    kind: str,
    folder: Location,
    by_person: bool,
    progress: Progress,
    official: bool = False,
    limits: ClipLimits | None = None,
) -> list[str]:
    """Returns what went wrong with each session that had to be left out."""
    if official and kind not in ("txt", "tei"):
        raise UsageError("--official is for txt and tei, since the record has no times for its words")
    if limits and kind not in CORPORA:
        raise UsageError(f"Limits on clips are for the formats {', '.join(CORPORA)}")
    people = person_labels(person_names(archive)) if by_person else None
    textless: list[str] = []
    progress.begin("Exporting", len(sessions))

    def labelled(tables: Collection[str]) -> Iterator[LabelledSession]:
        for part in sessions_by_part(archive, sessions, tables):
            for session in part:
                if kind in _NEEDING_TEXT and session.turns and not session.table("speeches" if official else "words"):
                    textless.append(session.id)
                yield LabelledSession(session, people, official)
                progress.advance()

    failures = []
    if kind == "clips":
        from hemicycle.exports.clips import write_clips  # the other formats need no decoder

        failures = write_clips(archive, labelled(()), folder)
    elif kind in CORPORA:
        from hemicycle.exports.corpus import write_corpus

        failures = write_corpus(archive, labelled(["words"]), kind, folder, limits or ClipLimits())
    else:
        extension, encode, tables = FORMATS[kind]
        for session in labelled(tables):
            (folder / f"{file_name(session.stored.id)}.{extension}").write(encode(session))
    if textless:
        remedy = "`name --record`" if official else "`run --transcribe` or `run --transcripts`"
        log.warning("No text for %s, until %s: %s", counted(len(textless), "session"), remedy, some(textless))
    return failures
