import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from hemicycle.audio.voice_models import MFCC
from hemicycle.diarization.method import FusedMethod
from hemicycle.media.probe import probe
from hemicycle.media.recording import Chunk
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.references import read_turns
from hemicycle.video.cascades import FACING, search
from tests.extracting import extracted
from tests.video.cuts import cut_f1, read_shots
from tests.video.filming import answer

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["both", "video"])
def case(request, sample):
    """The answer with the built-in voice features or without sound, and the error allowed to it."""
    recording, deaf = probe(str(sample)), request.param == "video"
    chunk = Chunk(replace(recording, sound=None) if deaf else recording, 0, recording.duration)
    return answer(extracted(FusedMethod(), chunk), MFCC), 8 if deaf else 1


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
