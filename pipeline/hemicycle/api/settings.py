"""The settings as keywords, for type checkers and editors. `core.settings` has their defaults and limits."""

from typing import Literal, SupportsIndex, TypedDict

from hemicycle.core.storage import Place


class FlsdKeywords(TypedDict, total=False):
    frame_rate: SupportsIndex
    scope: Literal["session", "archive"]
    most_speakers: SupportsIndex
    thread_seconds: float
    voice_dimensions: SupportsIndex
    face_features: Literal["gabor", "pixels"]
    face_reduction: Literal["flsd", "pca", "none"]
    face_dimensions: SupportsIndex
    lip_threshold: float
    cluster_weight: float | None
    pre_fusion: bool
    core_fusion: bool


class ReidKeywords(TypedDict, total=False):
    frame_rate: SupportsIndex
    pattern: Literal["face", "head-shoulder"]
    grid: Literal[3, 5]
    descriptor: Literal["HOG", "LBP", "LBPu2", "NILBP", "LGP", "LPQ", "LSP0", "LTP", "LTPh", "LTPl", "LOSIB", "WLD"]
    distance: Literal["canberra", "chebyshev", "cosine", "euclidean", "kl"]
    threshold: float | None
    strategy: Literal["FA", "MF", "GL", "GTL"]
    pause_seconds: float


class SettingKeywords(TypedDict, total=False):
    method: str
    modality: Literal["both", "audio", "video"]
    voice_model: Place
    face_model: Place
    speakers: SupportsIndex | None
    min_speakers: SupportsIndex | None
    max_speakers: SupportsIndex | None
    audio_track: SupportsIndex | str | None
    audio_channel: SupportsIndex | Literal["mix"] | None
    chunk_seconds: float
    projection: bool
    batch_hours: float
    captions: bool
    caption_model: Place | None
    transcribe: bool
    whisper_model: Place
    language: str | None
    device: Literal["cpu", "cuda"]
    flsd: FlsdKeywords
    reid: ReidKeywords


class ClipKeywords(TypedDict, total=False):
    min_seconds: float
    max_seconds: float
    min_confidence: float
    min_probability: float
