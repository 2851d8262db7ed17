"""Naming new sessions after their files."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from urllib.parse import unquote

from hemicycle.core.addresses import is_web, redact

_FOLDERS = 3  # how many may extend a name
LONGEST_ID = 200  # bytes: an id must fit in an exported file's name


def new_session_ids(sources: Mapping[str, str], taken: Iterable[str]) -> dict[str, str]:
    """An id for each fingerprint in `sources`: its file's name, extended as far as it takes to tell it from the rest.

    Letter case does not tell ids apart, since they become file names.
    """
    used = {session.casefold() for session in taken}
    waiting = {fingerprint: iter(_candidates(source, fingerprint)) for fingerprint, source in sources.items()}
    chosen: dict[str, str] = {}
    while waiting:
        offers = {fingerprint: next(candidates) for fingerprint, candidates in waiting.items()}
        claims = Counter(offer.casefold() for offer in offers.values())
        for fingerprint, offer in offers.items():
            if claims[offer.casefold()] == 1 and offer.casefold() not in used:
                chosen[fingerprint] = offer
                used.add(offer.casefold())
                del waiting[fingerprint]
    return chosen


def _candidates(source: str, fingerprint: str) -> list[str]:
    path = PurePosixPath(unquote(redact(source)) if is_web(source) else source)
    names = ["-".join([*path.parts[1:-1][::-1][:depth][::-1], path.stem]) for depth in range(_FOLDERS + 1)]
    names.append(f"{path.stem}-{path.suffix[1:]}")
    names = [_fit_for_file_name(name) for name in names]
    return [*names, f"{names[0]}-{fingerprint[:8]}", fingerprint]


def _fit_for_file_name(name: str) -> str:
    return re.sub(r"[\\\x00-\x1f]|^\.", "_", name).encode()[:LONGEST_ID].decode(errors="ignore") or "session"
