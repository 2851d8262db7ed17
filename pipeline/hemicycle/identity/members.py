"""Giving an archive its register or its portraits, and naming whomever they tell."""

from dataclasses import dataclass
from pathlib import Path

from hemicycle.archive.writer import writing
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Location, Place
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.register.applying import apply_register
from hemicycle.identity.sources.on_screen import add_portraits, name_from_screen


@dataclass(frozen=True)
class RegisterResult:
    change: Change
    followed: list[Change]  # what captions and portraits then named
    outsiders: list[str]  # the archive's names that the register lacks, or has more than once


@dataclass(frozen=True)
class PortraitResult:
    change: Change
    kept: int
    skipped: int  # photographs with no face, or several
    unknown: list[str]  # labels that are nobody's so far
    outsiders: list[str]  # names that the register lacks


def name_from_register(archive: Place, path: Place) -> RegisterResult:
    with writing(archive) as opened:
        change, outsiders = apply_register(opened, path)
        return RegisterResult(change, name_from_screen(opened), outsiders)


def name_from_portraits(archive: Place, place: Place, models: Path | None, progress: Progress) -> PortraitResult:
    from hemicycle.identity.sources.portraits.folder import describe_portraits  # loads OpenCV

    folder = Location.of(place)
    with writing(archive) as opened:
        portraits, skipped = describe_portraits(opened, folder, models, progress)
        if not portraits:
            raise UsageError(f"No photograph in {folder} shows exactly one face")
        change, unknown, outsiders = add_portraits(opened, portraits)
    return PortraitResult(change, len(portraits), skipped, unknown, outsiders)
