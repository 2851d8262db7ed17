"""Each method is a recipe over voices, faces and FLsD, in the steps that the stages call."""

from collections.abc import Mapping
from importlib import import_module
from typing import Protocol, cast

from hemicycle.core.flsd import Projection, Scatter
from hemicycle.core.labelling import Labelling
from hemicycle.core.recording import Chunk
from hemicycle.core.rows import Features
from hemicycle.core.settings import Settings
from hemicycle.models.files import Models


class Method(Protocol):
    """A module of this package. Scatters and projections are named by modality: "voice" or "face"."""

    def extraction_key(self, settings: Settings) -> tuple[object, ...]:
        """The features' version, and this method's own settings that `extract` reads."""

    def extract(self, chunk: Chunk, settings: Settings, models: Models) -> Features:
        """Decode and describe one chunk. A stream that `settings.modality` excludes is None in its recording."""

    def thread(self, features: Features, settings: Settings) -> dict[str, Scatter]:
        """One session's partial scatters."""

    def fit(self, scatters: Mapping[str, Scatter], settings: Settings) -> dict[str, Projection]:
        """The projections for the sum of all partial scatters."""

    def label(self, features: Features, projections: Mapping[str, Projection], settings: Settings) -> Labelling:
        """Who spoke when in one session. `projections` is empty if `settings.projection` is off."""


def method_for(settings: Settings) -> Method:
    return cast(Method, import_module(f"{__name__}.{settings.method}"))
