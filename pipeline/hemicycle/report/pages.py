"""Filling the templates."""

from collections.abc import Mapping
from urllib.parse import quote

import jinja2

from hemicycle.core.progress import counted


def session_link(session: str, speaker: int | None = None, at: float | None = None) -> str:
    """The address of a session's page from the report's top folder, opening at a speaker or at a time in seconds."""
    fragment = f"#t={round(at, 2)}" if at is not None else "" if speaker is None else f"#speaker={speaker}"
    return f"sessions/{quote(session, safe='')}.html{fragment}"


def length(seconds: float) -> str:
    """As people say it: 48 s, 3 min 20 s, 2 h 5 min, 1,200 h."""
    if round(seconds, 1) < 10:
        return f"{round(seconds, 1):g} s"
    if round(seconds) < 3600:
        minutes, rest = divmod(round(seconds), 60)
        return _units((minutes, "min"), (rest, "s"))
    hours, minutes = divmod(round(seconds / 60), 60)
    return _units((hours, "h"), (minutes, "min")) if hours < 100 else f"{seconds / 3600:,.0f} h"


def _units(*amounts: tuple[int, str]) -> str:
    return " ".join(f"{amount} {unit}" for amount, unit in amounts if amount)


def _position(seconds: float) -> str:
    """As a player shows it."""
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def _percent(share: float) -> str:
    return "< 0.1 %" if 0 < share < 0.001 else f"{100 * share:.{1 if 0 < share < 0.1 else 0}f} %"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"length": length, "position": _position, "percent": _percent, "counted": counted}
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


def render(template: str, facts: Mapping[str, object]) -> bytes:
    return _TEMPLATES.get_template(template).render(facts).encode()
