"""Giving an archive its register."""

from collections import defaultdict
from pathlib import PurePath

from hemicycle.archive.writer import Writer
from hemicycle.core.storage import Place
from hemicycle.core.wording import counted
from hemicycle.identity.decisions.change import Change
from hemicycle.identity.edit import editing
from hemicycle.identity.register.reading import read_register


def apply_register(archive: Writer, path: Place) -> tuple[Change, list[str]]:
    """It replaces any earlier one, and people who prove to be one member are merged. Returns the names it lacks."""
    members = read_register(path)
    with editing(archive) as editor:
        if members != editor.roster.register.members:
            editor.set_register(members)
        bearers = defaultdict(list)
        for person in sorted(editor.roster.people):
            if (known := editor.roster.identity(person)) and editor.roster.member(known):
                bearers[known.key].append(person)
        for first, *others in bearers.values():
            for other in others:
                editor.join_namesakes(editor.roster.resolve(first), other)
        editor.describe(f"Read {counted(len(members), 'member')} from the register {PurePath(str(path)).name}")
    identities = (editor.roster.identity(person) for person in editor.roster.people if editor.speakers_of[person])
    return editor.change, sorted(known.name for known in identities if known and not editor.roster.member(known))
