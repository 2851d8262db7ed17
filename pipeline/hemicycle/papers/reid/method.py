"""Marín-Reyes et al.: the speaker is whoever the picture shows during a fragment of speech. See docs/papers.md."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hemicycle.core.flsd import Projection
from hemicycle.core.labelling import NOBODY, Labelling, bridge
from hemicycle.core.rows import Array, Features, Rows, touches
from hemicycle.core.settings import Settings
from hemicycle.errors import BadInput
from hemicycle.interfaces.extractor import ChunkInput, Extractor
from hemicycle.interfaces.method import Method
from hemicycle.media.recording import Recording
from hemicycle.papers.extractors import FrameExtractor, LevelExtractor
from hemicycle.papers.levels import Levels, speech_fragments
from hemicycle.papers.reid.gallery import identify, threshold_for, threshold_for_count
from hemicycle.papers.reid.keyfaces import Keyfaces, best_of_each_second, keyface, models_of, shot_subjects
from hemicycle.papers.reid.strategies import assign
from hemicycle.papers.vision.seen_faces import closest, thumbnails_of, tracks_of
from hemicycle.papers.vision.watching import Changes, find_shots, shot_of, watch


class KeyfaceExtractor(FrameExtractor):
    name = "keyfaces"
    version = 1

    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        changes, found = watch(source.chunk, self.frame_rate, keyface)
        return [changes, best_of_each_second(found)] if found else [changes]


class ReidMethod(Method):
    filters_modality = True

    @property
    def uses_archive_projection(self) -> bool:
        return False

    def extractors(self) -> Sequence[Extractor]:
        return [KeyfaceExtractor(self.settings.reid.frame_rate), LevelExtractor()]

    def check(self, recording: Recording) -> None:
        if not recording.picture:
            raise BadInput("the reid method tells speakers apart by their faces, and has no picture to work on")

    def label(self, features: Features, projections: Mapping[str, Projection]) -> Labelling:
        shots = find_shots(features[Changes])
        subjects = shot_subjects(features[Keyfaces], shots) if Keyfaces in features else []
        glimpses = np.array([subject.start[0] for subject in subjects])
        recognised, identity = shots[shot_of(Rows(glimpses, glimpses), shots)], _identities(subjects, self.settings)

        heard = self.settings.modality != "video" and Levels in features
        fragments = speech_fragments(features[Levels], self.settings.reid.pause_seconds) if heard else recognised
        turns = assign(fragments, recognised, identity, self.settings.reid.strategy)
        # Speech during which nobody is recognised goes to one more speaker, unless their number is fixed.
        unseen = (
            identity[closest(recognised, turns)]
            if self.settings.speakers and subjects
            else identity.max(initial=-1) + 1
        )
        turns = bridge(replace(turns, speaker=np.where(turns.speaker == NOBODY, unseen, turns.speaker)))
        if not subjects:
            return Labelling(turns, shots)

        speaker = np.where(np.isin(identity, turns.speaker), identity, NOBODY)
        tracks = tracks_of(subjects, np.zeros(len(speaker), bool), speaker)
        for who in np.unique(turns.speaker):
            tracks.speaking[speaker == who] = touches(tracks[speaker == who], turns[turns.speaker == who])
        thumbnails = thumbnails_of(subjects, speaker)
        return Labelling(turns, shots, tracks, thumbnails=thumbnails, metrics={"gallery": identity.max() + 1.0})


def _identities(subjects: Sequence[Keyfaces], settings: Settings) -> Array:
    if not subjects:
        return np.empty(0, int)
    models, distance, count = models_of(subjects, settings.reid), settings.reid.distance, settings.speakers
    threshold = threshold_for_count(models, distance, count) if count else threshold_for(settings.reid, models)
    return identify(models, distance, threshold, count)
