"""The methods and optional extractors, by name. Each is imported only when a run uses it."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from hemicycle.errors import UsageError

if TYPE_CHECKING:
    from hemicycle.core.settings import Choices, Settings
    from hemicycle.interfaces.extractor import OptionalExtractor
    from hemicycle.interfaces.method import Method


class Registration(NamedTuple):
    place: str  # module:Class
    settings: tuple[str, ...]  # those that only it reads, its switch first. Changing one labels no session again


METHODS = {
    "fused": "hemicycle.diarization.method:FusedMethod",
    "flsd": "hemicycle.papers.flsd.method:FlsdMethod",
    "reid": "hemicycle.papers.reid.method:ReidMethod",
}
OPTIONAL_EXTRACTORS: list[Registration] = [
    Registration("hemicycle.video.captions.extractor:CaptionExtractor", ("captions", "caption_model")),
    Registration(
        "hemicycle.text.whisper.extractor:WordExtractor", ("transcribe", "whisper_model", "language", "device")
    ),
]


def method_named(name: str) -> "type[Method]":
    if name not in METHODS:
        raise UsageError(f"There is no method {name!r}; choose one of {', '.join(METHODS)}")
    return resolve_name(METHODS[name])


def optional_kinds() -> "list[type[OptionalExtractor]]":
    return [resolve_name(one.place) for one in OPTIONAL_EXTRACTORS]


def optional_extractors(settings: "Settings") -> "list[OptionalExtractor]":
    """Those that a session with these settings asks for."""
    return [found for kind in optional_kinds() if (found := kind.wanted_by(settings))]


def labelling_choices(choices: "Choices") -> "Choices":
    """The choices less those of optional extractors."""
    optional = {name for registration in OPTIONAL_EXTRACTORS for name in registration.settings}
    return {name: value for name, value in choices.items() if name not in optional}


def check_switches(choices: "Choices") -> None:
    """Raise a UsageError if a setting of an optional extractor is given without the one that turns it on."""
    for switch, *others in (one.settings for one in OPTIONAL_EXTRACTORS if one.settings):
        if switch not in choices and (given := [name for name in others if name in choices]):
            raise UsageError(f"--{given[0].replace('_', '-')} is for --{switch}, and needs it")


def spelt_in_full(choices: "Choices") -> "Choices":
    """The choices as sessions are to remember them. Only the extractors that they concern are imported."""
    for one in OPTIONAL_EXTRACTORS:
        for name in (name for name in one.settings if isinstance(choices.get(name), str)):
            choices = choices | {name: resolve_name(one.place).spelt_in_full(name, choices[name])}
    return choices
