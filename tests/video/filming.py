"""Short films cut from the sample, and sessions that exist only as made-up features."""

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.core.grouping import unit
from hemicycle.core.rows import Features
from hemicycle.core.settings import Settings
from hemicycle.diarization.method import FusedMethod
from hemicycle.media.probe import probe
from hemicycle.media.recording import Chunk
from hemicycle.models.files import ModelChoice
from hemicycle.video.face_models import face_model
from hemicycle.video.scan import scan
from hemicycle.video.tables import LAGS, Bounds, Cuts, Detections, FaceEmbeddings, Lips, Thumbnails
from hemicycle.video.tracks import assemble
from tests.audio.voices import NETWORK

X264 = {"vcodec": "libx264", "preset": "superfast", "g": 50, "bf": 3, "sc_threshold": 0}
CENTRE, LEFT, RIGHT = ((left, 0.2, 0.2, 0.35) for left in (0.4, 0.15, 0.65))
CORNER = (0.85, 0.05, 0.08, 0.14)
NEURAL = {"face_detector": ModelChoice("onnx", "yunet", "0"), "face": ModelChoice("onnx", "sface", "1")}


def tracked(path, chunk_seconds=3600, models=None):
    model = face_model(models or {})
    files = {source.sha256: source.fetch(None) for source in model.files()}
    recording = probe(str(path))
    starts = np.arange(0, recording.duration, chunk_seconds)
    chunks = [Chunk(recording, start, min(start + chunk_seconds, recording.duration)) for start in starts]
    return assemble(Features.join(Features(*scan(chunk, recording.picture, None, model, files)) for chunk in chunks))


def answer(features, model=NETWORK, faces=None, **settings):
    method = FusedMethod(Settings(**settings), {"voice": model} | (faces or {}))
    return method.label(features, method.fit(method.thread(features)))


def heard_only(features):
    return Features(features[Segments])


def speaker_at(found, time):
    [speaker] = found.turns.speaker[(found.turns.start <= time) & (time < found.turns.end)]
    return speaker


class Session:
    """Turns of 12 s, each in a shot of its own. Turn i is under way at `12 * i + 5` seconds."""

    def __init__(self, seed=0, people=12, lag=0.04, neural=False):
        self._rng, self._lag, self._neural = np.random.default_rng(seed), lag, neural
        self.voices = unit(self._rng.standard_normal((people, 192)))
        self.faces = (1 if neural else 0.65) * unit(self._rng.standard_normal((people, 272)))
        self._segments, self._detections, self._lips, self._thumbnails = [], [], [], []
        self._embeddings, self.turns = [], 0

    def like(self, voice, cosine):
        """Another voice, this near to a person's."""
        return cosine * self.voices[voice] + np.sqrt(1 - cosine**2) * unit(self._rng.standard_normal(192))

    def turn(self, voice, *faces):
        """`faces` are (person, "speaks", "chats" or "listens", box)."""
        start = 12.0 * self.turns
        for time in start + np.arange(0, 10, 2):
            heard = unit(voice + 0.05 * self._rng.standard_normal(192)).astype(np.float32)
            self._segments.append((time, time + 2, 3 * self.turns, 2.0, 1.0, heard))
            for person, doing, box in faces:
                face = 100 * self.turns + person
                embedding = self.faces[person] + (0.03 if self._neural else 0.012) * self._rng.standard_normal(272)
                embedding = unit(embedding) if self._neural else embedding
                self._detections.append((time + 1, time + 1, face, box, 1.0))
                self._embeddings.append((time + 1, time + 1, face, box, embedding.astype(np.float16)))
                sync = self._rng.standard_normal(len(LAGS)) / 7
                sync += 0.45 * (doing == "speaks") * np.exp(-0.5 * ((LAGS - self._lag) / 0.04) ** 2)
                motion = 0.01 if doing == "listens" else 0.12
                self._lips.append((time, time + 2, face, box, 50, motion, 0.02, sync.astype(np.float16)))
        self._thumbnails += [
            (start + 1, start + 1, 100 * self.turns + who, box, 1.0, b"%d" % who) for who, _, box in faces
        ]
        self.turns += 1
        return start + 5

    def debate(self, people, *also_shown):
        for person in people:
            self.turn(self.voices[person], (person, "speaks", CENTRE), *also_shown)
        return self

    def features(self, cutting=True):
        end = 12.0 * self.turns - 1
        return Features(
            Segments.of(self._segments),
            Bounds.of([(0.0, 0.0), (end, end)]),
            Cuts.of([(time, time) for time in np.arange(11.0, end, 12) if cutting]),
            Detections.of(self._detections),
            FaceEmbeddings.of(self._embeddings),
            Lips.of(self._lips),
            Thumbnails.of(self._thumbnails),
        )
