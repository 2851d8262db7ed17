"""Voice models by name, and the segments that they find."""

import numpy as np

from hemicycle.audio.extractor import SpeechExtractor, find_segments
from hemicycle.audio.voice_models import choose_voice_model, voice_model
from hemicycle.diarization.voice import with_confirmed
from hemicycle.models.files import ModelChoice, ModelRequest
from hemicycle.runs.driver.recipe import model_files

NETWORK = ModelChoice("campplus", "campplus")  # for made-up embeddings that behave like its own


def model_named(name):
    return voice_model(choose_voice_model(ModelRequest({"voice_model": str(name)}), None))


def files_of(model):
    return model_files([SpeechExtractor(model)], None)


def segments_of(samples, start, model):
    return with_confirmed(*find_segments(np.float32(samples), start, model, files_of(model)), model.calibration)


def embedded(spectra, name):
    model = model_named(name)
    return model.embed(spectra, files_of(model))
