"""Ranges of a file on a web server. No message or chained error from here holds the address, which may be secret."""

import os
import re
import tempfile
import time
from collections.abc import Callable
from functools import cache, lru_cache
from http import HTTPStatus
from http.client import responses
from typing import IO, TypeVar

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from hemicycle.errors import BadInput, TransientError
from hemicycle.media.formats import PLAYLIST_SIGNATURES

TIMEOUT_SECONDS = 30  # without a byte
RETRY_PAUSES = (0.2, 2.0)
LONGEST_WAIT_SECONDS = 60  # that a Retry-After header is obeyed; a chunk's time limit must allow for it
# A live stream looks like any download that has not ended yet, so whole downloads have limits.
PATIENCE_SECONDS = 120  # with no length stated
LARGEST_UNSTATED = 16 << 30
LONGEST_DOWNLOAD_SECONDS = 1800  # with a length, at the pace so far
_PIECE = 1 << 14  # a second of a radio stream
_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)  # besides the server's own errors
_PAGE = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|\?xml)")

T = TypeVar("T")


class WebFile:
    """A server that cannot give ranges has the file downloaded whole, once for each process."""

    def __init__(self, address: str, head_size: int) -> None:
        self._address = address
        self._copy: IO[bytes] | None = None
        self.final_address, headers, self.head, self._ranges = _get(
            address,
            f"0-{head_size - 1}",
            lambda reply: (reply.url, reply.headers, _body(reply, head_size), _is_range(reply)),
        )
        if any(name.lower().startswith("icy-") for name in headers) and not self._ranges:
            raise BadInput("it is a live stream; record it to a file first")
        if _PAGE.match(self.head):  # a login or error page may come with status 200, and would decode as silence
            raise TransientError("the server answered with a web page, which is not a sound or video recording")
        self.version = headers.get("ETag") or headers.get("Last-Modified", "")
        length = _total(headers["Content-Range"]) if self._ranges else headers.get("Content-Length", "")
        is_stated = length.isdigit() and "Content-Encoding" not in headers
        # A playlist may be signed anew for each request, and then two ranges of it do not fit together.
        is_playlist = self.head.startswith(PLAYLIST_SIGNATURES)
        if not self.head:
            self.size = 0
        elif is_stated and (not is_playlist or int(length) == len(self.head)):
            self.size = int(length)
        else:
            kept = _kept_playlist if is_playlist else _kept_download
            self._copy = kept(address, (self.version, length, self.head)) if self.version else _download(address)
            self.size, self.head = self._copy.seek(0, os.SEEK_END), self.fetch(0, head_size)

    def fetch(self, offset: int, length: int) -> bytes:
        if self._copy or not self._ranges:
            self._copy = self._copy or _kept_download(self._address, (self.version, self.size, self.head))
            self._copy.seek(offset)
            return self._copy.read(length)
        data = b""
        while len(data) < length and (part := self._range(offset + len(data), offset + length - 1)):
            data += part  # some servers cap the length of a range
        return data

    def _range(self, first: int, last: int) -> bytes:
        def content(reply: requests.Response) -> bytes:
            given = reply.headers.get("Content-Range", "")
            fits = given.startswith(f"bytes {first}-") and _total(given) == str(self.size)
            return _body(reply, last + 1 - first) if fits else b""

        return _get(self._address, f"{first}-{last}", content)


def _is_range(reply: requests.Response) -> bool:
    return reply.status_code == HTTPStatus.PARTIAL_CONTENT and "Content-Range" in reply.headers


def _total(content_range: str) -> str:
    return content_range.rpartition("/")[2]


def _body(reply: requests.Response, most: int) -> bytes:
    """Its first `most` bytes. A range is read to its end, which frees the connection for the next request."""
    data = bytearray()
    for piece in reply.iter_content(most) if reply.ok else ():
        data += piece
        if len(data) >= most + _is_range(reply):
            break
    return bytes(data[:most])


def _download(address: str) -> IO[bytes]:
    def save(reply: requests.Response) -> IO[bytes]:
        copy = tempfile.TemporaryFile()  # noqa: SIM115 (goes when nothing refers to it)
        stated, began = reply.headers.get("Content-Length", ""), time.monotonic()
        for piece in reply.iter_content(_PIECE):
            copy.write(piece)
            if _seems_endless(copy.tell(), int(stated) if stated.isdigit() else None, time.monotonic() - began):
                copy.close()
                raise TransientError(
                    "its download showed no sign of ending, as with a live stream; save it to a file first"
                )
        return copy

    return _get(address, None, save)


def _seems_endless(received: int, length: int | None, seconds: float) -> bool:
    if length is None:
        return seconds > PATIENCE_SECONDS or received > LARGEST_UNSTATED
    return seconds > PATIENCE_SECONDS and seconds * length > LONGEST_DOWNLOAD_SECONDS * received


@lru_cache(maxsize=1)
def _kept_download(address: str, version: object) -> IO[bytes]:
    return _download(address)


@lru_cache(maxsize=4)  # a master playlist, and those of its picture and its sound
def _kept_playlist(address: str, version: object) -> IO[bytes]:
    return _download(address)


@cache
def _session(process: int) -> requests.Session:
    """One for each process, since a forked child shares its parent's connections."""
    return requests.Session()


def _get(address: str, byte_range: str | None, receive: Callable[[requests.Response], T]) -> T:
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={byte_range}"} if byte_range else {})
    authorities = os.environ.get("SSL_CERT_FILE") or True
    asked = 0.0
    for pause in (0, *RETRY_PAUSES):
        time.sleep(max(pause, asked))
        asked = 0
        try:
            with _session(os.getpid()).get(
                address, headers=headers, stream=True, timeout=TIMEOUT_SECONDS, verify=authorities
            ) as reply:
                status = reply.status_code
                if reply.ok or status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # as for an empty file
                    return receive(reply)
        except ValueError:
            raise BadInput("its address, or one that it redirects to, is not a valid HTTP address") from None
        except requests.RequestException as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise TransientError("the server's certificate could not be verified") from None
            cause = "the server did not answer in time" if "timed out" in str(error) else "the connection failed"
            continue
        cause = f"the server answered {status} {responses.get(status, '')}".strip()
        if status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in _WORTH_RETRYING:
            break
        if (asked := _retry_after(reply)) > LONGEST_WAIT_SECONDS:
            raise TransientError(f"{cause}, and asks to be left alone for over {LONGEST_WAIT_SECONDS} s")
    raise TransientError(cause)


def _retry_after(reply: requests.Response) -> float:
    """In seconds, from a number or a date."""
    try:
        return Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
