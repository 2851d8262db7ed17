"""Whose name a caption gives, which speaker it is for, and which portrait a face matches."""

import numpy as np
import pytest

from hemicycle.core.grouping import unit
from hemicycle.identity.register.members import Member, Register, Term
from hemicycle.identity.sources.captions.attribution import Showing, attribute
from hemicycle.identity.sources.captions.wording import CaptionReader, best_spellings, likely_name
from hemicycle.identity.sources.portraits.matching import match_portraits

MEMBERS = [("Ulme Mureș", "Group A"), ("Olmo Ebro", "Group A"), ("Olmo Ebro", "Group B"), ("Lönn Tiber Júcar", "Blue")]
READER = CaptionReader(Register(Member(str(number), [Term(*row)]) for number, row in enumerate(MEMBERS)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ulme Mureș, Group A", "0"),
        ("MURE UIme (Group A)", "0"),
        ("MURES, Ulme | Minister of harbours", "0"),
        ("Group A - Dr. Ulme Mures", "0"),
        ("Minister: Ulme Mures", "0"),
        ("Ulme Mures GA", "0"),
        ("Lonn Tiber Blue", "3"),
        ("Olmo Ebro (Group B)", "2"),
        ("Olmo Ebro", "12"),
        ("Next: Ulme Mureș", ""),
        ("Later Ulme Mureș on the budget", ""),
        ("Ulme Mureș asks about harbours", ""),
        ("Lönn Tiber Loire", ""),
        ("Group A", ""),
    ],
)
def test_a_caption_names_a_member_only_if_it_begins_with_them(text, expected):
    assert "".join(member.official_id for member in READER.members_in(text, None)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ulme Mureș, Group A", "Ulme Mureș"),
        ("MUREȘ UIme (Group A)", "Ulme Mureș"),
        ("Ebro, Olmo", "Olmo Ebro"),
        ("Dr. Olmo van Ebro | Blue", "Olmo van Ebro"),
        ("Rt Hon Olmo Ebro MP", "Olmo Ebro"),
        ("OLMO ULME NG MP", "Olmo Ulme Ng"),
        ("OLMO EBRO MEP GRN", "Olmo Ebro"),
        ("Second reading of the bill", None),
        ("LIVE", None),
        (" - ", None),
    ],
)
def test_likely_names(text, expected):
    assert likely_name(text) == expected


def test_a_stray_accent_does_not_win_and_like_names_stay_apart():
    spellings = best_spellings({"Ulme Mosel": 9, "Ulme Mósel": 1, "Ulmo Mosel": 1})
    assert list(spellings.values()) == ["Ulme Mosel", "Ulme Mosel", "Ulmo Mosel"]


TIMELINE = {1: [(0, 4), (14.5, 19), (40, 44), (60, 64)], 2: [(4.5, 14), (64.5, 80)], 3: [(19.5, 39)]}


def named(*showings):
    return attribute([Showing(*one) for one in showings], TIMELINE).named


def test_a_caption_that_lingers_stays_with_its_speaker():
    assert named((10, 17, 1, "b"), (21, 26, 1, "c")) == {2: "b", 3: "c"}


def test_a_line_that_outlasts_the_speakers_names_nobody():
    assert named((0, 80, 1, "topic")) == {}
    assert named((19, 40, 1, "topic"), (21, 26, 1, "c")) == {3: "c"}


def test_the_smaller_of_two_names_is_a_topic():
    assert named((21, 26, 1, "c"), (21, 26, 0.7, "topic")) == {3: "c"}


def test_two_names_for_one_speaker_are_not_guessed_between():
    found = attribute([Showing(6, 10, 1, "b"), Showing(66, 70, 1, "d")], TIMELINE)
    assert (found.named, found.votes) == ({}, {2: {"b": 1, "d": 1}})


def test_a_stray_caption_does_not_name_the_chair():
    assert named((21, 26, 1, "c"), (40.5, 44, 1, "c")) == {3: "c"}


def test_portraits_name_only_faces_that_stand_clear():
    rng = np.random.default_rng(0)
    people = unit(rng.standard_normal((6, 128)))
    faces = unit(people[[0, 0, 1, 2, 5]] + 0.05 * rng.standard_normal((5, 128)))
    portraits = unit(people[[0, 1, 2, 2, 3]] + 0.02 * rng.standard_normal((5, 128)))  # two members look alike
    matches = match_portraits(faces, portraits)
    assert {match.face: match.portrait for match in matches if match.is_sure} == {0: 0, 1: 0, 2: 1}
    assert [match.face for match in matches if not match.is_sure] == [3]


def test_a_portrait_that_is_surely_taken_names_no_stranger_and_blocks_no_match():
    portraits = np.eye(5)[:2]
    owner, stranger, other = [0.7, 0, 0.71, 0, 0], [0.42, 0, 0, 0.91, 0], [0.44, 0.45, 0, 0, 0.78]
    matches = match_portraits(unit(np.array([stranger, owner, other])), portraits)
    assert [(match.face, match.portrait, match.is_sure) for match in matches] == [(1, 0, True), (2, 1, True)]


def resembling(portraits, cosines):
    """A face for each cosine, which is this like the portrait in its place and unlike all others."""
    cosines = np.array(cosines)[:, None]
    return (
        cosines * portraits[: len(cosines)] + np.sqrt(1 - cosines**2) * np.eye(portraits.shape[1])[::-1][: len(cosines)]
    )


def test_a_faint_likeness_names_the_last_member_but_not_one_of_hundreds():
    portraits = np.eye(400)[:300]
    faces = resembling(portraits, [0.6] * 7 + [0.27])
    assert [match.is_sure for match in match_portraits(faces, portraits[:8])] == [True] * 8
    assert sum(match.is_sure for match in match_portraits(faces, portraits)) == 7


@pytest.mark.parametrize("seed", range(5))
def test_among_many_portraits_guests_stay_nameless(seed):
    rng = np.random.default_rng(seed)
    portraits = unit(rng.standard_normal((600, 128)))
    faces = unit(np.r_[0.6 * portraits[:20], np.zeros((20, 128))] + 0.8 * unit(rng.standard_normal((40, 128))))
    sure = {match.face: match.portrait for match in match_portraits(faces, portraits) if match.is_sure}
    assert len(sure) >= 18 and all(face == portrait for face, portrait in sure.items())
