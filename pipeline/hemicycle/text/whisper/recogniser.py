"""A loaded Whisper model: encoding windows, telling their language, and decoding them into timed words."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from ctranslate2 import StorageView
from ctranslate2.models import WhisperGenerationResult
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens

from hemicycle.core.rows import Array
from hemicycle.models.files import ModelFile
from hemicycle.text.whisper.loading import load_whisper
from hemicycle.text.words import TimedWord, whole_words

STATES_PER_SECOND = 50

_CONTEXT_TOKENS = 32
_MOST_TOKENS = 448
_BEAMS, _CAREFUL_BEAMS = 3, 5
_TELLING_STATES = 500  # an even sample of this many tells a language as well as all do
_LOOP_TOKENS = 12  # a careful decoding repeats no run of this many
# Whisper's own tests of a decoding (Radford et al. 2022, section 4.5).
_LOOPING_COMPRESSION = 2.4
_UNSURE_LOG_PROBABILITY = -1.0
_SILENT_PROBABILITY = 0.6


class Prompted(NamedTuple):
    states: Array
    language: str
    context: list[int]  # the tokens that were said before


class Decoding(NamedTuple):
    tokens: list[int]  # without timestamps
    log_probability: float  # the mean over tokens
    is_looping: bool
    is_silent: bool  # Whisper holds that nobody speaks, and is unsure of its text
    is_final: bool = False  # a careful decoding was tried

    @property
    def is_trusted(self) -> bool:
        return not self.is_looping and self.log_probability > _UNSURE_LOG_PROBABILITY


class Recogniser:
    """Encoder states are arrays of (1500, width), at 50 a second.

    Each call uses one core, and several may run at once.
    """

    def __init__(self, model: ModelFile, device: str) -> None:
        self._whisper = load_whisper(model, device)
        self._model = self._whisper.model
        self.is_multilingual: bool = self._model.is_multilingual
        self._suppressed = get_suppressed_tokens(self._tokenizer("en"), [-1])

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
        [chances] = self._model.detect_language(_view(states[:: math.ceil(len(states) / _TELLING_STATES)]))
        return {token.strip("<|>"): chance for token, chance in chances}

    def decode(self, windows: Sequence[Prompted]) -> list[Decoding]:
        """By a narrow beam search, in batches. Prompts must be of one length, so a short context is left out."""
        found: dict[int, Decoding] = {}
        contexts = [one.context[-_CONTEXT_TOKENS:] * (len(one.context) >= _CONTEXT_TOKENS) for one in windows]
        for length in (_CONTEXT_TOKENS, 0):
            if batch := {
                at: windows[at]._replace(context=own) for at, own in enumerate(contexts) if len(own) == length
            }:
                found |= zip(batch, self._generate(list(batch.values()), beam_size=_BEAMS), strict=True)
        return [found[at] for at in range(len(windows))]

    def decode_carefully(self, window: Prompted) -> Decoding:
        """By a wider search without repeats, and without the context, which may be what misled it."""
        alone = [window._replace(context=[])]
        return self._generate(alone, beam_size=_CAREFUL_BEAMS, no_repeat_ngram_size=_LOOP_TOKENS)[0]

    def _generate(self, batch: Sequence[Prompted], **options: int) -> list[Decoding]:
        """No timestamps are decoded: they cost a fifth more tokens, and a wrong one makes Whisper skip speech."""
        prompts = [
            self._whisper.get_prompt(self._tokenizer(one.language), one.context, without_timestamps=True)
            for one in batch
        ]
        results = self._model.generate(
            _view(*(one.states for one in batch)),
            prompts,
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=self._suppressed,
            max_length=_MOST_TOKENS,
            **options,
        )
        return list(map(self._decoding, results))

    def _decoding(self, result: WhisperGenerationResult) -> Decoding:
        tokenizer, score = self._tokenizer("en"), result.scores[0]
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        is_looping = get_compression_ratio(tokenizer.decode(tokens)) > _LOOPING_COMPRESSION
        is_silent = result.no_speech_prob > _SILENT_PROBABILITY and score < _UNSURE_LOG_PROBABILITY
        return Decoding(tokens, score, is_looping, is_silent)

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

    def _tokenizer(self, language: str) -> Tokenizer:
        return Tokenizer(self._whisper.hf_tokenizer, self.is_multilingual, "transcribe", language)


@lru_cache(1)
def recogniser(model: ModelFile, device: str) -> Recogniser:
    """A worker keeps its model between tasks."""
    return Recogniser(model, device)


def _view(*arrays: Array) -> StorageView:
    return StorageView.from_array(np.ascontiguousarray(np.stack(arrays)))
