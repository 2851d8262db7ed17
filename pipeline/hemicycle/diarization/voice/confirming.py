"""Telling speech from murmur by its voice, where the segmentation model was in doubt."""

import numpy as np

from hemicycle.audio.segments import DoubtfulSegments, Segments
from hemicycle.core.grouping import renumbered
from hemicycle.diarization.voice.speakers import Voices
from hemicycle.models.calibration import VoiceCalibration


def with_confirmed(speech: Segments, doubtful: DoubtfulSegments, calibration: VoiceCalibration) -> Segments:
    """The speech, with each doubtful local speaker who has the voice of one of its speakers.

    Nobody vouches for more than their own speech, or a little murmur that passed for speech would bring in the rest.
    """
    if not (len(speech) and len(doubtful)):
        return speech
    voices = Voices.of(both := Segments.join([speech, doubtful]), calibration, None)
    known, local = voices[: len(speech)], renumbered(doubtful.local)
    speakers, candidates = known.placed.merged(known.cluster()), voices.placed[len(speech) :].merged(local)
    odds = voices.scorer.of_members(candidates, speakers) - np.log(len(speakers))
    speaker, matches = odds.argmax(1), odds.max(1) > 0
    is_vouched = np.bincount(speaker, candidates.weight * matches, len(speakers)) <= speakers.weight
    kept = both[np.r_[np.ones(len(speech), bool), (matches & is_vouched[speaker])[local]]]
    return kept[np.argsort(kept.start, kind="stable")]
