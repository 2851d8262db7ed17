import numpy as np
import pytest
from click.testing import CliRunner

from hemicycle.archive.reader import Archive
from hemicycle.cli import main
from hemicycle.core.labelling import Turns
from tests.simulated import Sitting, write_archive


@pytest.fixture
def score(tmp_path):
    turns = Turns(np.array([0.0, 10]), np.array([10.0, 20]), np.array([1, 2]), np.ones(2))
    rows = {"metrics": [{"metric": "label_seconds", "value": 3}]}
    sittings = [Sitting(name, turns, 30, rows=rows) for name in ("right", "half|wrong", "unlabelled")]
    write_archive(tmp_path / "archive", sittings, {}, {})
    (references := tmp_path / "references").mkdir()
    (references / "right.csv").write_text("start,end,speaker\n0,10,A\n10,20,B\n")
    (references / "half|wrong.rttm").write_text("SPEAKER x 1 0 20 <NA> <NA> A\n")
    (references / "absent.rttm").write_text("SPEAKER absent 1 0 20 <NA> <NA> A\n")
    command = ["score", str(tmp_path / "archive"), "--reference", str(references)]
    return lambda *options: CliRunner().invoke(main, [*command, *options], catch_exceptions=False)


def stored(tmp_path):
    rows = Archive(tmp_path / "archive").metrics.to_pylist()
    figures = {(row["session"], row["metric"]): row["value"] for row in rows}
    assert len(figures) == len(rows)
    return figures


def test_scores_are_shown_and_stored_with_their_conventions(score, tmp_path):
    result = score()
    assert result.exit_code == 0
    assert "| half\\|wrong | 50.00 |" in result.output
    assert "no reference: unlabelled" in result.output
    assert "not in the archive: absent" in result.output
    figures = stored(tmp_path)
    assert figures[None, "der"] == pytest.approx(100 * 9.75 / 38.5)
    assert [figures["right", name] for name in ("der", "collar", "bridge", "label_seconds")] == [0, 0.25, 2, 3]
    assert figures["right", "trr"] is None  # nobody speaks twice
    assert ("unlabelled", "der") not in figures


def test_scoring_again_replaces_the_scores(score, tmp_path):
    score()
    score("--collar", "0", "--bridge", "1")
    figures = stored(tmp_path)
    assert [figures[None, name] for name in ("der", "collar", "bridge", "scored_sessions")] == [25, 0, 1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--collar", "-1"], "zero or more seconds"),
        (["--bridge", "nan"], "zero or more seconds"),
        (["--session", "unlabelled"], "such as unlabelled.rttm"),
        (["--reference", "nowhere"], "does not exist"),
    ],
)
def test_wrong_usage(score, options, message):
    result = score(*options)
    assert result.exit_code == 2
    assert message in result.output
