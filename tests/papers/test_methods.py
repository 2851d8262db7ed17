"""Both methods from end to end, on the sample."""

import itertools
from typing import get_args, get_type_hints

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from hemicycle.archive.header import Recipe
from hemicycle.core.labelling import NOBODY
from hemicycle.core.rows import Features, Rows, touches
from hemicycle.core.settings import FlsdSettings, ReidSettings, settings_from
from hemicycle.errors import BadInput, UsageError
from hemicycle.media.probe import probe
from hemicycle.media.recording import Chunk
from hemicycle.papers.flsd.faces import DominantFaces, moving_lips
from hemicycle.papers.flsd.method import FlsdMethod
from hemicycle.papers.flsd.voices import Cepstra
from hemicycle.papers.levels import Levels
from hemicycle.papers.reid.gallery import threshold_for
from hemicycle.papers.reid.keyfaces import Keyfaces
from hemicycle.papers.reid.method import ReidMethod
from hemicycle.papers.vision.watching import Changes, find_shots, shot_of
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.references import read_turns
from tests.extracting import extracted

pytestmark = pytest.mark.slow
TABLES = {"flsd": (Levels, Cepstra, Changes, DominantFaces), "reid": (Levels, Changes, Keyfaces)}


def label(features, method, **choices):
    steps = Recipe(method).method_with(choices)
    return steps.label(features, steps.fit(steps.thread(features)))


@pytest.fixture
def figures(sample):
    return lambda found: compare(Reference(read_turns(sample.with_suffix(".rttm"))), found.turns).figures()


@pytest.mark.parametrize(
    ("method", "choices", "least"),
    [
        ("flsd", {}, 90),
        ("flsd", {"speakers": 3}, 90),
        ("flsd", {"modality": "audio"}, 90),
        ("flsd", {"modality": "video"}, 80),
        ("flsd", {"modality": "video", "flsd": {"face_features": "pixels"}}, 80),
        ("reid", {}, 75),
        ("reid", {"modality": "video"}, 75),
    ],
)
def test_the_three_speakers_are_told_apart(extract, figures, method, choices, least):
    assert figures(label(extract(method), method, **choices))["dar"] >= least


@pytest.mark.parametrize("method", TABLES)
def test_shots_tracks_and_thumbnails(extract, sample, method):
    found = label(Features.from_bytes(extract(method).to_bytes()), method, speakers=3)
    cuts = np.loadtxt(sample.with_suffix(".shots.csv"), delimiter=",", skiprows=1, usecols=0)
    assert found.shots.start == pytest.approx(cuts, abs=0.21)
    assert set(found.tracks.speaker) - {NOBODY} == set(found.thumbnails) == set(found.turns.speaker) == {0, 1, 2}
    assert ((found.tracks.box > 0) & (found.tracks.box < 1)).all()
    assert all(cv2.imdecode(np.frombuffer(jpeg, np.uint8), 1).ndim == 3 for jpeg in found.thumbnails.values())


def test_the_lips_of_listeners_move_less(extract):
    faces = extract("flsd")[DominantFaces]
    moving = moving_lips(faces, shot_of(faces, find_shots(extract("flsd")[Changes])), FlsdSettings().lip_threshold)
    listening = touches(faces, Rows(np.array([19.4, 69.9]), np.array([23.6, 72.3])))
    assert moving[listening].mean() < 0.5 < 0.8 < moving[~listening].mean()


def test_with_both_fusions_off_the_answer_is_that_of_the_sound(extract):
    alone = label(extract("flsd"), "flsd", speakers=3, modality="audio")
    unfused = label(extract("flsd"), "flsd", speakers=3, flsd={"pre_fusion": False, "core_fusion": False})
    np.testing.assert_equal(unfused.turns.columns(), alone.turns.columns())
    pre, core = (label(extract("flsd"), "flsd", speakers=3, flsd={off: False}) for off in ("core_fusion", "pre_fusion"))
    assert not np.allclose(pre.points.position, alone.points.position)
    assert np.allclose(core.points.position, alone.points.position)
    assert not np.array_equal(core.turns.confidence, alone.turns.confidence)


def test_only_the_archive_scope_uses_the_archives_projection(extract):
    features = extract("flsd")
    for scope, same in ("session", True), ("archive", False):
        method = Recipe("flsd").method_with({"speakers": 3, "flsd": {"scope": scope}})
        positions = [
            method.label(features, method.fit(method.thread(fitted_on))).points.position
            for fitted_on in (features, features.without(Rows(np.array([0]), np.array([30]))))
        ]
        assert np.allclose(*positions) == same


@pytest.mark.parametrize("method", TABLES)
def test_a_chunk_holds_what_the_whole_does(extract, method):
    for kind in TABLES[method]:
        whole = extract(method)[kind]
        expected = whole[(whole.start >= 20) & (whole.start < 30)].columns()
        for name, column in extract(method, 20, 30)[kind].columns().items():
            if column.dtype.kind == "f":
                assert column == pytest.approx(expected[name], abs=0.5, nan_ok=True), name
            else:
                assert np.array_equal(column, expected[name]), name


@pytest.mark.parametrize("method", TABLES)
@pytest.mark.parametrize("kept", [0, 0.1, 0.5, 2])
@pytest.mark.parametrize("choices", [{}, {"speakers": 1}, {"speakers": 7, "modality": "video"}, {"projection": False}])
def test_next_to_nothing_is_no_error(extract, method, kept, choices):
    features = extract(method).without(Rows(np.array([0, 12 + kept]), np.array([12, 100])))
    turns = label(features, method, **choices).turns
    assert turns.seconds.sum() <= kept + 1e-6
    assert len(turns) or kept < 2


@pytest.mark.parametrize("method", TABLES)
def test_speech_without_a_face_keeps_its_turns(extract, figures, method):
    features = Features(*(extract(method)[kind] for kind in TABLES[method][:-1]))
    assert figures(label(features, method))["missed"] < 2


def test_reid_needs_the_picture(sample):
    with pytest.raises(UsageError, match="sound alone"):
        settings_from({"method": "reid", "modality": "audio"})
    with pytest.raises(BadInput, match="no picture"):
        extracted(ReidMethod(), Chunk(replace(probe(str(sample)), picture=None), 0, 10))


def test_every_combination_has_a_fitted_threshold():
    names, kinds = ("pattern", "grid", "descriptor", "distance"), get_type_hints(ReidSettings)
    combinations = list(itertools.product(*(get_args(kinds[name]) for name in names)))
    assert len(combinations) == 240
    assert all(
        threshold_for(ReidSettings(**dict(zip(names, values, strict=True))), np.empty((0, 1))) > 0
        for values in combinations
    )


@pytest.mark.parametrize(("speakers", "least"), [(None, 84), (5, 88)])
def test_flsd_matches_the_paper_on_a_debate(bench, speakers, least, debate):
    truth = Reference(read_turns(bench / "audio" / "debate.rttm"))
    assert compare(truth, label(debate, "flsd", speakers=speakers).turns).figures()["dar"] >= least


@pytest.fixture(scope="module")
def debate(bench):
    recording = probe(str(bench / "audio" / "debate.opus"))
    return extracted(FlsdMethod(), Chunk(recording, 0, recording.duration))
