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
from hemicycle.core.terms import joined
from hemicycle.errors import UsageError
from hemicycle.models.files import ModelFile
from hemicycle.text.words import TimedWord, whole_words

STATES_PER_SECOND = 50

_MOST_TOKENS = 448
_CONTEXT_TOKENS = 64
_CAREFUL_BEAMS = 5
_LOOP_TOKENS = 12  # a careful decoding repeats no run of this many
# Whisper's own tests of a decoding (Radford et al. 2022, section 4.5).
_LOOPING_COMPRESSION = 2.4
UNSURE_LOG_PROBABILITY = -1.0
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
        """Of at most 30 s of sound.

        It is padded with silence, as in training. faster-whisper pads the spectrogram with zeros instead, which stand
        for a loud hiss, and Whisper then often invents a whole window or stops early.
        """
        extractor = self._whisper.feature_extractor
        features = extractor(pad_or_trim(samples, extractor.n_samples))[:, :-1]
        return np.array(self._model.encode(_view(features), to_cpu=True))[0]

    def languages(self, states: Array) -> dict[str, float]:
        """The probability of each language, for a window's states or for a run of them."""
        return {token.strip("<|>"): chance for token, chance in self._model.detect_language(_view(states))[0]}

    def decode(self, states: Array, language: str, context: Sequence[int], careful: bool = False) -> Decoding:
        """Greedily, or if `careful` by beam search without repeats. `context` has the tokens that were said before.

        No timestamps are decoded: they cost a fifth more tokens, and a wrong one makes Whisper skip speech.
        """
        tokenizer = self._tokenizer(language)
        prompt = self._whisper.get_prompt(tokenizer, list(context[-_CONTEXT_TOKENS:]), without_timestamps=True)
        [result] = self._model.generate(
            _view(states),
            [prompt],
            beam_size=_CAREFUL_BEAMS if careful else 1,
            no_repeat_ngram_size=_LOOP_TOKENS * careful,
            max_length=_MOST_TOKENS,
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
        )
        tokens, score = [token for token in result.sequences_ids[0] if token < tokenizer.eot], result.scores[0]
        is_looping = get_compression_ratio(tokenizer.decode(tokens)) > _LOOPING_COMPRESSION
        return Decoding(
            tokens, score, is_looping, result.no_speech_prob > _SILENT_PROBABILITY and score < UNSURE_LOG_PROBABILITY
        )

    def words(self, states: Array, seconds: float, language: str, tokens: list[int]) -> list[TimedWord]:
        """With times from the window's start, by warping the decoder's attention onto its first `seconds`."""
        if not tokens:
            return []
        frames = round(seconds * self._whisper.frames_per_second)
        [pieces] = self._whisper.find_alignment(self._tokenizer(language), [tokens], _view(states), frames)
        return whole_words(
            TimedWord(float(piece["start"]), float(piece["end"]), piece["word"], float(piece["probability"]), language)
            for piece in pieces
        )

    def tokens_of(self, words: Sequence[TimedWord], language: str) -> list[int]:
        return list(self._tokenizer(language).encode(f" {joined(word.word for word in words)}")) if words else []

    def _tokenizer(self, language: str) -> Tokenizer:
        return Tokenizer(self._whisper.hf_tokenizer, self.is_multilingual, "transcribe", language)


@lru_cache(1)
def recogniser(model: ModelFile, device: str) -> Recogniser:
    """A worker keeps its model between tasks."""
    return Recogniser(model, device)


def _view(array: Array) -> StorageView:
    return StorageView.from_array(np.ascontiguousarray(array[None]))
