"""Labelled recordings as segments, which are extracted once and kept, so that labelling can be tried many times."""

import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.harness import BENCH, CAMPPLUS, MADE
from benchmarks.rooms import exchanges, rooms
from hemicycle.audio.extractor import SpeechExtractor, find_segments
from hemicycle.audio.segments import SEGMENTS_VERSION, DoubtfulSegments, Segments
from hemicycle.audio.voice_models import VoiceModel, choose_voice_model, voice_model
from hemicycle.core.flsd import Projection
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Features
from hemicycle.diarization import voice as voices
from hemicycle.media.audio import read_sound
from hemicycle.media.channels import with_channel
from hemicycle.media.probe import probe
from hemicycle.models.calibration import VoiceCalibration
from hemicycle.models.files import ModelRequest
from hemicycle.runs.driver.recipe import model_files
from hemicycle.scoring.references import read_turns

MODELS = {"CAM++": str(CAMPPLUS), "mfcc": "mfcc"}
FITTED = (
    *(f"{kind}-{seed}" for kind in ("conditions", "rooms") for seed in range(3)),
    *(f"exchanges-{seed}" for seed in range(1, 5)),
    *("audio", "filmed", "conversations", "real"),
)
HELD_OUT = (*(f"conditions-{seed}" for seed in range(15, 20)), "rooms-9", "rooms-10", "exchanges-7", "exchanges-8")

_BUILDERS = {"rooms": rooms, "exchanges": exchanges}
_CHUNK_SECONDS = 300


@dataclass(frozen=True, eq=False)
class Labelled:
    name: str
    segments: Segments
    truth: Turns

    def placed(self, calibration: VoiceCalibration) -> voices.Voices:
        """As in an archive of this recording alone."""
        return voices.Voices.of(self.segments, calibration, self.projection(calibration))

    def projection(self, calibration: VoiceCalibration) -> Projection:
        return voices.fit(voices.scatter(self.segments, calibration), calibration)


@cache
def model_called(name: str) -> VoiceModel:
    return voice_model(choose_voice_model(ModelRequest({"voice_model": MODELS[name]}), None))


@cache
def labelled_set(name: str, model: str) -> list[Labelled]:
    """`name` is a folder of the benchmark recordings, or `conditions`, `rooms` or `exchanges` with `-SEED`."""
    references = sorted(_folder(name).glob("*.rttm"))
    return [Labelled(rttm.stem, _segments(name, rttm, model), read_turns(rttm)) for rttm in references]


def _folder(name: str) -> Path:
    kind, _, seed = name.partition("-")
    if kind == "conditions" and not (MADE / name).exists():
        draft = MADE / f".{name}"
        subprocess.run([sys.executable, BENCH / "conditions.py", BENCH, draft, "--seed", seed], check=True)
        draft.rename(MADE / name)
    return _BUILDERS[kind](int(seed)) if kind in _BUILDERS else MADE / name if seed else BENCH / name


def _segments(name: str, rttm: Path, model: str) -> Segments:
    kept = MADE / f"segments-{SEGMENTS_VERSION}" / model / name / f"{rttm.stem}.npz"
    if not kept.exists():
        [source] = (path for path in rttm.parent.glob(f"{rttm.stem}.*") if path.suffix not in (".rttm", ".csv"))
        recording, voice = with_channel(probe(str(source)), None), model_called(model)
        files, end = model_files([SpeechExtractor(voice)], None), recording.duration
        chunks = [
            find_segments(read_sound(recording, start, min(start + _CHUNK_SECONDS, end)), start, voice, files)
            for start in np.arange(0, end, _CHUNK_SECONDS).tolist()
        ]
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(Features.join(Features(*tables) for tables in chunks).to_bytes())
    features = Features.from_bytes(kept.read_bytes())
    return voices.with_confirmed(features[Segments], features[DoubtfulSegments], model_called(model).calibration)
