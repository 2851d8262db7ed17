"""Ranges of a file on a web server. No message or chained error from here holds the address, which may be secret."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import cache, lru_cache
from http import HTTPStatus
from http.client import responses
from typing import IO, TypeVar

import requests

from hemicycle.errors import BadInput, TransientError

TIMEOUT_SECONDS = 30  # without a byte
RETRY_PAUSES = (0.2, 2.0)

T = TypeVar("T")


class WebFile:
    """A server that cannot give ranges has the file downloaded whole, once for each process."""

    def __init__(self, address: str, head_size: int) -> None:
        self._address = address
        self._copy: IO[bytes] | None = None
        self.final_address, headers, self.head, self._ranges = _get(
            address,
            f"0-{head_size - 1}",
            lambda reply: (reply.url, reply.headers, _first_bytes(reply, head_size), _is_range(reply)),
        )
        self.version = headers.get("ETag") or headers.get("Last-Modified", "")
        length = _total(headers["Content-Range"]) if self._ranges else headers.get("Content-Length", "")
        if not self.head:
            self.size = 0
        elif length.isdigit() and "Content-Encoding" not in headers:
            self.size = int(length)
        else:
            self._copy = _kept_download(address, self.version) if self.version else _download(address)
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
            return reply.content if given.startswith(f"bytes {first}-") and _total(given) == str(self.size) else b""

        return _get(self._address, f"{first}-{last}", content)


def _is_range(reply: requests.Response) -> bool:
    return reply.status_code == HTTPStatus.PARTIAL_CONTENT and "Content-Range" in reply.headers


def _total(content_range: str) -> str:
    return content_range.rpartition("/")[2]


def _first_bytes(reply: requests.Response, count: int) -> bytes:
    if _is_range(reply):
        return reply.content  # reading to the end frees the connection for the next request
    return next(reply.iter_content(count), b"") if reply.ok else b""


def _download(address: str) -> IO[bytes]:
    def save(reply: requests.Response) -> IO[bytes]:
        copy = tempfile.TemporaryFile()  # noqa: SIM115 (goes when nothing refers to it)
        copy.writelines(reply.iter_content(1 << 20))
        return copy

    return _get(address, None, save)


@lru_cache(maxsize=1)
def _kept_download(address: str, version: object) -> IO[bytes]:
    return _download(address)


@cache
def _session(process: int) -> requests.Session:
    """One for each process, since a forked child shares its parent's connections."""
    return requests.Session()


def _get(address: str, byte_range: str | None, receive: Callable[[requests.Response], T]) -> T:
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={byte_range}"} if byte_range else {})
    authorities = os.environ.get("SSL_CERT_FILE") or True
    for pause in (0, *RETRY_PAUSES):
        time.sleep(pause)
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
        if status < HTTPStatus.INTERNAL_SERVER_ERROR and status != HTTPStatus.TOO_MANY_REQUESTS:
            break
    raise TransientError(cause)
