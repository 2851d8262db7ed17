"""Records that give an office in place of a name, such as "The Speaker". An office changes hands."""

from msgspec.structs import replace

from hemicycle.identity.decisions.claims import Speaker
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.linking.voiceprints import ArchiveVoices


class OfficeHolders:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._voices = editor, ArchiveVoices(editor.archive)

    def identity(self, speaker: Speaker, office: Identity) -> Identity:
        """What to call a speaker whom the record knows only by an office.

        A name that they have stays. If the office's present holder has plainly another voice, the session is added.
        """
        editor = self._editor
        if known := editor.roster.identity(editor.person_of[speaker]):
            return replace(known, source=office.source)
        holder = editor.roster.find(office.name)
        spoken = {
            one: seconds for one, seconds in editor.speakers_of[holder].items() if holder and one[0] != speaker[0]
        }
        if spoken and self._are_unlike(speaker, max(spoken, key=spoken.__getitem__)):
            return replace(office, name=f"{office.name} in {speaker[0]}")
        return office

    def _are_unlike(self, first: Speaker, second: Speaker) -> bool:
        placed, calibration = self._voices.placed, self._voices.calibration
        return bool(
            calibration
            and first in placed
            and second in placed
            and calibration.are_unlike(placed[first], placed[second])
        )
