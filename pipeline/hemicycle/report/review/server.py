"""Listening on this machine."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread
from typing import Any

from waitress.server import create_server
from waitress.wasyncore import close_all

from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import refuse_copy
from hemicycle.errors import UsageError
from hemicycle.report.review.app import review_app

_THREADS = 8  # so that an edit does not wait for segments of video


@contextmanager
def serving(archive: Archive, port: int = 0) -> Iterator[str]:
    """Serve the pages during the block, and give the address of their folder. Port 0 is any free one."""
    refuse_copy(archive)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    token = secrets.token_urlsafe(24)
    sockets: dict = {}
    try:
        server: Any = create_server(
            review_app(archive.root, token), sockets, host="127.0.0.1", port=port, threads=_THREADS
        )
    except OSError as error:
        raise UsageError(
            f"Port {port} cannot be used: {error.strerror}. Choose another, or leave out --port"
        ) from error
    thread = Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.effective_port}/{token}/"
    finally:
        server.task_dispatcher.shutdown()  # lets an edit in progress finish
        server.trigger.pull_trigger(lambda: close_all(sockets))
        thread.join()
