import numpy as np
import pytest
from huggingface_hub import constants

from hemicycle.models import compiling


@pytest.fixture
def output(speech_model, sound, monkeypatch, tmp_path):
    """The speech model's output as a new process would get it, with the cache in `tmp_path / "assets"`."""
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(compiling, "_WORTH_KEEPING", -1)
    return lambda: compiling.compiled.__wrapped__(speech_model, (1, 16_000), None)([sound[None, None, -16_000:]])[-1]


def test_a_kept_model_gives_the_same_output_without_being_compiled(output, monkeypatch):
    first = output()
    monkeypatch.setattr(compiling.openvino().Core, "compile_model", None)
    np.testing.assert_array_equal(output(), first)


@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_kept_model_that_is_cut_short_is_compiled_again(output, tmp_path, share):
    first = output()
    [kept] = (tmp_path / "assets" / "hemicycle" / "compiled").iterdir()
    whole = kept.read_bytes()
    kept.write_bytes(whole[: int(share * len(whole))])
    np.testing.assert_array_equal(output(), first)
    assert kept.stat().st_size > 0.9999 * len(whole)


def test_a_cache_that_cannot_be_written_does_no_harm(output, tmp_path):
    (tmp_path / "assets").touch()
    assert np.exp(output()).sum(-1) == pytest.approx(1, abs=0.02)
