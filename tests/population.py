"""Archives of made-up voiceprints, for measuring and testing how speakers become people."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from hemicycle.archive.header import Recipe
from hemicycle.archive.store import FeatureStore, Fit
from hemicycle.archive.writer import writing
from hemicycle.core.flsd import Scatter
from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array
from hemicycle.core.storage import Place
from hemicycle.models.files import ModelChoice
from tests.simulated import Sitting, write_archive

# Shares of a voiceprint's power, set so that cosines are much like CAM++'s: about 0.8 for one person on two days,
# and for strangers 0.1, or 0.35 within one of a dozen families of similar voices.
_FAMILIES, _SHARED, _FAMILY = 12, 0.1, 0.3
_DAY, _SECOND = 0.15, 1.5


class Population:
    def __init__(self, people: int, width: int = 192, seed: int = 0) -> None:
        self._rng, self.width = np.random.default_rng(seed), width
        family = self._directions(_FAMILIES)[np.arange(people) % _FAMILIES]
        own = self._directions(people) * np.sqrt(1 - _SHARED - _FAMILY)
        self.voices = own + np.sqrt(_FAMILY) * family + np.sqrt(_SHARED) * self._directions(1)

    def voiceprints(self, who: Array, seconds: Array) -> Array:
        return self.voices[who] + np.sqrt(_DAY + _SECOND / seconds)[:, None] * self._directions(len(who))

    def speaking(self, sitting: Sitting, who: Mapping[int, int]) -> Sitting:
        """The sitting with voiceprints. `who` gives each speaker's place in the population."""
        seconds = np.bincount(sitting.turns.speaker, sitting.turns.seconds)[list(who)]
        prints = self.voiceprints(np.array(list(who.values())), seconds)
        rows = [{"speaker": speaker, "voiceprint": voice} for speaker, voice in zip(who, prints, strict=True)]
        return replace(sitting, rows={**sitting.rows, "private/prints": rows})

    def publish(self, place: Place, sittings: Iterable[Sitting]) -> None:
        """As a run leaves an archive just before it links."""
        write_archive(place, sittings, {}, {})
        who = np.arange(20 * self.width) % min(len(self.voices), 100)
        scatter = Scatter.of(self.voiceprints(who, np.full(len(who), 2)), who)
        with writing(place) as archive:
            archive.set_recipe(Recipe("fused", {"voice": ModelChoice("onnx", "simulated", f"{self.width:064}")}))
            FeatureStore(archive.root).write_fit(Fit(1, frozenset(), {"voice@1": scatter}), {})

    def _directions(self, count: int) -> Array:
        return unit(self._rng.standard_normal((count, self.width), np.float32))
