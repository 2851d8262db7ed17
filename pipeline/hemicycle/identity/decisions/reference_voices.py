"""The voiceprints of reference clips, which an archive keeps for later sessions."""

from collections.abc import Mapping

import numpy as np

from hemicycle.archive.damage import Damaged
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import UNREADABLE
from hemicycle.archive.writer import Writer
from hemicycle.core.rows import Array, pack, unpack
from hemicycle.identity.decisions.state import read_log, voice_model_of

_FILE = "private/references.npz"


def read_reference_voices(archive: Archive) -> dict[int, Array]:
    """By person, of those who still have a name. There are none if another voice model made them."""
    if not (file := archive.root / _FILE).exists():
        return {}
    try:
        arrays = unpack(file.read())
    except UNREADABLE as error:
        raise Damaged(file, error, "Delete it, and give `name --clips` again") from error
    if arrays["voice_model"] != voice_model_of(archive):
        return {}
    roster = read_log(archive).roster
    people = map(roster.resolve, arrays["people"].tolist())
    return {one: voice for one, voice in zip(people, arrays["voiceprints"], strict=True) if roster.identity(one)}


def write_reference_voices(archive: Writer, voices: Mapping[int, Array]) -> None:
    archive.lease.confirm()
    if voices:
        arrays = {"people": list(voices), "voiceprints": list(voices.values()), "voice_model": voice_model_of(archive)}
        (archive.root / _FILE).write(pack({name: np.array(values) for name, values in arrays.items()}))
    else:
        (archive.root / _FILE).delete()
