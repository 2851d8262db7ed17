"""A method finds who spoke when, in the steps that the stages call."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple

from msgspec import structs

from hemicycle.core.flsd import Projection, Scatter
from hemicycle.core.labelling import Labelling, Turns
from hemicycle.core.rows import Features
from hemicycle.core.settings import Settings
from hemicycle.interfaces.extractor import Extractor
from hemicycle.media.recording import Recording
from hemicycle.models.calibration import CEPSTRA, VoiceCalibration
from hemicycle.models.files import ModelChoice, ModelRequest


class FaceTrial(NamedTuple):
    """The result of clustering the faces of one excerpt, as a sweep of faces scores it."""

    found: Turns
    metrics: dict[str, float]


@dataclass(frozen=True)
class Method(ABC):
    """A method with one session's settings. Scatters and projections are named by modality: "voice" or "face"."""

    settings: Settings = field(default_factory=Settings)
    models: Mapping[str, ModelChoice] = field(default_factory=dict)  # by role, as `choose_models` gave them

    # Whether `label` honours `settings.modality` on features of both streams, so that a sweep can share them.
    filters_modality: ClassVar[bool] = False
    # The settings that name its models. A run refuses the others.
    model_settings: ClassVar[Sequence[str]] = ()

    @classmethod
    def choose_models(cls, request: ModelRequest, stored: Mapping[str, ModelChoice]) -> dict[str, ModelChoice]:
        """The models, by role, that a whole archive is to use. `stored` has those that it used so far."""
        return {}

    @abstractmethod
    def extractors(self) -> Sequence[Extractor]:
        """In the order in which they run on a chunk."""

    @abstractmethod
    def label(self, features: Features, projections: Mapping[str, Projection]) -> Labelling:
        """Who spoke when in one session. `projections` is empty if `settings.projection` is off."""

    def label_within_bounds(self, features: Features, projections: Mapping[str, Projection]) -> Labelling:
        """`label`, done again with a fixed count if it finds fewer than `min_speakers` or more than `max_speakers`."""
        found = self.label(features, projections)
        count = len(set(found.turns.speaker.tolist()))
        allowed = min(max(count, self.settings.min_speakers or 0), self.settings.max_speakers or math.inf)
        if count in (0, allowed) or self.settings.speakers:
            return found
        return replace(self, settings=structs.replace(self.settings, speakers=int(allowed))).label(
            features, projections
        )

    def check(self, recording: Recording) -> None:
        """Raise BadInput if the method cannot work on this recording."""
        return

    def thread(self, features: Features) -> dict[str, Scatter]:
        """One session's partial scatters."""
        return {}

    def fit(self, scatters: Mapping[str, Scatter]) -> dict[str, Projection]:
        """The projections for the sum of all partial scatters."""
        return {}

    def space(self, modality: str) -> str:
        """Names the version of a modality's vectors. Vectors of two spaces are never added or compared."""
        return "-".join(str(extractor.version) for extractor in self.extractors())

    def tagged(self, scatters: Mapping[str, Scatter]) -> dict[str, Scatter]:
        """The scatters under the names MODALITY@SPACE, by which they are stored and added."""
        return {f"{modality}@{self.space(modality)}": scatter for modality, scatter in scatters.items()}

    def usable(self, tagged: Mapping[str, Scatter]) -> dict[str, Scatter]:
        """The inverse of `tagged`, less the scatters of other spaces than this method's."""
        names = (name.split("@") for name in tagged)
        return {modality: tagged[f"{modality}@{space}"] for modality, space in names if space == self.space(modality)}

    @property
    def voice_calibration(self) -> VoiceCalibration:
        """How its voiceprints are compared across sessions."""
        return CEPSTRA

    @property
    def uses_archive_projection(self) -> bool:
        """Whether `label` uses the projections that are fitted over all sessions."""
        return self.settings.projection

    def thread_settings(self) -> Settings:
        """The settings with defaults for those that `thread` does not read, so that a sweep can share scatters."""
        return self.settings


class FaceClustering(ABC):
    """What a method adds so that a sweep can score its faces alone."""

    @abstractmethod
    def shots_with_faces(self, features: Features, shown: Turns) -> Turns:
        """Those of a reference's shots, each of one person, in which a face was detected."""

    @abstractmethod
    def cluster_faces(self, features: Features, truth: Turns, true_threads: bool) -> FaceTrial:
        """Cluster the faces within these shots. The threads are the true people, or else the shots found."""
