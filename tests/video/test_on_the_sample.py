import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.picture import cut_f1, read_shots
from hemicycle.core.recording import Chunk
from hemicycle.core.settings import Settings
from hemicycle.diarization import method as fused
from hemicycle.media.probe import probe
from hemicycle.models import hub
from hemicycle.models.files import Models
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.references import read_turns
from hemicycle.video.search import FACING, search
from tests.video.filming import answer


@pytest.fixture(scope="module", params=["both", "video"])
def case(request, sample):
    """The answer with the built-in voice features or without sound, and the error allowed to it."""
    recording, deaf = probe(str(sample)), request.param == "video"
    chunk = Chunk(replace(recording, sound=None) if deaf else recording, 0, recording.duration)
    return answer(fused.extract(chunk, Settings(), Models(hub.fetch(hub.SPEECH)))), 8 if deaf else 1


def test_turns(case, sample):
    found, most = case
    figures = compare(Reference(read_turns(sample.with_suffix(".rttm"))), found.turns).figures()
    assert figures["der"] < most
    assert figures["found_speakers"] == 3


def test_shots_and_who_speaks_in_them(case, sample):
    found, shots = case[0], read_shots(sample)
    assert cut_f1([shot.start for shot in shots[1:]], found.shots.start[1:]) == 1
    speaking = found.tracks[found.tracks.speaking]
    for shot in shots:
        middle = (shot.start + shot.end) / 2
        assert ((speaking.start < middle) & (middle < speaking.end)).sum() == (shot.kind == "speaker")


def test_each_speaker_has_a_thumbnail_with_a_face_in_it(case):
    found = case[0]
    assert set(found.thumbnails) == set(found.turns.speaker)
    for jpeg in found.thumbnails.values():
        assert search(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE), (FACING,))
