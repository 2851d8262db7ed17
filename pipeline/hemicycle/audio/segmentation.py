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

# Music and murmur now and then pass for speech, but with little conviction, or without the beat of syllables.
_LEAST_SPEECH = 0.8  # a local speaker's mean probability of speech; 0.95 is usual
_MODULATIONS = (0.9, 1.12, 1.25)  # a crowd has about 1, speech 1.3 to 3
_LEAST_CONVICTION = (0.97, 0.9, 0.6)  # the mean probability of the likeliest class, asked at each of those
_BLOCK_STEPS, _BLOCK_BANDS, _SPEECH_BANDS = 5, 8, 56  # modulation is taken over blocks, below 4 kHz
_SURROUND_BLOCKS = 7  # so that a single word stands out against the quiet around it


def classify_frames(windows: Iterable[Array], model: ModelFile) -> list[Array]:
    """For each window, the log probability of each of the model's classes in each step."""
    middles = (np.arange(WINDOW_STEPS) + 0.5) * STEP_SECONDS * SAMPLE_RATE
    nearest = np.rint((middles - _MODEL_FIELD / 2) / _MODEL_STEP).astype(int)
    outputs = infer(model, (window[None] for window in windows), _BATCH)
    return [output.take(nearest, axis=0, mode="clip") for output in outputs]


def local_speakers(log_probabilities: Array, spectrum: Array) -> Array:
    """Whether each local speaker is audible in each step of one window: (WINDOW_STEPS, LOCAL_SPEAKERS)."""
    audible = _AUDIBLE[log_probabilities.argmax(1)]
    for steps in audible.T:
        if steps.any():
            probabilities = np.exp(log_probabilities[steps])
            least = np.interp(_modulation(spectrum, steps), _MODULATIONS, _LEAST_CONVICTION, right=0)
            steps &= 1 - probabilities[:, 0].mean() > _LEAST_SPEECH and probabilities.max(1).mean() > least
    return audible


def _modulation(spectrum: Array, steps: Array) -> float:
    """The deviation of log energy over time, in and around these steps."""
    blocks = spectrum[:, :_SPEECH_BANDS].reshape(-1, _BLOCK_STEPS, _SPEECH_BANDS // _BLOCK_BANDS, _BLOCK_BANDS)
    near = np.convolve(steps.reshape(-1, _BLOCK_STEPS).any(1), np.ones(_SURROUND_BLOCKS), "same") > 0
    return float(np.log(np.exp(blocks[near]).sum((1, 3))).std(0).mean())
