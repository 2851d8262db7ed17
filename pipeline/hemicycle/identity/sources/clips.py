"""Naming people from recordings of their voices: a folder with one subfolder for each person."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from hemicycle.archive.writer import Writer
from hemicycle.core.progress import log
from hemicycle.core.rows import Array
from hemicycle.core.storage import Location
from hemicycle.core.wording import counted
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.decisions.reference_voices import read_reference_voices, write_reference_voices
from hemicycle.identity.edit import editing
from hemicycle.identity.linking.groups import Group, recognise
from hemicycle.identity.linking.voiceprints import ArchiveVoices
from hemicycle.interfaces.method import Method


@dataclass(frozen=True)
class ClipResult:
    found: dict[str, int]  # by name, the person
    absent: list[str]  # whose voice matches nobody so far
    failed: int  # clips


ClipVoices = Callable[[Method], Mapping[str, tuple[Array, float]]]
"""By source, the voiceprint and the seconds of speech of each clip that this method could hear."""


def apply_clips(archive: Writer, folder: Location, clips: Mapping[str, str], hear: ClipVoices) -> ClipResult:
    """`clips` has each clip's source, and the name of the person in it."""
    with editing(archive, "clips") as editor:
        voices = ArchiveVoices(archive)
        if not (archive.recipe and voices.placed and (calibration := voices.calibrated())):
            raise UsageError(f"{archive.root} has no voiceprints to compare; they come from sound, by --method fused")
        heard = hear(archive.recipe.method_with({"modality": "audio"}))
        references: dict[str, Group] = defaultdict(Group)
        voiceprints = defaultdict(list)
        for source, (voiceprint, seconds) in heard.items():
            references[clips[source]].add_voiceprint(calibration.place(voiceprint[None])[0], seconds)
            voiceprints[clips[source]].append(voiceprint)
        identities = {name: Identity(name, "clips", f"{folder.name}/{name}") for name in references}
        people = [group for person, group in voices.people(editor.roster).items() if editor.speakers_of[person]]
        for name, group in recognise(references, people, calibration):
            if not editor.name_recognised(int(group.person or 0), identities[name]):
                log.warning("The clips of %s sound like person %s, who is known as someone else", name, group.person)
        person_of = {name: editor.person_named(identity) for name, identity in identities.items()}
        editor.describe(f"Heard the reference clips of {counted(len(person_of), 'name')}")
    means = {person_of[name]: np.mean(own, 0) for name, own in voiceprints.items()}
    write_reference_voices(archive, read_reference_voices(archive) | means)
    found = {name: person for name, person in person_of.items() if editor.speakers_of[person]}
    return ClipResult(found, [name for name in person_of if name not in found], len(clips) - len(heard))
