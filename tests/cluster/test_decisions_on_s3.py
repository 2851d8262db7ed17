from random import Random

import pytest

from tests.decision_model import Trial

pytestmark = pytest.mark.cluster


def test_no_decision_is_lost_and_no_erasure_is_undone(excerpt, bucket, tmp_path):
    trial = Trial(f"{bucket}/archive", tmp_path / "sitting.wav", excerpt, Random(0)).play(12)
    assert trial.kills
    assert trial.erased
