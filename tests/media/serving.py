"""A web server on loopback that counts what it sends and can be made to misbehave."""

import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server = self.server
        path = server.folder / unquote(urlsplit(self.path).path)[1:]
        server.requests.append(self)
        if server.intercept(self):
            return
        if not path.is_file():
            self.send_error(404)
            return
        size, headers = path.stat().st_size, {"ETag": f'"{path.stat().st_mtime_ns}"'} if server.etags else {}
        first, last, status = 0, size - 1, 200
        if server.ranges and (wanted := re.match(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))):
            first, last = int(wanted[1]), min(int(wanted[2]), size - 1)
            headers["Content-Range"], status = f"bytes {first}-{last}/{size}", 206 if first < size else 416
        with path.open("rb") as file:
            file.seek(first)
            self.answer(status, file.read(last + 1 - first), headers)

    do_HEAD = do_GET

    def answer(self, status, data=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(data)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.server.sent >= self.server.allowance:
            data, self.close_connection = data[: len(data) // 2], True
        self.server.sent += len(data)
        self.wfile.write(data if self.command == "GET" else b"")
        return True

    def handle(self):
        with suppress(OSError):  # the client hung up
            super().handle()

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    ranges = etags = True
    sent = 0
    allowance = float("inf")  # bytes, after which every reply breaks off

    def __init__(self, folder, tls):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.folder, self.requests = folder, []
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"

    def intercept(self, handler):
        """Replace with a function that answers some requests itself, and returns true for those."""


@contextmanager
def serving(folder, tls=None):
    with Server(folder, tls) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
