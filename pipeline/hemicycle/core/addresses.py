"""Web addresses, which may carry secrets."""

import re
import sys

# The second form is a password with an unescaped / ? or #, which shows as a port that is no number.
_CREDENTIALS = re.compile(r"^[^/?#]*@|^[^/?#:\[]*:(?!\d*[/?#])[^@]*@")


def is_web(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def redact(source: str) -> str:
    """The source without its credentials and query string."""
    if not is_web(source):
        return source
    scheme, _, rest = source.partition("://")
    return f"{scheme}://{re.split(r'[?#]', _CREDENTIALS.sub('', rest))[0]}"


def redact_all(text: str) -> str:
    """The text with every web address in it redacted."""
    return re.sub(r"(?i)https?://\S+", lambda address: redact(address[0]), text)


def readable(name: str) -> str:
    """A name from the system, with a replacement character for each byte that is not UTF-8."""
    return re.sub("[\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", name)


def encoding_fault() -> str:
    """Why a path cannot pass between Python and the system, and what to do."""
    if (encoding := sys.getfilesystemencoding()) == "utf-8":
        return "its name is not UTF-8; rename it"
    return f"its name cannot be spelt in the locale's encoding, {encoding}; set PYTHONUTF8=1"
