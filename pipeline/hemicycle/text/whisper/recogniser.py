"""A loaded Whisper model: encoding windows, telling their language, and decoding them into timed words."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # faster-whisper brings ONNX Runtime

import numpy as np
from ctranslate2 import StorageView
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens

from hemicycle.core.rows import Array
from hemicycle.errors import UsageError
from hemicycle.models.files import ModelFile
from hemicycle.text.words import Word, whole_words

STATES_PER_SECOND = 50

_MOST_TOKENS = 448
# Whisper's own tests of a decoding (Radford et al. 2022, section 4.5).
_LOOPING_COMPRESSION = 2.4
_UNSURE_LOG_PROBABILITY = -1.0
_SILENT_PROBABILITY = 0.6


class Decoding(NamedTuple):
    tokens: list[int]  # without timestamps
    log_probability: float  # the mean over tokens
    is_looping: bool
    is_silent: bool  # Whisper holds that nobody speaks, and is unsure of its text


class Recogniser:
    """It uses one thread. Encoder states are arrays of (1500, width), at 50 a second."""

    def __init__(self, model: ModelFile, device: str) -> None:
        folder = model.location
        files = None if folder.is_local else {name: (folder / name).read() for name in folder.names()}
        try:
            precision = "int8" if device == "cpu" else "auto"
            self._whisper = WhisperModel(folder.uri, device, compute_type=precision, cpu_threads=1, files=files)
        except (RuntimeError, ValueError) as error:
            advice = ". To transcribe without a GPU, give --device cpu" * (device != "cpu")
            raise UsageError(f"{model.name} cannot be loaded on {device}: {error}{advice}") from error
        self._model = self._whisper.model
        self.is_multilingual: bool = self._model.is_multilingual

    def encode(self, samples: Array) -> Array:
        """Of at most 30 s of sound."""
        extractor = self._whisper.feature_extractor
        features = pad_or_trim(extractor(samples)[:, :-1])
        return np.array(self._model.encode(_view([features]), to_cpu=True))[0]

    def languages(self, states: Array) -> dict[str, float]:
        """The probability of each language, for a window's states or for a run of them."""
        return {token.strip("<|>"): chance for token, chance in self._model.detect_language(_view([states]))[0]}

    def decode(
        self, states: Sequence[Array], languages: Sequence[str], beams: int, no_repeats: int = 0
    ) -> list[Decoding]:
        """Several windows at once. `no_repeats` forbids any run of that many tokens to come twice.

        Timestamps are decoded although they are not used: without them, Whisper often stops after one sentence.
        """
        tokenizer = self._tokenizer(languages[0])
        results = self._model.generate(
            _view(states),
            [self._tokenizer(language).sot_sequence for language in languages],
            beam_size=beams,
            max_length=_MOST_TOKENS,
            no_repeat_ngram_size=no_repeats,
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
        )
        return [
            Decoding(
                [token for token in tokens if token < tokenizer.eot],
                result.scores[0],
                get_compression_ratio(tokenizer.decode(tokens)) > _LOOPING_COMPRESSION,
                result.no_speech_prob > _SILENT_PROBABILITY and result.scores[0] < _UNSURE_LOG_PROBABILITY,
            )
            for result in results
            for tokens in result.sequences_ids[:1]
        ]

    def words(self, states: Array, seconds: float, language: str, tokens: list[int]) -> list[Word]:
        """With times from the window's start, by warping the decoder's attention onto its first `seconds`."""
        if not tokens:
            return []
        frames = round(seconds * self._whisper.frames_per_second)
        [pieces] = self._whisper.find_alignment(self._tokenizer(language), [tokens], _view([states]), frames)
        return whole_words(
            Word(float(piece["start"]), float(piece["end"]), piece["word"], float(piece["probability"]), language)
            for piece in pieces
        )

    def _tokenizer(self, language: str) -> Tokenizer:
        return Tokenizer(self._whisper.hf_tokenizer, self.is_multilingual, "transcribe", language)


@lru_cache(1)
def recogniser(model: ModelFile, device: str) -> Recogniser:
    """A worker keeps its model between tasks."""
    return Recogniser(model, device)


def _view(arrays: Sequence[Array]) -> StorageView:
    return StorageView.from_array(np.stack(arrays))
