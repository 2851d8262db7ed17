import os
from random import Random

import pytest

from tests.decision_model import Trial

pytestmark = pytest.mark.slow
SEEDS = int(os.environ.get("HEMICYCLE_SEEDS", 3))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_decision_is_lost_and_no_erasure_is_undone(excerpt, tmp_path, seed):
    Trial(str(tmp_path / "archive"), tmp_path / "sitting.wav", excerpt, Random(seed)).play(25)
