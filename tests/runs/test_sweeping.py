"""Sweeps over several short recordings. Grids, tables and the papers' experiments are in tests/papers."""

import shutil

import pytest

from hemicycle.archive.reader import Archive
from hemicycle.core.progress import Progress
from hemicycle.errors import BadInput
from hemicycle.runs.driver.request import Request
from hemicycle.runs.sweep import run as sweeping
from hemicycle.runs.sweep.grid import read_grid
from hemicycle.runs.sweep.speakers import Conventions, fit_points, score_speakers

GRID = """
settings = { method = "flsd", flsd = { scope = "archive", most_speakers = 3 } }
grid.flsd.voice_dimensions = [2, 3]
"""


@pytest.fixture
def folder(excerpt, tmp_path):
    for name, start in ("a", 0), ("b", 40):
        excerpt(tmp_path / f"in/{name}.wav", start, 20)
        (tmp_path / f"in/{name}.rttm").write_text(f"SPEAKER {name} 1 0 20 <NA> <NA> chair <NA> <NA>\n")
    return tmp_path / "in"


@pytest.fixture
def sweep(folder, _workers, tmp_path):
    def call(text=GRID):
        (tmp_path / "grid.toml").write_text(text)
        request = Request.of([folder], tmp_path / "out", {}, None, None)
        grid = read_grid(tmp_path / "grid.toml", {})
        return sweeping.sweep(grid, request, folder, Conventions(0.25, 2), _workers, Progress())

    return call


def scored(done):
    return [(result["flsd.voice_dimensions"], result["session"]) for result in done.results]


def test_a_failed_scoring_task_costs_only_its_own_scores(sweep, monkeypatch):
    def failing(conventions, task):
        case, [(point, _)] = task
        if (case.session.entry.session, point.labels["flsd.voice_dimensions"]) == ("b", "2"):
            raise BadInput("it is cursed")
        return score_speakers(conventions, task)

    monkeypatch.setattr(sweeping, "score_speakers", failing)
    done = sweep()
    assert scored(done) == [("2", "a"), ("3", "a"), ("3", "b")]
    [failure] = done.failures
    assert failure.endswith("b.wav: some combinations could not be scored: it is cursed")


def test_a_failed_fit_costs_only_its_own_points(sweep, monkeypatch):
    def failing(sessions, points):
        if points[0].labels["flsd.voice_dimensions"] == "2":
            raise BadInput("it is cursed")
        return fit_points(sessions, points)

    monkeypatch.setattr(sweeping, "fit_points", failing)
    done = sweep()
    assert (scored(done), len(done.failures)) == ([("3", "a"), ("3", "b")], 1)


def test_a_failed_session_is_left_out_with_its_copy_and_the_next_sweep_mends_it(sweep, folder, tmp_path):
    shutil.copy(folder / "b.wav", folder / "copy of b.wav")
    whole = sweep()
    [store] = (tmp_path / "out/features").iterdir()
    [chunk] = (store / "private/features" / Archive(store).catalog["b"].keys.features["cepstra"]).iterdir()
    chunk.write_bytes(b"")
    done = sweep()
    [failure] = done.failures
    assert (scored(done), "damaged" in failure) == ([("2", "a"), ("3", "a")], True)
    assert str(sweep()) == str(whole)  # as text, since some figures are NaN


def test_a_session_without_a_reference_is_fitted_on(sweep, folder, monkeypatch):
    def checked(sessions, points):
        assert [session.entry.session for session in sessions] == ["a", "b"]
        return fit_points(sessions, points)

    monkeypatch.setattr(sweeping, "fit_points", checked)
    (folder / "b.rttm").unlink()
    done = sweep()
    assert (scored(done), done.failures) == ([("2", "a"), ("3", "a")], set())


def test_waves_change_neither_the_scores_nor_their_order(sweep, monkeypatch):
    at_once = sweep()
    monkeypatch.setattr(sweeping, "_MOST_TASKS_A_WORKER", 1)
    assert str(sweep()) == str(at_once)


def test_a_replaced_voice_model_gets_its_own_features(sweep, toy_voice_model, tmp_path):
    model = shutil.copy(toy_voice_model, tmp_path / "mine.onnx")
    grid = f"settings.voice_model = '{model}'\ngrid.speakers = [2]"
    sweep(grid)
    model.write_bytes(model.read_bytes().replace(b"toy", b"new"))
    assert [result["voice_model_used"] for result in sweep(grid).results] == ["mine", "mine"]
    assert len(list((tmp_path / "out/features").iterdir())) == 2
