import numpy as np
import pytest

from hemicycle.audio.segments import Segments
from hemicycle.core.labelling import NOBODY
from hemicycle.core.rows import Features
from hemicycle.video.speaking import prior
from hemicycle.video.tables import Bounds, Cuts, Detections, FaceEmbeddings, Lips, Thumbnails
from hemicycle.video.tracks import assemble
from tests.video.filming import CENTRE, CORNER, LEFT, RIGHT, Session, answer, heard_only, speaker_at

ROUNDS = [*range(8)] * 3


def same_turns(one, other):
    return all(np.array_equal(getattr(one.turns, name), getattr(other.turns, name)) for name in ("start", "end")) and (
        len(set(zip(one.turns.speaker, other.turns.speaker, strict=True))) == len(set(one.turns.speaker))
    )


def with_tables(features, *tables):
    return Features(
        *(features[kind] for kind in (Segments, Bounds, Cuts, Detections, FaceEmbeddings, Lips, Thumbnails)), *tables
    )


def with_a_turn_like_the_first(cosine, *faces):
    """Whether the sound alone, and sound and picture, give such a turn to the first speaker."""
    session = Session().debate(ROUNDS)
    time, features = session.turn(session.like(0, cosine), *faces), session.features()
    return [speaker_at(found, time) == speaker_at(found, 5) for found in map(answer, (heard_only(features), features))]


def test_a_shared_face_joins_what_microphones_split():
    assert with_a_turn_like_the_first(0.43, (0, "speaks", CENTRE)) == [False, True]


def test_two_faces_part_two_similar_voices():
    assert with_a_turn_like_the_first(0.54, (9, "speaks", CENTRE)) == [True, False]


@pytest.mark.parametrize("doing", ["listens", "chats"])
def test_a_face_that_is_not_speaking_joins_and_parts_nothing(doing):
    assert with_a_turn_like_the_first(0.43, (0, doing, CENTRE)) == [False, False]
    assert with_a_turn_like_the_first(0.54, (9, doing, CENTRE)) == [True, True]


def test_a_clear_voice_outweighs_the_face():
    assert with_a_turn_like_the_first(0.0, (0, "speaks", CENTRE)) == [False, False]
    assert with_a_turn_like_the_first(1.0, (9, "speaks", CENTRE)) == [True, True]


@pytest.mark.parametrize("seed", range(5))
def test_faces_that_say_nothing_change_nothing(seed):
    session, rng = Session(seed, people=40), np.random.default_rng(seed)
    for person in ROUNDS:
        session.turn(session.like(person, 0.9), (rng.integers(40), rng.choice(["speaks", "chats"]), CENTRE))
    features = session.features()
    found = answer(features)
    assert same_turns(found, answer(heard_only(features)))
    assert found.metrics["face_odds_unlike"] > -1


def test_a_second_appearance_parts_nobody_where_those_are_common():
    session = Session(people=24).debate(ROUNDS)
    for person in range(6):  # from the bench, with another microphone and another camera
        session.turn(session.like(person, 0.65), (8 + person, "speaks", CENTRE))
    assert len(set(answer(session.features()).turns.speaker)) == 8


@pytest.mark.parametrize(("pause", "speakers"), [(0, 8), (1, 9)])
def test_another_camera_within_a_turn_parts_nobody(pause, speakers):
    session = Session().debate([*ROUNDS, 0])
    session.turn(session.like(0, 0.65), (9, "speaks", CENTRE))
    features = session.features()
    features[Segments].end[-6] += 2 - pause
    assert len(set(answer(heard_only(features)).turns.speaker)) == 8
    assert len(set(answer(features).turns.speaker)) == speakers


def test_one_camera_on_the_lectern_joins_nobody():
    session = Session()
    for voice, person in [(session.voices[0], 0)] * 6 + [(session.like(0, 0.32), 1)]:
        session.turn(voice, (person, "speaks", CENTRE))
    found = answer(session.features(cutting=False))
    assert len(set(found.turns.speaker)) == 2
    assert found.tracks.speaker[found.tracks.speaking].tolist() == [speaker_at(found, 5), speaker_at(found, 77)]
    assert found.thumbnails == {speaker_at(found, 5): b"0", speaker_at(found, 77): b"1"}


def test_a_speaker_who_is_never_shown_keeps_their_turn():
    session = Session().debate(ROUNDS)
    time = session.turn(session.voices[9], (1, "listens", CENTRE))
    found = answer(session.features())
    assert len(set(found.turns.speaker)) == 9
    assert speaker_at(found, time) not in found.thumbnails
    assert (found.tracks.speaking[-1], found.tracks.speaker[-1]) == (False, speaker_at(found, 17))


def test_an_interpreter_never_takes_the_floor():
    session = Session().debate(ROUNDS, (11, "chats", CORNER))
    session.turn(session.voices[9], (11, "chats", CORNER))
    tracks = answer(session.features()).tracks
    inset = tracks.box[:, 0] > 0.8
    assert not tracks.speaking[inset].any()
    assert set(tracks.speaker[inset]) == {NOBODY}
    assert tracks.speaking[~inset].all()


def test_small_faces_in_the_middle_are_no_inset():
    session = Session()
    for person in ROUNDS:
        session.turn(session.voices[person], (person, "speaks", (0.45, 0.2, 0.1, 0.18)))
    assert not prior(assemble(session.features())).any()


def test_faces_shown_only_in_silence_are_nobody_s():
    session = Session()
    session.turn(session.voices[0])
    session.turn(session.voices[1], (1, "chats", CENTRE))
    features = session.features()
    found = answer(with_tables(features, features[Segments][:5]))
    assert (found.tracks.speaker.tolist(), len(found.turns)) == ([NOBODY], 1)


@pytest.mark.parametrize("lag", [0.04, 0.5, -0.5])
def test_timing_tells_the_speaker_from_a_chatting_neighbour(lag):
    session = Session(lag=lag)
    for person in ROUNDS:
        session.turn(session.voices[person], (person, "speaks", LEFT), (8 + person % 4, "chats", RIGHT))
    found = answer(session.features())
    assert found.metrics["sound_lag"] == pytest.approx(lag, abs=0.06)
    assert np.array_equal(found.tracks.speaking, found.tracks.box[:, 0] < 0.5)
    assert [found.thumbnails[speaker_at(found, 12 * turn + 5)] for turn in range(8)] == [b"%d" % n for n in range(8)]


def test_a_split_screen_s_tracks_are_divided_where_the_floor_changes():
    session = Session()
    for person in (0, 1, 0):
        doing = ["listens", "listens"]
        doing[person] = "speaks"
        session.turn(session.voices[person], (0, doing[0], LEFT), (1, doing[1], RIGHT))
    tracks = answer(session.features(cutting=False)).tracks
    speaking = tracks[tracks.speaking]
    assert (speaking.box[:, 0] < 0.5).tolist() == [True, False, True]
    assert speaking.start == pytest.approx([0, 12, 24])


@pytest.mark.parametrize("count", [3, 8, 10])
def test_a_given_count_holds(count):
    assert len(set(answer(Session().debate(ROUNDS).features(), speakers=count).turns.speaker)) == count


@pytest.mark.parametrize(
    "emptied",
    [(Detections,), (FaceEmbeddings,), (Lips,), (Thumbnails,), (Detections, FaceEmbeddings, Lips, Thumbnails)],
)
def test_erased_faces_leave_the_turns(emptied):
    features = Session().debate(ROUNDS[:12]).features()
    erased = with_tables(features, *(features[kind][:0] for kind in emptied))
    assert same_turns(answer(erased), answer(features))
