import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import ffmpeg
import imageio_ffmpeg
import numpy as np
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from hemicycle.archive.header import Recipe
from hemicycle.archive.reader import Archive
from hemicycle.cli import main
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Features
from hemicycle.errors import UsageError
from hemicycle.papers.flsd.faces import DominantFaces
from hemicycle.papers.flsd.method import FlsdMethod
from hemicycle.papers.reid.gallery import identify
from hemicycle.papers.reid.threshold_search import best_threshold
from hemicycle.papers.vision.watching import Changes
from hemicycle.runs.driver.request import Request
from hemicycle.runs.sweep.faces import face_trials
from hemicycle.runs.sweep.features import sharing_features
from hemicycle.runs.sweep.grid import Excerpts, Point, read_grid
from hemicycle.runs.sweep.speakers import Conventions, fit_points
from hemicycle.runs.sweep.views import tables_of

pytestmark = pytest.mark.slow
EXAMPLES = Path(__file__).parents[2] / "examples" / "sweeps"

SPEAKERS = """
[settings]
method = "flsd"
flsd = { most_speakers = 4, scope = "archive" }
[grid]
speakers = ["auto", "reference"]
modality = ["both", "video"]
"""

FACES = """
subject = "faces"
[settings]
method = "flsd"
speakers = "reference"
[grid]
faces = [2, 9]
flsd.face_reduction = ["pca"]
[[plots]]
title = "Costs $5 or $\\\\6"
x = "faces"
lines = ["flsd.face_reduction"]
"""


def cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def stores_of(grid):
    return {
        group.name: group.points for group in sharing_features(grid.points, Request.of([], "unused", {}, None, None))
    }


def grid_of(folder, text, name="grid"):
    (folder / f"{name}.toml").write_text(text)
    return folder / f"{name}.toml"


@pytest.mark.parametrize(
    ("name", "points"), [("reid-tables", 960), ("flsd-tables", 8), ("flsd-figure-4", 16), ("flsd-figure-5", 24)]
)
def test_each_experiment_decodes_once(name, points):
    [served] = stores_of(read_grid(EXAMPLES / f"{name}.toml", {})).values()
    assert len(served) == points


def test_a_voice_model_is_for_the_default_method_only():
    points = read_grid(EXAMPLES / "methods.toml", {"voice_model": "model.onnx"}).points
    assert [point.choices.get("voice_model") for point in points] == ["model.onnx", None, None]


def test_a_setting_that_extraction_reads_gets_its_own_features(tmp_path):
    grid = read_grid(
        grid_of(tmp_path, "settings.method = 'reid'\ngrid.reid = {frame_rate = [2, 5], grid = [3, 5]}"), {}
    )
    assert [len(points) for points in stores_of(grid).values()] == [2, 2]


def test_sweeps_share_features_and_agree_with_a_run(sample, tmp_path):
    (folder := tmp_path / "in").mkdir()
    ffmpeg.input(str(sample)).output(str(folder / "sample.mp4"), t=35, c="copy").run(
        imageio_ffmpeg.get_ffmpeg_exe(), quiet=True
    )
    for suffix in (".rttm", ".shots.csv"):
        shutil.copy(sample.with_suffix(suffix), folder)
    (folder / "sample.uem").write_text("sample 1 0 35\n")
    out = tmp_path / "out"
    common = [folder, "--reference", folder, "--out", out, "--workers", 1]

    result = cli("sweep", grid_of(tmp_path, SPEAKERS, "speakers"), *common)
    assert result.exit_code == 0
    assert (out / "speakers.md").read_text() in result.output
    rows = pq.read_table(out / "speakers.parquet").to_pylist()
    assert [(row["speakers"], row["modality"]) for row in rows[:3]] == [
        ("auto", "both"),
        ("auto", "video"),
        ("reference", "both"),
    ]
    [archive] = (out / "features").iterdir()  # an ordinary archive, labelled at the grid's first point
    cli("score", archive, "--reference", folder)
    scores = {row["metric"]: row["value"] for row in Archive(archive).table("metrics", ["sample"]).to_pylist()}
    assert [rows[0][name] for name in ("der", "jer", "collar")] == [scores[name] for name in ("der", "jer", "collar")]

    def chunks():
        return {path: path.stat().st_mtime_ns for path in out.glob("features/*/private/features/*/*")}

    before = chunks()
    (folder / "broken.mp4").write_text("not a video")
    result = cli("sweep", grid_of(tmp_path, FACES, "faces"), *common)
    assert (result.exit_code, "broken.mp4" in result.output) == (1, True)
    assert before and chunks() == before
    faces = pq.read_table(out / "faces.parquet").to_pydict()
    assert (set(faces["faces"]), set(faces["reference_speakers"])) == ({"2"}, {2})
    assert max(faces["confusion"]) < 1
    assert (out / "faces-1.png").read_bytes().startswith(b"\x89PNG")


def test_points_share_their_threads_only_if_the_fit_stays_the_same(extract, tmp_path):
    text = """
    settings = { method = "flsd", flsd.scope = "archive" }
    [grid.change]
    nothing = {}
    count = { speakers = 2, flsd.most_speakers = 3 }
    reduction = { flsd = { face_reduction = "pca", face_dimensions = 2 } }
    fusion = { flsd = { lip_threshold = 9, cluster_weight = 0, core_fusion = false } }
    pixels = { flsd.face_features = "pixels" }
    """
    points, features = read_grid(grid_of(tmp_path, text), {}).points, extract("flsd", 0, 30)
    with patch.object(FlsdMethod, "thread", autospec=True, side_effect=FlsdMethod.thread) as thread:
        fitted = fit_points([SimpleNamespace(features=lambda: features, recipe=Recipe("flsd"))], points)
    assert thread.call_count == 2
    for point, projections in zip(points, fitted, strict=True):
        method = Recipe("flsd").method_with(point.choices)
        alone = method.fit(method.thread(features))
        assert all(np.array_equal(projections[name].axes, alone[name].axes) for name in ("voice", "face"))


def test_true_threads_see_past_what_changes_between_shots():
    random, edges = np.random.default_rng(0), np.arange(161) / 5
    shot = np.arange(160) // 20
    vectors = random.normal(size=(160, 6)) + np.c_[9 * (shot % 2), 20 * (shot // 4), np.zeros((160, 4))]  # who, light
    features = Features(
        Changes(edges[:-1], edges[1:], 1.0 * (np.arange(160) % 20 == 0)),
        DominantFaces(edges[:-1], edges[1:], shot, shot, vectors, vectors, shot),
    )
    shown = Turns(np.arange(8) * 4.0, np.arange(1, 9) * 4.0, np.arange(8) % 2, np.ones(8))
    choices = {"method": "flsd", "flsd": {"face_dimensions": 1}}
    for true_threads, dar in (False, 50), (True, 100):
        point = Point({}, choices, True, Excerpts(None, true_threads))
        [(_, tally)] = face_trials(features, Recipe("flsd"), shown, point, Conventions(0, 0))
        assert tally.figures()["dar"] == dar


def test_a_cell_is_the_mean_of_the_trials_that_match(tmp_path):
    text = """
    grid = { speakers = [2, 3], projection = [true, false] }
    tables = [{ title = "T", rows = ["speakers"], where = { projection = true }, deviation = true }]
    """
    results = [
        {"speakers": speakers, "projection": projection, "der": der, "voice_model_used": ""}
        for speakers, projection, der in [("2", "true", 1), ("2", "true", 3), ("2", "false", 90), ("3", "true", np.nan)]
    ]
    lines = tables_of(read_grid(grid_of(tmp_path, text), {}), results).splitlines()
    assert lines[4:] == ["| 2        | 2.0 ± 1.0 |", "| 3        |         - |"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[grid", "grid.toml"),
        ("[settings]", "grid"),
        ("grid.speakers = 3", "needs a list"),
        ("grid.speakers = []", "needs a list"),
        ("grid.reid.descripter = ['HOG']", "descripter"),
        ("grid.reid.descriptor = ['HOG', 'SIFT']", "reid.descriptor = SIFT"),
        ("grid.faces = [2]", "no setting 'faces'"),
        ("subject = 'faces'\ngrid.faces = [2]", "needs the picture"),
        ("grid.session.a = {}", "cannot be called session"),
        ("grid.speakers = [2]\ntables = [{title = 'T', rows = ['method']}]", "the axes are speakers, session"),
        ("grid.speakers = [2]\nplots = [{title = 'P', x = 'speakers', metric = 'wer'}]", "the metrics are der"),
        ("grid.speakers = [2]\nplots = [{title = 'P', x = 'speakers', where.speakers = 3}]", "that axis has 2"),
    ],
)
def test_a_wrong_grid_is_refused_before_any_work(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read_grid(grid_of(tmp_path, text), {})


def test_the_refitted_threshold_parts_the_people():
    people = np.tile(np.arange(4), 6)
    models = np.eye(4)[people] + np.random.default_rng(0).normal(0, 0.1, (24, 4))
    assert np.array_equal(identify(models, "euclidean", best_threshold([models], [people], "euclidean")), people)
