"""From the inputs that a user names to a list of recordings."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from hemicycle.archive.header import HEADER
from hemicycle.core.addresses import is_web, redact
from hemicycle.core.progress import log
from hemicycle.core.storage import Location, Place
from hemicycle.errors import UsageError
from hemicycle.media.formats import EXTENSIONS, PLAYLIST_EXTENSIONS
from hemicycle.media.hls import referenced
from hemicycle.runs.inputs.manifest import MANIFEST_SUFFIXES, Input, read_manifest


def discover(places: Iterable[Place]) -> list[Input]:
    """Each recording once, in a fixed order. What a manifest says of it wins over a bare mention."""
    found: dict[str, Input] = {}
    for place in places:
        for item in _inputs_at(os.fspath(place)):
            if item.listed or item.source not in found:
                found[item.source] = item
    return sorted(found.values(), key=lambda item: item.source)


def _inputs_at(place: str) -> list[Input]:
    if is_web(place):
        return [Input(place)]
    location = Location.of(place)
    if not location.exists():
        raise UsageError(f"{redact(place)} does not exist")
    if not location.info().is_file:
        inputs = [Input(source) for source in _recordings_in(location)]
    elif location.name.lower().endswith(MANIFEST_SUFFIXES):
        inputs = read_manifest(location)
    else:
        # A link keeps its own name, which is the one that the user chose.
        inputs = [Input(str(Location.of(Path(place).parent) / Path(place).name) if location.is_local else location.uri)]
    if not inputs:
        raise UsageError(f"{place} holds no audio or video files")
    return inputs


def _recordings_in(folder: Location) -> list[str]:
    """Media files at any depth, less hidden ones, a playlist's segments and anything inside an archive."""
    files = [PurePosixPath(path).relative_to(folder.path) for path in _files_in(folder)]
    archives = {file.parent for file in files if file.name == HEADER}
    sources = [
        (folder / str(file)).uri
        for file in files
        if file.suffix.lower() in EXTENSIONS
        and not any(part.startswith(".") for part in file.parts)
        and archives.isdisjoint(file.parents)
    ]
    playlists = [source for source in sources if PurePosixPath(source).suffix.lower() in PLAYLIST_EXTENSIONS]
    segments = {segment for playlist in playlists for segment in referenced(playlist)}
    return [source for source in sources if source not in segments]


def _files_in(folder: Location) -> Iterator[str]:
    if not folder.is_local:
        yield from (entry.path for entry in folder.entries(recursive=True) if entry.is_file)
        return
    for parent, folders, names in os.walk(folder.path, onerror=_unlisted, followlinks=True):
        folders[:] = [] if HEADER in names else [name for name in folders if not name.startswith(".")]
        yield from (os.fsencode(f"{parent}/{name}").decode(errors="replace") for name in names)


def _unlisted(error: OSError) -> None:
    log.warning("Skipped %s: %s", error.filename, error.strerror)
