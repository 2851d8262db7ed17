"""Reading references: RTTM, UEM and CSV."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Rows
from hemicycle.core.spreadsheet.tables import Row, read_rows
from hemicycle.errors import UsageError
from hemicycle.scoring.compare import Reference

_HEADINGS = {
    "session": ("recording", "file", "uri"),
    "start": ("start time", "begin", "onset", "from"),
    "end": ("end time", "stop", "to"),
    "duration": ("length",),
    "speaker": ("name", "person", "label"),
}
_RTTM_FIELDS = ("type", "session", "channel", "start", "duration", "orthography", "subtype", "speaker")
_UEM_FIELDS = ("session", "channel", "start", "end")


class _ReferenceTurn(NamedTuple):
    session: str  # empty if the file does not say
    start: float
    end: float
    speaker: str


def read_references(place: Path, sessions: Collection[str]) -> dict[str, Reference]:
    """The references in a folder, or in one file and the UEM beside it, by session. RTTM wins over CSV."""
    folder = place if place.is_dir() else place.parent
    found = place.rglob("*") if place.is_dir() else (path for path in folder.iterdir() if _goes_with(path, place))
    files = sorted(path for path in found if not path.name.startswith("."))
    known = {_as_typed(session): session for session in sessions}

    def session_called(name: str) -> str | None:
        return name if name in sessions else known.get(_as_typed(name))

    def spans(suffix: str, settled: Collection[str] = ()) -> dict[str, list[_ReferenceTurn]]:
        by_session: dict[str, list[_ReferenceTurn]] = {}
        for path in (path for path in files if path.suffix.lower() == suffix):
            own = session_called("-".join(path.relative_to(folder).with_suffix("").parts)) or session_called(path.stem)
            if own in settled or (suffix == ".csv" and not (own or path == place or _lists_turns(path))):
                continue
            named = [span._replace(session=session_called(span.session) or span.session) for span in _read_spans(path)]
            for name, rows in _by_session(named, own, path.stem).items():
                if by_session.setdefault(name, rows) is not rows:
                    raise UsageError(f"{path}: another {suffix} file in {folder} also describes {name}")
        return by_session

    regions = {session: _rows(rows) for session, rows in spans(".uem").items()}
    labelled = spans(".rttm")
    if not labelled.keys() >= set(sessions):
        labelled = spans(".csv", labelled) | labelled
    return {session: Reference(_turns(rows), regions.get(session)) for session, rows in labelled.items()}


def read_turns(path: Path) -> Turns:
    """One recording's RTTM or CSV file."""
    return _turns(_read_spans(path))


def read_faces_shown(path: Path) -> Turns:
    """The shots that show exactly one person, from a CSV whose `shown` lists each shot's people, parted by spaces."""
    rows = read_rows(path, _HEADINGS | {"shown": ()}, ("start", "end"))
    alone = [row for row in rows if len(row.cells.get("shown", "").split()) == 1]
    if not alone:
        raise UsageError(f"{path} has no row that names one person in a column `shown`")
    return _turns([_span(row)._replace(speaker=row.cells["shown"]) for row in alone])


def _as_typed(name: str) -> str:
    """The same for all the ways of typing a name. RTTM cannot hold a space, and has an underscore in its place."""
    return "_".join(unicodedata.normalize("NFKC", name).casefold().split())


def _goes_with(path: Path, reference: Path) -> bool:
    return path == reference or (path.stem == reference.stem and path.suffix.lower() == ".uem")


def _by_session(spans: Sequence[_ReferenceTurn], own: str | None, stem: str) -> dict[str, list[_ReferenceTurn]]:
    """A file named after a session describes it, whatever its lines call the recording, unless they name several."""
    groups = defaultdict(list)
    for span in spans:
        groups[span.session or stem].append(span)
    return {own: list(spans)} if own is not None and len(groups) <= 1 else groups


def _lists_turns(path: Path) -> bool:
    """Whether a CSV file holds the turns of named sessions, and is not a manifest, a shot list or the like."""
    for extent in ("end", "duration"):
        with suppress(UsageError):
            columns = ("session", "speaker", "start", extent)
            return bool(read_rows(path, _HEADINGS, columns, may_be_empty=columns))
    return False


def _read_spans(path: Path) -> list[_ReferenceTurn]:
    match path.suffix.lower():
        case ".csv":
            spans = map(_span, read_rows(path, _HEADINGS, ("start", "speaker")))
            return [span._replace(speaker=_as_typed(span.speaker)) for span in spans]
        case ".uem":
            return list(map(_span, _lines(path, _UEM_FIELDS)))
        case _:
            return list(map(_span, _lines(path, _RTTM_FIELDS, "SPEAKER")))


def _lines(path: Path, fields: Sequence[str], kind: str | None = None) -> Iterator[Row]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} cannot be read as UTF-8 text: {error}") from error
    for number, words in enumerate(map(str.split, lines), 1):
        if not words or words[0].startswith((";", "#")):
            continue
        row = Row(f"{path}, line {number}", dict(zip(fields, words, strict=False)), {})
        if kind and not words[0][0].isalpha():
            raise row.error(f"it is not RTTM, whose lines start with a type such as {kind}")
        if kind in (None, words[0].upper()):
            if len(words) < len(fields):
                raise row.error(f"it needs {len(fields)} fields: {', '.join(fields)}")
            yield row


def _span(row: Row) -> _ReferenceTurn:
    start = row.seconds("start")
    end = start + row.seconds("duration") if "duration" in row.cells and "end" not in row.cells else row.seconds("end")
    if end < start:
        raise row.error("it ends before it starts")
    return _ReferenceTurn(row.cells.get("session", ""), start, end, row.cells.get("speaker", ""))


def _rows(spans: Sequence[_ReferenceTurn]) -> Rows:
    return Rows(np.array([span.start for span in spans]), np.array([span.end for span in spans]))


def _turns(spans: Sequence[_ReferenceTurn]) -> Turns:
    rows, speakers = _rows(spans), np.unique([span.speaker for span in spans], return_inverse=True)[1]
    return Turns(rows.start, rows.end, speakers, np.ones(len(spans)))
