"""Files on a local disk or on S3, behind one small interface."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pyarrow import fs

from hemicycle.errors import StorageFault, UsageError

Place = str | os.PathLike[str]

_DRAFT_SUFFIX = ".draft"
# pyarrow tells S3's errors apart only in its messages.
_OUTAGE = re.compile(r"AWS Error (NETWORK_CONNECTION|SERVICE_UNAVAILABLE|SLOW_DOWN|UNKNOWN \(HTTP status 50[234]\))")


@dataclass(frozen=True)
class Location:
    """A file or folder: an absolute path, or an s3:// address. It holds no credentials, so it can be sent anywhere."""

    uri: str

    @staticmethod
    def of(place: Place) -> "Location":
        text = os.fspath(place)
        if text.startswith("s3://"):
            if not re.match(r"s3://[\w.-]+(/|$)", text):  # not repeated in the message, as it may hold a secret
                raise UsageError("Write an S3 address as s3://BUCKET/PATH, and give credentials in AWS_* variables")
            return Location(text.rstrip("/"))
        if scheme := re.match(r"[a-zA-Z]\w+://", text):
            raise UsageError(f"A {scheme[0]} address cannot be used here; give a path or an s3:// address")
        return Location(str(Path(text).expanduser().resolve()))

    def __truediv__(self, name: str) -> "Location":
        return Location(f"{self.uri}/{name}")

    def __str__(self) -> str:
        return self.uri

    @property
    def is_local(self) -> bool:
        return not self.uri.startswith("s3://")

    @property
    def name(self) -> str:
        return self.uri.rpartition("/")[2]

    @property
    def path(self) -> str:
        """As `filesystem` spells it."""
        return self.uri.removeprefix("s3://")

    @property
    def filesystem(self) -> fs.FileSystem:
        return fs.LocalFileSystem() if self.is_local else _bucket(self.path.partition("/")[0])

    @contextmanager
    def reading(self) -> Iterator[fs.FileSystem]:
        """Its file system. A store that does not answer is a StorageFault; other errors concern this file alone."""
        try:
            yield self.filesystem
        except OSError as error:
            if not _OUTAGE.search(str(error)):
                raise
            raise self._fault("reached", error) from error

    def info(self) -> fs.FileInfo:
        with self.reading() as files:
            return files.get_file_info(self.path)

    def exists(self) -> bool:
        return bool(self.info().type != fs.FileType.NotFound)

    def entries(self, recursive: bool = False) -> list[fs.FileInfo]:
        selector = fs.FileSelector(self.path, allow_not_found=True, recursive=recursive)
        with self.reading() as files:
            return sorted(files.get_file_info(selector), key=lambda entry: entry.path)

    def names(self) -> list[str]:
        """What the folder holds, less hidden files and unfinished writes."""
        return [entry.base_name for entry in self.entries() if not entry.base_name.startswith(".")]

    def read(self) -> bytes:
        with self.reading() as files, files.open_input_file(self.path) as file:
            return bytes(file.read())

    def write(self, data: bytes) -> None:
        """Replace the file whole or not at all."""
        try:
            if self.is_local:
                _replace(Path(self.uri), data)
            else:
                with self.filesystem.open_output_stream(self.path, compression=None) as stream:
                    stream.write(data)
        except OSError as error:
            raise self._fault("written", error) from error

    def delete(self) -> None:
        kind = self.info().type
        with self.reading() as files, suppress(FileNotFoundError):
            if kind == fs.FileType.Directory:
                files.delete_dir(self.path)
            elif kind == fs.FileType.File:
                files.delete_file(self.path)

    def delete_drafts(self) -> None:
        """Clear this folder of the writes that a killed process left unfinished. S3 shows none."""
        if self.is_local:
            for draft in Path(self.uri).rglob(f".*{_DRAFT_SUFFIX}"):
                draft.unlink(missing_ok=True)

    def _fault(self, verb: str, error: OSError) -> StorageFault:
        cause = error.strerror or str(error).rpartition("AWS Error ")[2]
        return StorageFault(
            f"{self} cannot be {verb}: {cause.rstrip('.')}. Once that is put right, run again to resume"
        )


def _replace(target: Path, data: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}{_DRAFT_SUFFIX}")  # Parquet readers skip this name
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@cache
def _bucket(name: str) -> fs.FileSystem:
    if "AWS_ACCESS_KEY_ID" in os.environ:  # then there is nothing to ask of EC2's metadata address
        os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    # Unlike S3FileSystem(), from_uri honours AWS_ENDPOINT_URL. A delayed open writes a small file in one request.
    return fs.FileSystem.from_uri(f"s3://{name}?allow_delayed_open=true")[0]
