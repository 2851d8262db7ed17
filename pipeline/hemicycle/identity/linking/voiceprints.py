"""An archive's voiceprints, placed where they can be compared."""

from collections.abc import Callable, Collection
from functools import cached_property, lru_cache
from itertools import groupby

import numpy as np
import pyarrow.compute as pc

from hemicycle.archive.header import Recipe
from hemicycle.archive.migrations import FIRST_SPACE
from hemicycle.archive.moved import mostly_moved
from hemicycle.archive.part import Part
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import FeatureStore
from hemicycle.core.flsd import Scatter
from hemicycle.core.rows import Array
from hemicycle.core.settings import Settings
from hemicycle.identity.decisions.claims import Speaker
from hemicycle.identity.decisions.reference_voices import read_reference_voices
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.decisions.state import read_log
from hemicycle.identity.linking.calibration import Calibration
from hemicycle.identity.linking.groups import Group
from hemicycle.interfaces.method import Method

_REFERENCE_SECONDS = 20.0  # what a person's reference clips count as


class ArchiveVoices:
    """Nothing is read until it is needed. A method that makes no voiceprints has no calibration, and links nobody."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._voiceprints_in = lru_cache(1)(lambda part: part.voiceprints(self._method.space("voice")))

    @cached_property
    def _method(self) -> Method:
        return (self._archive.recipe or Recipe(Settings().method)).method_with({})

    @cached_property
    def calibration(self) -> Calibration | None:
        voices = self._method.usable(FeatureStore(self._archive.root).latest_fit().total).get("voice")
        voices = voices or self._scatter_of_voiceprints()
        return Calibration.of(voices, self._method.voice_calibration) if voices else None

    def _scatter_of_voiceprints(self) -> Scatter | None:
        """Stands in where an erasure has taken the fitted scatter, and the features are too old to fit it again."""
        parts = (self._voiceprints_in(Part(self._archive, name)) for name in self._archive.parts("private/prints"))
        voiceprints = [voiceprint for part in parts for _, session in part.values() for voiceprint in session]
        return Scatter.of(np.array(voiceprints), np.arange(len(voiceprints))) if voiceprints else None

    @cached_property
    def placed(self) -> dict[Speaker, Array]:
        """The voiceprints of finished sessions' speakers as `Calibration.place` gives them, in the tables' order."""
        finished = self._archive.finished_keys()
        return {
            (session, speaker): placed
            for name in self._archive.parts("private/prints")
            for part in [Part(self._archive, name)]
            for session in self._voiceprints_in(part)
            if session in finished
            for speaker, placed in self._placed_in(part, session).items()
            if (session, speaker) in self._speakers and (session, speaker) not in self._mostly_moved
        }

    def outdated(self) -> set[str]:
        """The finished sessions whose voiceprints are of another space, so that no new speaker is linked to them."""
        is_other = pc.coalesce(pc.field("space"), FIRST_SPACE) != self._method.space("voice")
        sessions = set()
        for part in self._archive.parts("private/prints"):
            if self._archive.read_part("private/prints", part, only=["speaker", "space"]).filter(is_other):
                rows = self._archive.read_part("private/prints", part)
                sessions.update(rows.filter(is_other & pc.field("voiceprint").is_valid())["session"].to_pylist())
        return sessions.intersection(self._archive.finished_keys())

    def calibrated(self) -> Calibration | None:
        """The calibration with its threshold measured on the newest sessions."""
        sessions = (list(speakers) for _, speakers in groupby(reversed(self.placed), lambda speaker: speaker[0]))
        return self.calibration and self.calibration.calibrated(
            (np.array([self.placed[one] for one in speakers]), np.array([self._speakers[one][1] for one in speakers]))
            for speakers in sessions
        )

    def people(self, roster: Roster, besides: Collection[str] = ()) -> dict[int, Group]:
        """Everyone's voice in the sessions other than these. Reference clips stand in for those not yet heard."""
        groups: dict[int, Group] = {}
        for speaker, (linked_to, seconds) in self._speakers.items():
            if linked_to is not None and speaker[0] not in besides:
                if (person := roster.resolve(linked_to)) not in groups:
                    groups[person] = Group(person=person, settled=True)
                if speaker in self.placed:
                    groups[person].add_voiceprint(self.placed[speaker], seconds)
        for person, voiceprint in read_reference_voices(self._archive).items():
            group = groups.setdefault(person, Group(person=person, settled=True))
            if self.calibration and not group.weight:
                group.add_voiceprint(self.calibration.place(voiceprint[None])[0], _REFERENCE_SECONDS)
        return groups

    def unlike_in(self, part: Part, session: str) -> Callable[[int, int], bool]:
        """Whether two speakers of the session are plainly two voices."""

        def unlike(first: int, second: int) -> bool:
            placed = self._placed_in(part, session)
            if not (self.calibration and first in placed and second in placed):
                return False
            return self.calibration.are_unlike(placed[first], placed[second])

        return unlike

    @cached_property
    def _speakers(self) -> dict[Speaker, tuple[int | None, float]]:
        rows = self._archive.table("speakers").select(["session", "speaker", "person", "seconds"]).to_pydict()
        return {
            (session, speaker): (person, time) for session, speaker, person, time in zip(*rows.values(), strict=True)
        }

    @cached_property
    def _mostly_moved(self) -> set[Speaker]:
        return mostly_moved(self._archive, read_log(self._archive).sessions())

    def _placed_in(self, part: Part, session: str) -> dict[int, Array]:
        if not self.calibration or session not in self._voiceprints_in(part):
            return {}
        speakers, voiceprints = self._voiceprints_in(part)[session]
        return dict(zip(speakers, self.calibration.place(voiceprints), strict=True))
