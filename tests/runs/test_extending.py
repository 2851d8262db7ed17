"""A method and an optional extractor, added as docs/contributing.md says."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from hemicycle import open_archive
from hemicycle.archive.schemas import SCHEMAS
from hemicycle.audio.extractor import SpeechExtractor
from hemicycle.audio.segments import Segments
from hemicycle.audio.voice_models import choose_voice_model, voice_model
from hemicycle.core.labelling import Labelling, Turns
from hemicycle.core.rows import Array, Rows
from hemicycle.interfaces import registry
from hemicycle.interfaces.extractor import OptionalExtractor
from hemicycle.interfaces.method import Method
from hemicycle.media.recording import SAMPLE_RATE
from hemicycle.video.extractor import PictureExtractor
from tests.made_up import command


class Monologue(Method):
    """All speech is one speaker's."""

    model_settings = ("voice_model",)

    @classmethod
    def choose_models(cls, request, stored):
        return {"voice": choose_voice_model(request, stored.get("voice"))}

    def extractors(self):
        return [SpeechExtractor(voice_model(self.models["voice"]))]

    def label(self, features, projections):
        found = features[Segments]
        turns = Turns(found.start, found.end, np.zeros(len(found), int), np.ones(len(found)))
        return Labelling(turns, metrics={"width": found.voice.shape[1]})


class Broken(Monologue):
    def label(self, features, projections):
        raise KeyError("https://example.org/a.mp4?token=secret")


@dataclass(frozen=True, eq=False)
class Peaks(Rows):
    stored_as = "peaks"

    peak: Array


class PeakExtractor(OptionalExtractor):
    """The loudest sample of each second."""

    name = "peaks"
    version = 1
    streams = ("sound",)

    @classmethod
    def wanted_by(cls, settings):
        return cls()

    def extract(self, source):
        seconds = source.samples[: len(source.samples) // SAMPLE_RATE * SAMPLE_RATE].reshape(-1, SAMPLE_RATE)
        start = source.chunk.start + np.arange(len(seconds))
        return [Peaks(start, start + 1, seconds.max(1))]

    def tabulate(self, features):
        return {"peaks": features[Peaks].columns()}


def add_peaks(monkeypatch):
    columns = {"session": pa.string(), "start": pa.float64(), "end": pa.float64(), "peak": pa.float32()}
    monkeypatch.setitem(SCHEMAS, "peaks", pa.schema(columns))
    monkeypatch.setattr(registry, "OPTIONAL_EXTRACTORS", [registry.Registration(f"{__name__}:PeakExtractor", ())])


def count_calls(monkeypatch, extractor):
    calls, honest = [], extractor.extract
    monkeypatch.setattr(extractor, "extract", lambda *arguments: calls.append(1) or honest(*arguments))
    return calls


def test_a_new_method_gets_its_models(run_here, excerpt, toy_voice_model, tmp_path, monkeypatch):
    monkeypatch.setitem(registry.METHODS, "monologue", f"{__name__}:Monologue")
    run_here(excerpt(tmp_path / "a.wav", 0, 20), settings={"method": "monologue", "voice_model": toy_voice_model})
    archive = open_archive(tmp_path / "archive")
    [session] = archive.sessions.to_pylist()
    assert (session["method"], session["voice_model"], session["speakers"]) == ("monologue", "toy", 1)
    assert {"session": "a", "metric": "width", "value": 32} in archive.metrics.to_pylist()


def test_an_optional_extractor_does_only_its_own_work_and_keeps_its_table(run_here, excerpt, tmp_path, monkeypatch):
    def peaks():
        return open_archive(tmp_path / "archive").table("peaks")["start"].to_pylist()

    run_here(excerpt(tmp_path / "a.wav", 0, 30))
    add_peaks(monkeypatch)
    speech, own = (count_calls(monkeypatch, extractor) for extractor in (SpeechExtractor, PeakExtractor))
    summary = run_here()
    assert (summary.done, summary.extended, peaks()) == ([], {"peaks": ["a"]}, list(range(30)))

    assert run_here(relabel=True).extended == {}
    command("name", tmp_path / "archive", "Member 1", "--session", "a", "--from", 3, "--to", 5)
    assert (len(speech), len(own), len(peaks())) == (0, 1, 30)

    monkeypatch.setattr(PeakExtractor, "version", 2)
    command("forget", tmp_path / "archive", "--person", "Member 1")
    remaining = [second for second in range(30) if second not in (3, 4)]
    assert peaks() == remaining
    run_here()
    assert (len(speech), len(own), peaks()) == (0, 2, remaining)

    command("forget", tmp_path / "archive", "--session", "a")
    assert len(open_archive(tmp_path / "archive").read_part("peaks", "part-00000")) == 0


def test_an_optional_extractors_failure_is_cleared_by_a_run_without_inputs(run_here, excerpt, tmp_path, monkeypatch):
    add_peaks(monkeypatch)
    with monkeypatch.context() as broken:
        broken.setattr(PeakExtractor, "extract", None)
        assert run_here(excerpt(tmp_path / "a.wav", 0, 4)).failures
    assert run_here().extended == {"peaks": ["a"]}
    assert not open_archive(tmp_path / "archive").failures


@pytest.mark.slow
def test_another_voice_model_decodes_no_picture(run_here, sample, toy_voice_model, tmp_path, monkeypatch):
    run_here(sample)
    shots = open_archive(tmp_path / "archive").shots
    speech, picture = (count_calls(monkeypatch, extractor) for extractor in (SpeechExtractor, PictureExtractor))
    assert run_here(settings={"voice_model": toy_voice_model}, reextract=True).done == ["sample"]
    assert (len(speech), len(picture)) == (1, 0)
    assert len(shots) > 10 and open_archive(tmp_path / "archive").shots == shots


def test_an_unexpected_error_says_where_its_traceback_is(run_here, excerpt, tmp_path, monkeypatch):
    monkeypatch.setitem(registry.METHODS, "broken", f"{__name__}:Broken")
    [failure] = run_here(excerpt(tmp_path / "a.wav"), settings={"method": "broken", "voice_model": "mfcc"}).failures
    file = Path(failure.reason.partition("the traceback is in ")[2].removesuffix(")"))
    assert file.parent == tmp_path / "archive/state/tracebacks"
    assert "in label" in file.read_text() and "KeyError" in failure.reason
    assert "secret" not in file.read_text().rpartition("KeyError")[2] + failure.reason
