"""Who is audible within each window, by pyannote's segmentation model."""

from collections.abc import Iterable

import numpy as np

from hemicycle.audio.spectrum import STEP_SECONDS
from hemicycle.core.rows import Array
from hemicycle.media.recording import GRID_SECONDS, SAMPLE_RATE
from hemicycle.models.files import ModelFile
from hemicycle.models.inference import infer

WINDOW_SAMPLES = GRID_SECONDS * SAMPLE_RATE
WINDOW_STEPS = round(GRID_SECONDS / STEP_SECONDS)
LOCAL_SPEAKERS = 3

# The model's classes are silence, each local speaker alone, and each pair.
_AUDIBLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], bool)
_MODEL_STEP, _MODEL_FIELD = 270, 991  # samples between the model's frames, and under each
_BATCH = 6  # its recurrent layers take half as long again on windows that come singly

_LEAST_OVERLAP = 0.35  # the probability from which a step has two speakers; the model underrates overlap
# Murmur and music now and then pass for speech. A voice shows at least one of two signs that they lack.
_MOST_DOUBT = 0.03  # the model all but rules out silence, in the surest quarter of the steps
_OVERLAP_DOUBT = 0.2  # it hears a crowd as two people, so overlap adds this share of its probability to that of silence
_LEAST_MODULATION = 1.25  # or the level rises and falls with syllables: a crowd has about 1, and speech 1.3 to 3
_MOST_SILENCE = 0.2  # the mean probability of silence, above which modulation proves nothing
_BLOCK_STEPS, _BLOCK_BANDS, _SPEECH_BANDS = 5, 8, 56  # modulation is taken over blocks, below 4 kHz


def classify_frames(windows: Iterable[Array], model: ModelFile) -> list[Array]:
    """For each window of WINDOW_SAMPLES, the (WINDOW_STEPS, 7) log probabilities of the model's powerset classes."""
    middles = (np.arange(WINDOW_STEPS) + 0.5) * STEP_SECONDS * SAMPLE_RATE
    nearest = np.rint((middles - _MODEL_FIELD / 2) / _MODEL_STEP).astype(int)
    outputs = infer(model, [window[None] for window in windows], (1, WINDOW_SAMPLES), _BATCH)
    return [output.take(nearest, axis=0, mode="clip") for output in outputs]


def local_speakers(log_probabilities: Array, spectrum: Array) -> tuple[Array, Array]:
    """For one window, whether each local speaker is audible in each step, and whether each is surely a voice.

    The number of speakers is decided before who they are, so that doubt between two speakers never counts as silence.
    """
    probabilities = np.exp(log_probabilities)
    silence, overlap = probabilities[:, 0], probabilities[:, _AUDIBLE.sum(1) == 2].sum(1)
    count = np.where(overlap > _LEAST_OVERLAP, 2, silence < 0.5)
    rank = np.argsort(np.argsort(-probabilities @ _AUDIBLE, axis=1, kind="stable"), axis=1)
    audible = rank < count[:, None]

    def is_voice(steps: Array) -> bool:
        if np.quantile((silence + _OVERLAP_DOUBT * overlap)[steps], 0.25) < _MOST_DOUBT:
            return True
        return silence[steps].mean() < _MOST_SILENCE and _modulation(spectrum, steps) > _LEAST_MODULATION

    voiced = [steps.any() and is_voice(steps) for steps in audible.T]
    # Beside a voice, a second local speaker is far more often a faint voice than a crowd.
    likely = [any(voiced) and steps.any() and silence[steps].mean() < _MOST_SILENCE for steps in audible.T]
    return audible, np.logical_or(voiced, likely)


def _modulation(spectrum: Array, steps: Array) -> float:
    """The standard deviation of log energy over time, in and just around these steps, averaged over bands."""
    blocks = spectrum[:, :_SPEECH_BANDS].reshape(-1, _BLOCK_STEPS, _SPEECH_BANDS // _BLOCK_BANDS, _BLOCK_BANDS)
    near = np.convolve(steps.reshape(-1, _BLOCK_STEPS).any(1), np.ones(7), "same") > 0
    return float(np.log(np.exp(blocks[near]).sum((1, 3))).std(0).mean())
