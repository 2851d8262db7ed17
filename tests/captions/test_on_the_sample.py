"""The steps of `make demo`, from the sample's captions and portraits to names."""

import shutil

import cv2
import numpy as np
import pytest

from hemicycle import open_archive
from hemicycle.archive.header import Recipe
from hemicycle.archive.writer import writing
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Location
from hemicycle.identity.sources.portraits.folder import describe_portraits
from hemicycle.models.files import ModelRequest
from hemicycle.video.face_models import choose_face_model
from tests.made_up import command

pytest.importorskip("rapidocr")
pytestmark = pytest.mark.slow


def test_captions_are_added_to_a_finished_archive_and_name_its_speakers(run_here, sample, tmp_path):
    archive, examples = tmp_path / "archive", sample.parents[1]
    run_here(sample, settings={"voice_model": "mfcc", "modality": "audio"})
    command("name", archive, "--register", examples / "members.csv")
    summary = run_here(settings={"captions": True})
    assert (summary.done, summary.extended, summary.named) == (
        [],
        {"captions": ["sample"]},
        ["Named 3 speakers from captions"],
    )
    people = [(row["name"], row["official_id"], row["named_by"]) for row in open_archive(archive).people.to_pylist()]
    assert people == [(f"Member {number}", f"10{number}", "captions") for number in (3, 1, 2)]
    assert run_here().named == []
    assert "--face-model" in command("name", archive, "--portraits", examples / "portraits", status=2).output


def test_a_photograph_without_exactly_one_face_is_reported_and_skipped(campplus, sample, tmp_path, caplog):
    folder = shutil.copytree(sample.parents[1] / "portraits", tmp_path / "photos")
    face = cv2.imread(str(folder / "Member 1.jpg"))
    cv2.imwrite(str(folder / "pair.png"), np.hstack([face, face]))
    cv2.imwrite(str(folder / "wall.jpg"), np.full_like(face, 200))
    (folder / "broken.jpg").write_text("no picture")
    (folder / "notes.txt").write_text("ignored")
    with writing(tmp_path / "archive", create=True) as archive:
        archive.set_recipe(
            Recipe("fused", models=choose_face_model(ModelRequest({"face_model": str(campplus.parent)}), {}))
        )
        portraits, skipped = describe_portraits(archive, Location.of(folder), None, Progress())
    assert ([one.label for one in portraits], skipped) == (["Member 1", "Member 2", "Member 3"], 3)
    for cause in ("pair.png: it shows 2 faces", "wall.jpg: it shows no face", "broken.jpg: it cannot be read"):
        assert cause in caplog.text
