import os
import subprocess
import sys
from itertools import product

import kaldi_native_fbank
import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper
from scipy.fft import dct

from hemicycle.audio.conditioning import conditioned
from hemicycle.audio.cutting import cut
from hemicycle.audio.spectrum import filterbank, mfcc
from hemicycle.core.grouping import unit
from hemicycle.core.viterbi import viterbi
from hemicycle.errors import UsageError
from hemicycle.models.calibration import CAMPPLUS, SUPPLIED
from hemicycle.models.inference import infer
from tests.audio.voices import embedded, model_named


@pytest.fixture(scope="module")
def spectra(sound):
    """Five segments of 2 s, from the first two speakers."""
    steps = filterbank(sound[4 * 16_000 : 15 * 16_000])[:1000].reshape(5, 200, 80)
    return steps - steps.mean(1, keepdims=True)


def test_the_filterbank_is_kaldis():
    samples = np.random.default_rng(0).normal(0.1, 0.2, 50_000).astype(np.float32)
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
    kaldi = kaldi_native_fbank.OnlineFbank(options)
    kaldi.accept_waveform(16_000, samples)
    expected = [kaldi.get_frame(frame) for frame in range(kaldi.num_frames_ready)]
    np.testing.assert_allclose(filterbank(samples), expected, atol=5e-3)
    assert filterbank(samples[:399]).shape == (0, 80)


def test_cepstra_are_the_cosine_transform_without_the_energy(spectra):
    np.testing.assert_allclose(mfcc(spectra[0], 12), dct(spectra[0], norm="ortho")[:, 1:13], atol=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_viterbi_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    scores, costs, entries = rng.normal(size=(6, 3)), rng.uniform(0, 1, 6), rng.uniform(0, 1, 3)

    def worth(path):
        changes = np.diff(path, prepend=-1) != 0
        return scores[range(6), path].sum() - costs[1:] @ changes[1:] - entries[list(path)] @ changes

    assert tuple(viterbi(scores, costs, entries)) == max(product(range(3), repeat=6), key=worth)


def test_the_rewritten_voice_model_agrees_with_onnx_runtime(campplus, spectra):
    [expected] = onnxruntime.InferenceSession(campplus).run(None, {"x": spectra})
    found = embedded(spectra, campplus)
    assert (unit(found.clip(0)) * unit(expected.clip(0))).sum(1).min() > 0.995
    assert 0.3 < (found < 0).mean() < 0.7  # a final ReLU would leave nothing negative


def test_a_short_segment_is_embedded_at_its_own_length_among_longer_ones(campplus, spectra):
    mixed = embedded([spectra[0], spectra[1, :140], spectra[2, :50], spectra[1]], campplus)
    np.testing.assert_array_equal(mixed[1], embedded([spectra[1, :140]], campplus)[0])
    assert 0.75 < mixed[1] @ mixed[3] < 0.99


def test_other_weights_of_campplus_do_not_get_the_default_calibration(campplus, tmp_path):
    model = onnx.load(campplus)
    for weights in model.graph.initializer:
        if weights.name.endswith("running_mean"):
            weights.raw_data = (onnx.numpy_helper.to_array(weights) * np.float32(1.01)).tobytes()
    onnx.save(model, tmp_path / "tuned.onnx")
    assert model_named(campplus).calibration is CAMPPLUS
    assert model_named(tmp_path / "tuned.onnx").calibration is SUPPLIED


def test_an_output_is_independent_of_its_batch(speech_model, sound):
    windows = sound[: 3 * 160_000].reshape(3, 1, -1)
    np.testing.assert_array_equal(*(infer(speech_model, some, (1, 160_000), 3)[-1] for some in (windows, windows[2:])))


def test_a_voice_model_may_name_things_freely_and_declare_one_output_row(spectra, tmp_path):
    graph = helper.make_graph(
        [helper.make_node("ReduceMax", ["feats"], ["embs"], axes=[1], keepdims=0)],
        "peaks",
        [helper.make_tensor_value_info("feats", TensorProto.FLOAT, ["B", "T", 80])],
        [helper.make_tensor_value_info("embs", TensorProto.FLOAT, [1, 80])],
    )
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), tmp_path / "m.onnx")
    np.testing.assert_allclose(embedded(spectra, tmp_path / "m.onnx"), unit(spectra.max(1)), atol=0.01)


def test_a_model_of_another_kind_is_refused_by_name(speech_model, spectra):
    with pytest.raises(UsageError, match=speech_model.location.name):
        embedded(spectra, speech_model.location.uri)


def test_openvino_is_loaded_without_its_telemetry(speech_model):
    program = (
        "import sys; from tests.audio.voices import model_named, segments_of;"
        "segments_of([0.1] * 16000, 0, model_named('mfcc')); "
        "print('openvino' in sys.modules, 'openvino_telemetry' in sys.modules)"
    )
    # Should the guard ever fail, the telemetry package stays quiet under CI=true.
    result = subprocess.run([sys.executable, "-c", program], env=os.environ | {"CI": "true"}, capture_output=True)
    assert result.stdout.split() == [b"True", b"False"]


def test_only_campplus_loses_its_final_rectifier(spectra, tmp_path):
    nodes = [
        helper.make_node("ReduceMax", ["x"], ["peaks"], axes=[1], keepdims=0),
        helper.make_node("Sub", ["peaks", "mean"], ["centred"]),
        helper.make_node("Relu", ["centred"], ["y"]),
    ]
    mean = onnx.numpy_helper.from_array(np.float32([spectra.max(1).mean()]), "mean")
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in [("x", ["B", "T", 80]), ("y", ["B", 80])]
    ]
    graph = helper.make_graph(nodes, "rectified", *ends, [mean])
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), tmp_path / "m.onnx")
    assert embedded(spectra, tmp_path / "m.onnx").min() == 0


def test_a_wespeaker_model_gets_the_features_that_it_was_trained_with(tmp_path):
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("feats", "embs")]
    graph = helper.make_graph([helper.make_node("ReduceMax", ["feats"], ["embs"], axes=[1])], "peaks", *ends)
    onnx.save(helper.make_model(graph), tmp_path / "m.onnx")
    samples = np.random.default_rng(0).normal(0.01, 0.1, 8000).astype(np.float32)
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither, options.frame_opts.window_type, options.mel_opts.num_bins = 0, "hamming", 80
    kaldi = kaldi_native_fbank.OnlineFbank(options)
    kaldi.accept_waveform(16_000, samples * 32_768)
    expected = [kaldi.get_frame(frame) for frame in range(kaldi.num_frames_ready)]
    np.testing.assert_allclose(model_named(tmp_path / "m.onnx").features(samples), expected, atol=5e-3)


@pytest.mark.parametrize("seed", range(3))
def test_an_echo_is_removed(sound, seed):
    rng, window = np.random.default_rng(seed), sound[160_000:320_000]
    lag, gain = rng.integers(1000, 8000), rng.uniform(0.3, 0.6)
    echoing = window + np.float32(gain) * np.pad(window, (lag, 0))[:-lag]
    assert np.corrcoef(echoing, window)[0, 1] < 0.97
    assert np.corrcoef(conditioned(echoing), conditioned(window))[0, 1] > 0.98


def test_a_quiet_microphone_is_lifted_but_not_the_noise(sound):
    speech, hiss = sound[160_000:224_000], np.random.default_rng(0).normal(0, 1e-5, 160_000)
    loud, pause, quiet = np.split(
        conditioned(np.float32(np.r_[speech, [0] * 32_000, speech / 10] + hiss)), [64_000, 96_000]
    )
    assert quiet.std() > 0.7 * loud.std()
    assert pause[12_000:20_000].std() < 1e-3 * loud.std()


@pytest.mark.parametrize("seed", range(20))
def test_cuts_cover_the_speech_with_short_segments(seed):
    rng = np.random.default_rng(seed)
    begin, end = np.sort(rng.integers(0, 970, 2)) + np.array([0, 30])
    audible = np.zeros((1000, 3), bool)
    audible[begin:end, 1] = True
    firsts, lasts, _ = np.transpose(cut(audible, rng.normal(0, 5, 1000)))
    assert [*firsts, end] == [begin, *lasts]
    assert (lasts - firsts).max() <= 260
