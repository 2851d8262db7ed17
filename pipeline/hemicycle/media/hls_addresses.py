"""Where the references in an HLS playlist lead."""

import os
import posixpath
from pathlib import Path
from urllib.parse import unquote, urljoin

from hemicycle.core.addresses import is_web
from hemicycle.errors import BadInput
from hemicycle.media.files import is_local


def resolve(playlist: str, reference: str) -> str:
    """An address on the web, or on the kind of storage that the playlist is on. Raises BadInput for any other."""
    if is_web(reference):
        return reference
    if "://" in reference.partition("?")[0] or reference.lower().startswith("file:"):
        raise BadInput("the playlist refers to something that is neither beside it nor on a web server")
    if is_web(playlist):
        address = urljoin(playlist, reference)
        return address if is_web(address) else urljoin(playlist, f"./{reference}")  # a name with a colon
    if not is_local(playlist):
        bucket, _, key = playlist.removeprefix("s3://").partition("/")
        path = posixpath.join("/", posixpath.dirname(key), unquote(reference.partition("?")[0]))
        return f"s3://{bucket}{posixpath.normpath(path)}"
    # Muxers write a file's name as it is, while a downloaded playlist holds URL references.
    folder = Path(playlist).absolute().parent
    name = reference if (folder / reference).exists() else unquote(reference.partition("?")[0])
    return Path(os.path.normpath(folder / name)).as_posix()
