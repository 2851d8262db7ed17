"""The documents that a user means by a file or a folder."""

import os

from pyarrow import fs

from hemicycle.core.storage import Location, is_clutter

_OFFICE_LOCK = "/~$"


def files_at(place: Location) -> list[Location]:
    """The file itself, or those in and below the folder, in order, less clutter and those in linked folders."""
    if place.info().type == fs.FileType.File:
        return [place]
    if place.is_local:
        paths = [f"{parent}/{name}" for parent, _, names in os.walk(place.path) for name in names]
    else:
        paths = [entry.path for entry in place.entries(recursive=True) if entry.is_file]
    below = (path.removeprefix(place.path).replace(os.sep, "/") for path in paths)
    wanted = (path for path in below if _OFFICE_LOCK not in path and not any(map(is_clutter, path.split("/"))))
    return [place / path.lstrip("/") for path in sorted(wanted)]
