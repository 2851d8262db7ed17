"""Filling the templates. They hold a page's frame and its data as JSON; the scripts in `assets` draw the rest."""

from collections.abc import Mapping
from urllib.parse import quote

import jinja2

from hemicycle.core.file_names import file_name
from hemicycle.core.wording import counted

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["counted"] = counted
_TEMPLATES.globals |= {
    "selection": None,  # in words, if the pages show only some of the archive's sessions
    "review": None,  # what the scripts need, if `hemicycle review` serves the pages
}
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


def render(template: str, facts: Mapping[str, object]) -> bytes:
    return _TEMPLATES.get_template(template).render(facts).encode()


def session_link(session: str, speaker: int | None = None, at: float | None = None) -> str:
    """The address of a session's page from the report's top folder, opening at a speaker or at a time in seconds."""
    fragment = f"#t={round(at, 2)}" if at is not None else "" if speaker is None else f"#speaker={speaker}"
    return f"sessions/{quote(file_name(session), safe='')}.html{fragment}"
