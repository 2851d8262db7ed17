"""The face embeddings of portraits, which an archive keeps for later sessions. The photographs are not copied."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from hemicycle.archive.damage import Damaged
from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import Writer
from hemicycle.core.rows import Array, pack, unpack
from hemicycle.identity.decisions.facts import Identity, tidy_name
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.register.members import Member, Register, Term

_FILE = "private/portraits.npz"
_NUMBERED = re.compile(r"(.+?)(?:\s*\(\d+\)|[ _-]+\d{1,2})")


class Portrait(NamedTuple):
    label: str  # the name of its file or subfolder
    origin: str  # its path from the folder that was given
    embedding: Array
    space: str
    decision: int  # with which it is undone; 0 if it named nobody when it was given


def read_portraits(archive: Archive) -> list[Portrait]:
    try:
        columns = unpack((archive.root / _FILE).read())
    except FileNotFoundError:
        return []
    except (EOFError, ValueError, BadZipFile) as error:
        raise Damaged(archive.root / _FILE, error) from error
    rows = zip(*(columns[name] for name in Portrait._fields), strict=True)
    return [
        Portrait(str(label), str(origin), face, str(space), int(number)) for label, origin, face, space, number in rows
    ]


def comparable(archive: Archive, portraits: Sequence[Portrait]) -> list[Portrait]:
    """Those that the archive's present face model described."""
    space = archive.recipe.method_with({}).space("face") if archive.recipe and portraits else None
    return [one for one in portraits if one.space == space]


def write_portraits(archive: Writer, portraits: Sequence[Portrait]) -> None:
    archive.lease.confirm()
    if portraits:
        columns = zip(Portrait._fields, zip(*portraits, strict=True), strict=True)
        (archive.root / _FILE).write(pack({name: np.array(values) for name, values in columns}))
    else:
        (archive.root / _FILE).delete()


def sitter(portrait: Portrait, roster: Roster) -> Identity | None:
    """Whose portrait it is; None for an id that nobody has yet, or a name that several members have.

    A label is a name or an official id, perhaps followed by the photograph's number. An id may precede a name.
    """
    numbered = _NUMBERED.fullmatch(portrait.label)
    labels = [portrait.label, *([numbered[1]] if numbered else [])]
    for label in labels:
        for official_id in (label, *re.findall(r"^\d{2,}(?=[ _-]+[^\W\d])", label)):
            if known := roster.register.with_id(official_id) or roster.identity(roster.with_official_id(official_id)):
                return Identity(known.name, "portraits", portrait.origin, known.official_id)
        if members := roster.register.named(label):
            known_as = Identity(members[0].name, "portraits", portrait.origin, members[0].official_id)
            return known_as if len(members) == 1 else None
    names = [tidy_name(label.replace("_", " ")) for label in labels]
    name = names[-1] if " " in names[-1] or portrait.label.endswith(")") else names[0]  # "Member 1" keeps its number
    is_id = not re.search(r"[^\W\d]", name) or (" " not in name and re.search(r"\d", name))
    return None if is_id else Identity(name, "portraits", portrait.origin)


def erase_portraits(archive: Writer, identities: Sequence[Identity]) -> None:
    """The register has lost these people already, so their labels are matched to them directly."""
    if identities and (portraits := read_portraits(archive)):
        alone = Roster(register=Register(Member(one.official_id, [Term(one.name)]) for one in identities))
        kept = [one for one in portraits if not (alone.member(sitter(one, alone)) or alone.register.named(one.label))]
        write_portraits(archive, kept)
