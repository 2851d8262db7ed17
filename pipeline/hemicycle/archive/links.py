"""Links in users' columns, made fit to be passed on."""

import re

from hemicycle.core.addresses import redact

_SCHEME = r"\b[a-z][a-z0-9]*://"
# With a scheme, or else a host's name and a path. It ends at a space, or where a list goes on with another link.
_LINK = re.compile(rf"(?i)({_SCHEME}|(?<![\w.-])(?=[\w-]+(?:\.[\w-]+)+(?::\d+)?/))((?:(?![,;|]{_SCHEME})\S)+)")
# Signatures and tokens go by any name, so only parameters that say which page or moment is meant are kept.
_PLAIN_PARAMETER = re.compile(r"(?i)(?:id|v|t|date|lang|page)=[\w.:,-]*")


def without_secrets(text: str) -> str:
    """The text, in which each link has lost its user, its password, and any parameter that may be a secret."""
    return _LINK.sub(lambda link: link[1] + _public(link[2]), text) if "/" in text else text


def _public(link: str) -> str:
    """Of a link less its scheme."""
    place = redact(f"https://{link}").removeprefix("https://")
    query, _, fragment = link.partition(place)[2].partition("#") if place else ("", "", "")
    return re.sub(r";\w+=[^/]*", "", place) + _plain("?", query[1:]) + _plain("#", fragment)


def _plain(mark: str, parameters: str) -> str:
    kept = "&".join(filter(_PLAIN_PARAMETER.fullmatch, re.split("[&;]", parameters)))
    return kept and mark + kept
