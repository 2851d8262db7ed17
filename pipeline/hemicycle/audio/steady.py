"""Embedding segments, but only two of steady speech: a window that one voice fills.

The cheap cepstra pick the two that are least alike. If even those have one speaker's embeddings, so have the others.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from hemicycle.audio.cepstral_statistics import cepstral_statistics
from hemicycle.audio.segmentation import LOCAL_SPEAKERS
from hemicycle.audio.segments import Segments
from hemicycle.audio.voice_models import MODEL_SECONDS, VoiceModel
from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array
from hemicycle.models.calibration import CEPSTRA, VoiceCalibration
from hemicycle.models.files import ModelFiles

_LEAST_SECONDS = 8.0  # of the window's ten; someone who speaks more briefly needs all of their embeddings
_LEAST_HEARD = 0.8  # seconds; a shorter segment is too noisy to stand for others
_LONGEST_PAUSE = 1.0
_LEAST_SIMILARITY = 0.8  # of the two segments' voices; one voice has about 1


def embedded(segments: Segments, spectra: Sequence[Array], voice: VoiceModel, models: ModelFiles) -> Segments:
    """The segments with their embeddings, from each one's log mel energies. Steady speech becomes two segments."""
    voices: dict[int, Array] = {}

    def embed(numbers: Iterable[int]) -> None:
        if wanted := sorted(set(numbers) - voices.keys()):
            voices.update(zip(wanted, voice.embed([spectra[number] for number in wanted], models), strict=True))

    runs = list(_steady_runs(segments)) if voice.skips_steady_speech else []
    pairs = [_least_alike(run, segments, spectra) for run in runs]
    embed(set(range(len(segments))).difference(*runs).union(*pairs))
    source = np.arange(len(segments))  # the segment whose embedding each will have
    for run, (first, last) in zip(runs, pairs, strict=True):
        both = np.array([voices[first], voices[last]])
        if _similarity(both, segments.heard[[first, last]], voice.calibration) > _LEAST_SIMILARITY:
            source[run] = np.where(run <= (first + last) // 2, first, last)
    embed(source)
    sources, heads = np.unique(source, return_index=True)
    heard = np.add.reduceat(segments.heard, heads)
    return replace(
        segments[heads],
        end=np.maximum.reduceat(segments.end, heads),
        heard=heard,
        share=np.divide(segments.heard[sources], heard, out=np.ones(len(heard)), where=heard > 0),
        voice=np.array([voices[number] for number in sources]),
    )


def _steady_runs(segments: Segments) -> Iterator[Array]:
    """The positions of each window's segments, less short ones at its edges, if they seem to be one unbroken voice."""
    long, window = np.flatnonzero(segments.heard >= _LEAST_HEARD), segments.local // LOCAL_SPEAKERS
    for number in np.unique(window[long]):
        first, last = long[window[long] == number][[0, -1]]
        own = segments[run := np.arange(first, last + 1)]
        if (
            own.end[-1] - own.start[0] >= _LEAST_SECONDS
            and (own.local == own.local[0]).all()
            and np.allclose(own.heard, own.seconds, atol=0.05)
            and (own.start[1:] - own.end[:-1]).max() <= _LONGEST_PAUSE
        ):
            yield run


def _least_alike(run: Array, segments: Segments, spectra: Sequence[Array]) -> Array:
    """The positions, in order, of the two long segments whose cepstra differ most for their lengths."""
    long = run[segments.heard[run] >= _LEAST_HEARD]
    cepstra = np.array([cepstral_statistics(spectra[at]) for at in long])
    cepstra, variance = cepstra @ CEPSTRA.whitening(cepstra.shape[1]), 1 / segments.heard[long]
    pairs = np.transpose(np.triu_indices(len(long), 1))
    distance = (np.diff(cepstra[pairs], axis=1) ** 2).sum((1, 2)) / variance[pairs].sum(1)
    return long[pairs[distance.argmax()]]


def _similarity(both: Array, seconds: Array, calibration: VoiceCalibration) -> float:
    """The cosine of two embeddings, without their channels and corrected for noise as in the model of evidence."""
    channels = calibration.channels(both.shape[1])
    first, last = unit(both - both @ channels @ channels.T)
    weight = (seconds / MODEL_SECONDS).clip(max=1)
    return float(first @ last / np.sqrt((weight / (weight + calibration.evidence.noise)).prod()))
