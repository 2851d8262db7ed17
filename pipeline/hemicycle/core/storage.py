"""Files on a local disk or on S3, behind one small interface."""

import os
import re
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pyarrow import fs

from hemicycle.core import s3
from hemicycle.core.addresses import encoding_fault, readable
from hemicycle.errors import StorageFault, UsageError

Place = str | os.PathLike[str]
T = TypeVar("T")

_DRAFT_SUFFIX = ".draft"
_KEPT_BY_SYSTEMS = {
    *("thumbs.db", "desktop.ini", "$recycle.bin", "system volume information"),  # Windows
    *("__macosx", "lost+found"),  # a zip from macOS, and the top of a Linux volume
    *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot"),  # network drives
}


@dataclass(frozen=True)
class Location:
    """A file or folder: an absolute path with forward slashes, on Windows too, or an s3:// address.

    It holds no credentials, so it can be sent anywhere.
    """

    uri: str

    @staticmethod
    def of(place: Place) -> "Location":
        """Of a path or an s3:// address as a user gives it. Links are followed."""
        text = os.fspath(place)
        if text.startswith("s3://"):
            if not re.match(r"s3://[\w.-]+(/|$)", text):  # not repeated in the message, as it may hold a secret
                raise UsageError("Write an S3 address as s3://BUCKET/PATH, and give credentials in AWS_* variables")
            return Location(text.rstrip("/"))
        if scheme := re.match(r"[a-zA-Z]\w+://", text):
            raise UsageError(f"A {scheme[0]} address cannot be used here; give a path or an s3:// address")
        try:
            path = local_path(text).resolve().as_posix()
        except UnicodeEncodeError as error:
            raise UsageError(f"{readable(text)}: {encoding_fault()}") from error
        except (RuntimeError, ValueError) as error:  # a link to itself, or a character that no name can hold
            raise UsageError(f"{text!r} cannot be a file's path: {error}") from error
        if readable(path) != path:
            raise UsageError(f"{readable(path)}: {encoding_fault()}")
        return Location(path)

    def __truediv__(self, name: str) -> "Location":
        return Location(f"{self.uri.removesuffix('/')}/{name}")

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
        """For libraries that read by themselves. It retries in the SDK's way."""
        return self._filesystem(attempts=3)

    def _filesystem(self, attempts: int) -> fs.FileSystem:
        bucket = re.match("s3://([^/]+)", self.uri)
        return s3.bucket(bucket[1], attempts) if bucket else fs.LocalFileSystem()

    def ask(self, request: Callable[[fs.FileSystem], T], verb: str = "reached") -> T:
        """Make a request, up to three times. Faults of the whole store are a StorageFault; others concern this file."""
        pauses = iter(s3.RETRY_PAUSES)
        while True:
            try:
                return request(self._filesystem(attempts=1))
            except OSError as error:
                if s3.refuses_credentials(error):
                    raise self._fault(verb, error, "The credentials may have expired. ") from error
                if not s3.is_outage(error):
                    raise
                if (pause := next(pauses, None)) is None:
                    raise self._fault(verb, error) from error
            time.sleep(pause)

    def info(self) -> fs.FileInfo:
        return self.ask(lambda files: files.get_file_info(self.path))

    def exists(self) -> bool:
        return bool(self.info().type != fs.FileType.NotFound)

    def entries(self, recursive: bool = False) -> list[fs.FileInfo]:
        """In order of their paths; none if the folder is not there."""
        selector = fs.FileSelector(self.path, allow_not_found=True, recursive=recursive)
        return sorted(self.ask(lambda files: files.get_file_info(selector)), key=lambda entry: entry.path)

    def names(self) -> list[str]:
        """What the folder holds, less clutter and unfinished writes."""
        return [entry.base_name for entry in self.entries() if not is_clutter(entry.base_name)]

    def read(self) -> bytes:
        def get(files: fs.FileSystem) -> bytes:
            with files.open_input_file(self.path) as file:
                return bytes(file.read())

        return self.ask(get)

    def write(self, data: bytes) -> None:
        """Replace the file whole or not at all."""

        def put(files: fs.FileSystem) -> None:
            with files.open_output_stream(self.path, compression=None) as stream:
                stream.write(data)

        try:
            if self.is_local:
                _replace(Path(self.uri), data)
            else:
                self.ask(put, "written")
        except UnicodeEncodeError as error:
            raise UsageError(f"{self}: {encoding_fault()}") from error
        except StorageFault:
            raise
        except OSError as error:
            raise self._fault("written", error) from error

    def delete(self) -> None:
        """Delete the file, or the folder with all in it, if it is there."""
        kind = self.info().type
        with suppress(FileNotFoundError):
            if kind == fs.FileType.Directory:
                self.ask(lambda files: files.delete_dir(self.path))
            elif kind == fs.FileType.File:
                self.ask(lambda files: files.delete_file(self.path))

    def delete_drafts(self) -> None:
        """Clear this folder of the writes that a killed process left unfinished. S3 shows none."""
        if self.is_local:
            for draft in Path(self.uri).rglob(f".*{_DRAFT_SUFFIX}"):
                draft.unlink(missing_ok=True)

    def _fault(self, verb: str, error: OSError, hint: str = "") -> StorageFault:
        cause = error.strerror or str(error).rpartition("AWS Error ")[2]
        return StorageFault(
            f"{self} cannot be {verb}: {cause.rstrip('.: ')}. {hint}Once that is put right, run again to resume"
        )


def is_clutter(name: str) -> bool:
    """Whether a file or folder is hidden, or is a system's own, such as its thumbnails or its recycle bin."""
    return name.startswith(".") or name.lower() in _KEPT_BY_SYSTEMS


def local_path(place: Place) -> Path:
    """With ~ expanded. `Path.expanduser` would refuse a file whose name begins with one."""
    return Path(os.path.expanduser(place))  # noqa: PTH111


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
