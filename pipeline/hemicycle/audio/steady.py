"""Embedding segments, but only the two ends of steady speech: a window that one voice fills.

Two independent signs must agree. The cheap cepstra show no change inside, and the ends have one speaker's embeddings.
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
_LEAST_END_SECONDS = 0.8  # a shorter segment is too noisy to stand for others
_LONGEST_PAUSE = 1.0
_MOST_CHANGE = 1.0  # as `_change` measures it, which seven runs of one voice in ten stay under
_LEAST_SIMILARITY = 0.7  # of the ends' voices; one voice has about 1


def embedded(segments: Segments, spectra: Sequence[Array], voice: VoiceModel, models: ModelFiles) -> Segments:
    """The segments with their embeddings, from each one's log mel energies. Steady speech becomes two segments."""
    voices: dict[int, Array] = {}

    def embed(numbers: Iterable[int]) -> None:
        if wanted := sorted(set(numbers) - voices.keys()):
            voices.update(zip(wanted, voice.embed([spectra[number] for number in wanted], models), strict=True))

    runs = list(_steady_runs(segments, spectra)) if voice.skips_steady_speech else []
    embed(set(range(len(segments))).difference(*(run[1:-1] for run in runs)))
    source = np.arange(len(segments))  # the segment whose embedding each will have
    for run in runs:
        first, last = run[0], run[-1]
        ends = np.array([voices[first], voices[last]])
        if _similarity(ends, segments.heard[[first, last]], voice.calibration) > _LEAST_SIMILARITY:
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


def _steady_runs(segments: Segments, spectra: Sequence[Array]) -> Iterator[Array]:
    """The positions of each window's segments, less short ones at its edges, if they seem to be one unbroken voice."""
    long, window = np.flatnonzero(segments.heard >= _LEAST_END_SECONDS), segments.local // LOCAL_SPEAKERS
    for number in np.unique(window[long]):
        first, last = long[window[long] == number][[0, -1]]
        own = segments[run := np.arange(first, last + 1)]
        if (
            own.end[-1] - own.start[0] >= _LEAST_SECONDS
            and (own.local == own.local[0]).all()
            and np.allclose(own.heard, own.seconds, atol=0.05)
            and (own.start[1:] - own.end[:-1]).max() <= _LONGEST_PAUSE
            and _change([spectra[at] for at in run], own.heard / MODEL_SECONDS) < _MOST_CHANGE
        ):
            yield run


def _change(spectra: Sequence[Array], weight: Array) -> float:
    """How much the most distinct stretch of segments differs from the rest, in the variance of one voice's cepstra."""
    cepstra = np.array([cepstral_statistics(spectrum) for spectrum in spectra])
    cepstra = cepstra @ CEPSTRA.whitening(cepstra.shape[1])
    first, last = np.triu_indices(len(weight))
    inside = ((first[:, None] <= np.arange(len(weight))) & (np.arange(len(weight)) <= last[:, None])) * weight
    inside = inside[last - first < len(weight) - 1]
    (own, own_weight), (rest, rest_weight) = ((part @ cepstra, part.sum(1)) for part in (inside, weight - inside))
    distance = ((own / own_weight[:, None] - rest / rest_weight[:, None]) ** 2).mean(1)
    return float((distance / (1 / own_weight + 1 / rest_weight)).max())


def _similarity(ends: Array, seconds: Array, calibration: VoiceCalibration) -> float:
    """The cosine of two embeddings, without their channels and corrected for noise as in the model of evidence."""
    channels = calibration.channels(ends.shape[1])
    first, last = unit(ends - ends @ channels @ channels.T)
    weight = (seconds / MODEL_SECONDS).clip(max=1)
    return float(first @ last / np.sqrt((weight / (weight + calibration.evidence.noise)).prod()))
