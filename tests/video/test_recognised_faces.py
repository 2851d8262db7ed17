"""Fusion with a face model that recognises people, on made-up features."""

from types import SimpleNamespace

import numpy as np
import pytest

from hemicycle.audio.segments import Segments
from hemicycle.core.grouping import unit
from hemicycle.core.labelling import NOBODY
from hemicycle.core.rows import Features
from hemicycle.diarization.picture import fusion
from tests.video.filming import CENTRE, CORNER, LEFT, NEURAL, RIGHT, Session, answer, heard_only, speaker_at

ROUNDS = [*range(6)] * 2


def is_the_first_speaker(cosine, *faces):
    """Whether the sound alone, and sound and picture, give the first speaker a turn whose voice is this like theirs."""
    session = Session(neural=True).debate(ROUNDS)
    time, features = session.turn(session.like(0, cosine), *faces), session.features()
    answers = (answer(given, faces=NEURAL) for given in (heard_only(features), features))
    return [speaker_at(found, time) == speaker_at(found, 5) for found in answers]


def test_a_face_joins_a_voice_that_has_changed():
    assert is_the_first_speaker(0.2, (0, "speaks", CENTRE)) == [False, True]


def test_two_faces_part_two_like_voices():
    assert is_the_first_speaker(0.75, (9, "speaks", CENTRE)) == [True, False]


@pytest.mark.parametrize("doing", ["listens", "chats"])
def test_a_face_that_is_not_speaking_does_neither(doing):
    assert is_the_first_speaker(0.2, (0, doing, CENTRE)) == [False, False]
    assert is_the_first_speaker(0.75, (9, doing, CENTRE)) == [True, True]


@pytest.mark.parametrize(("voice", "counted"), [(2.4, 2.4), (-2.4, -np.log(3.4)), (24.0, 4 + np.log(21))])
def test_a_like_voice_counts_for_more_against_a_face_than_an_unlike_one(voice, counted):
    voices = SimpleNamespace(merge_odds=lambda labels: np.array([voice]))
    assert fusion._against_faces(voices, None, SimpleNamespace(recognises=True)) == pytest.approx([counted])


def test_a_lookalike_is_not_taken_for_a_member_whose_face_never_varies_that_much():
    session = Session(neural=True)
    session.faces[9] = 0.42 * session.faces[0] + np.sqrt(1 - 0.42**2) * session.faces[9]
    time = session.debate(ROUNDS).turn(session.like(0, 0.35), (9, "speaks", CENTRE))
    found = answer(session.features(), faces=NEURAL)
    assert speaker_at(found, time) != speaker_at(found, 5)


def test_one_chance_likeness_among_many_views_joins_nobody():
    session = Session(neural=True)
    session.faces[9] = 0.25 * session.faces[0] + np.sqrt(1 - 0.25**2) * session.faces[9]
    session.faces[10] = unit(session.faces[0] + 1.3 * session.faces[9])  # an odd view of the same member
    voice = session.like(0, 0.35)
    session.debate(ROUNDS * 2)
    times = [session.turn(voice, (view, "speaks", CENTRE)) for view in (9, 9, 10, 9, 9, 9)]
    found = answer(session.features(), faces=NEURAL)
    assert speaker_at(found, times[0]) != speaker_at(found, 5)


def test_faces_that_all_look_alike_join_nobody():
    session = Session(neural=True)
    session.faces = unit(session.faces + 3 * session.faces[11])
    assert len(set(answer(session.debate(ROUNDS).features(), faces=NEURAL).turns.speaker)) == 6


def test_a_faceprint_is_of_the_speaking_face_alone():
    session = Session(neural=True)
    for person in ROUNDS:
        session.turn(session.voices[person], (person, "speaks", LEFT), (7, "listens", RIGHT), (8, "chats", CORNER))
    unseen = session.turn(session.voices[9], (1, "listens", CENTRE))
    found = answer(session.features(), faces=NEURAL)
    assert speaker_at(found, unseen) not in found.faceprints
    assert len(found.faceprints) == 6
    for person in range(6):
        assert found.faceprints[speaker_at(found, 12 * person + 5)] @ session.faces[person] > 0.95


def test_the_built_in_features_make_no_faceprints():
    assert not answer(Session().debate(ROUNDS).features()).faceprints


@pytest.mark.parametrize("neural", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_an_interpreter_gets_no_face(seed, neural):
    session = Session(seed, neural=neural)
    for person in np.random.default_rng(seed).integers(0, 8, 40):
        session.turn(session.voices[11], (person, "chats", CENTRE))
    found = answer(session.features(), faces=NEURAL if neural else None)
    assert len(set(found.turns.speaker)) == 1
    assert set(found.tracks.speaker) == {NOBODY}
    assert not (found.faceprints or found.thumbnails or found.tracks.speaking.any())


def unheard_turns(doing):
    """Three known members and a new one move their mouths while nothing is heard. The answer, and when that is."""
    session = Session(neural=True).debate(ROUNDS)
    times = [session.turn(session.voices[0], (person, doing, CENTRE)) for person in (2, 0, 9, 1, 9)]
    features = session.features()
    heard = features[Segments][features[Segments].start < times[0] - 5]
    return answer(
        Features.join([Features(heard), features.without(features[Segments], having="voice")]), faces=NEURAL
    ), times


def test_speech_that_was_not_heard_is_found_by_the_lips():
    found, times = unheard_turns("speaks")
    known = [speaker_at(found, 12 * person + 5) for person in range(6)]
    second, first, new, other, again = (speaker_at(found, time) for time in times)
    assert [first, other, second] == known[:3]
    assert new == again and new not in known and new in found.faceprints


def test_mouths_that_move_in_a_recess_make_no_turns():
    found, times = unheard_turns("chats")
    assert found.turns.end.max() < times[0]
