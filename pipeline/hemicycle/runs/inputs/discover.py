"""From the inputs that a user names to a list of recordings."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from hemicycle.archive.entry import digest
from hemicycle.archive.header import HEADER
from hemicycle.core.addresses import is_web, readable, redact
from hemicycle.core.progress import log
from hemicycle.core.storage import Location, Place, is_clutter
from hemicycle.errors import UsageError
from hemicycle.media.formats import EXTENSIONS, PLAYLIST_EXTENSIONS
from hemicycle.media.hls import referenced
from hemicycle.runs.inputs.manifest import MANIFEST_SUFFIXES, Input, read_manifest

# The sound that `export` and `report` write. Taken for recordings, it would count the same speech again.
_OWN_SOUND = re.compile(r"(^|/)((clips|lhotse|nemo|audiofolder)/[^/]+/\d{9}-\d{9}-\d+\.flac|voices/[0-9a-f]{24}\.mp3)$")


def discover(places: Iterable[Place]) -> list[Input]:
    """Each recording once, in a fixed order. What a manifest says of it wins over a bare mention."""
    found: dict[str, Input] = {}
    for place in places:
        for item in _inputs_at(os.fspath(place)):
            if item.listed or item.source not in found:
                found[item.source] = item
    return sorted(found.values(), key=lambda item: item.source)


def _inputs_at(place: str) -> list[Input]:
    if is_web(place) or (readable(place) != place and os.path.isfile(place)):  # noqa: PTH113 (takes any text)
        return [Input(readable(place))]
    location = Location.of(place)
    if not location.exists():
        raise UsageError(f"{redact(place)} does not exist")
    if not location.info().is_file:
        inputs = [Input(source) for source in _recordings_in(location)]
    elif location.name.lower().endswith(MANIFEST_SUFFIXES):
        inputs = read_manifest(location)
    else:
        # A link keeps its own name, which is the one that the user chose.
        return [Input(str(Location.of(Path(place).parent) / Path(place).name) if location.is_local else location.uri)]
    if not inputs:
        raise UsageError(f"{place} holds no audio or video files")
    found_in = digest(location.uri)
    return [replace(item, found_in=found_in) for item in inputs]


def _recordings_in(folder: Location) -> list[str]:
    """Media files at any depth, less clutter, a playlist's segments, exported clips and what archives hold."""
    files = [PurePosixPath(path).relative_to(folder.path) for path in _files_in(folder)]
    archives = {file.parent for file in files if file.name == HEADER}
    sources = [
        (folder / str(file)).uri
        for file in files
        if file.suffix.lower() in EXTENSIONS
        and not any(map(is_clutter, file.parts))
        and archives.isdisjoint(file.parents)
        and not _OWN_SOUND.search(str(file))
    ]
    playlists = [source for source in sources if PurePosixPath(source).suffix.lower() in PLAYLIST_EXTENSIONS]
    segments = {segment for playlist in playlists for segment in referenced(playlist)}
    return [source for source in sources if source not in segments]


def _files_in(folder: Location) -> Iterator[str]:
    """Each folder is entered once, under its own name before a link's. Links that lead back up are not followed."""
    if not folder.is_local:
        yield from (entry.path for entry in folder.entries(recursive=True) if entry.is_file)
        return
    entered: set[Path] = set()
    tops = deque([Path(folder.path)])
    while tops:
        for parent, folders, names in os.walk(tops.popleft(), onerror=_unlisted):
            here = Path(parent)
            if (real := here.resolve()) in entered:
                folders.clear()
                continue
            entered.add(real)
            folders[:] = [] if HEADER in names else sorted(name for name in folders if not is_clutter(name))
            above = {*real.parents, *Path(folder.path).parents}
            tops += (path for name in folders if (path := here / name).is_symlink() and path.resolve() not in above)
            yield from (readable((here / name).as_posix()) for name in names)


def _unlisted(error: OSError) -> None:
    log.warning("Skipped %s: %s", error.filename, error.strerror)
