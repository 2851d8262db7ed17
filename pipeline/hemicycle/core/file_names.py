"""The names that sessions give to the files of exports and reports."""

import hashlib
import re
import sys

_LONGEST_BYTES = 240  # file systems allow 255, with the extension
# Signs that Windows forbids, an end that it drops, and its devices, which an extension does not turn into files.
_UNFIT_FOR_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))', re.IGNORECASE)


def short_digest(session: str) -> str:
    return hashlib.sha256(session.encode()).hexdigest()[:12]


def file_name(session: str) -> str:
    """The id, or where this system cannot name a file so, what it allows of the id and a digest of the whole."""
    allowed = _UNFIT_FOR_WINDOWS.sub("_", session) if sys.platform == "win32" else session
    if allowed == session and len(session.encode()) <= _LONGEST_BYTES:
        return session
    return f"{allowed.encode()[:200].decode(errors='ignore')}-{short_digest(session)}"
