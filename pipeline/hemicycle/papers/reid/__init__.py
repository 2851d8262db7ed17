"""Marín-Reyes et al.: the speaker is whoever the picture shows during a fragment of speech. See docs/papers.md."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hemicycle.core.flsd import Projection, Scatter
from hemicycle.core.labelling import NOBODY, Labelling, bridge
from hemicycle.core.recording import Chunk
from hemicycle.core.rows import Array, Features, Rows, touches
from hemicycle.core.settings import Settings
from hemicycle.errors import BadInput
from hemicycle.media.audio import read_sound
from hemicycle.models.files import Models
from hemicycle.papers.levels import Levels, measure_levels, speech_fragments
from hemicycle.papers.reid.gallery import identify, threshold_for, threshold_for_count
from hemicycle.papers.reid.keyfaces import Keyfaces, best_of_each_second, keyface, models_of, shot_subjects
from hemicycle.papers.reid.strategies import assign
from hemicycle.papers.vision.seen_faces import closest, thumbnails_of, tracks_of
from hemicycle.papers.vision.watching import Changes, find_shots, shot_of, watch

_FEATURES_VERSION = 1


def extraction_key(settings: Settings) -> tuple[object, ...]:
    return _FEATURES_VERSION, settings.reid.frame_rate


def extract(chunk: Chunk, settings: Settings, models: Models) -> Features:
    if not chunk.recording.picture:
        raise BadInput("the reid method tells speakers apart by their faces, and has no picture to work on")
    changes, found = watch(chunk, settings.reid.frame_rate, keyface)
    tables: list[Rows] = [changes, best_of_each_second(found)] if found else [changes]
    if chunk.recording.sound:
        tables.append(measure_levels(read_sound(chunk.recording, chunk.start, chunk.end), chunk.start))
    return Features(*tables)


def thread(features: Features, settings: Settings) -> dict[str, Scatter]:
    return {}


def fit(scatters: Mapping[str, Scatter], settings: Settings) -> dict[str, Projection]:
    return {}


def label(features: Features, projections: Mapping[str, Projection], settings: Settings) -> Labelling:
    shots = find_shots(features[Changes])
    subjects = shot_subjects(features[Keyfaces], shots) if Keyfaces in features else []
    glimpses = np.array([subject.start[0] for subject in subjects])
    recognised, identity = shots[shot_of(Rows(glimpses, glimpses), shots)], _identities(subjects, settings)

    heard = settings.modality != "video" and Levels in features
    fragments = speech_fragments(features[Levels], settings.reid.pause_seconds) if heard else recognised
    turns = assign(fragments, recognised, identity, settings.reid.strategy)
    # Speech during which nobody is recognised goes to one more speaker, unless their number is fixed.
    unseen = identity[closest(recognised, turns)] if settings.speakers and subjects else identity.max(initial=-1) + 1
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
    threshold = threshold_for_count(models, distance, count) if count else threshold_for(settings.reid)
    return identify(models, distance, threshold, count)
