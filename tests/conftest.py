import os
from pathlib import Path

import pytest

os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    RAY_USAGE_STATS_ENABLED="0",
    RAY_USAGE_STATS_REPORT_URL="http://127.0.0.1:9/",
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    RAY_ENABLE_UV_RUN_RUNTIME_ENV="0",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_REGION="us-east-1",
)

ROOT = Path(__file__).parents[1]
BENCH = Path(os.environ.get("HEMICYCLE_BENCH", ROOT.parent / "shared" / "bench"))


def _optional(path, what):
    if not path.exists():
        pytest.skip(f"{what} is not at {path}")
    return path


@pytest.fixture(scope="session")
def bench():
    return _optional(BENCH, "the benchmark material")


@pytest.fixture(scope="session")
def campplus():
    return _optional(BENCH.parent / "models" / "campplus.onnx", "the CAM++ model")


@pytest.fixture(scope="session")
def sample():
    """The synthetic sample; its reference is `sample.with_suffix(".rttm")`."""
    return ROOT / "examples" / "sample" / "sample.mp4"


@pytest.fixture(scope="session")
def excerpt(sample):
    """Writes some seconds of the sample's sound to a file, or all that follows the start."""
    import soundfile

    from hemicycle.media.audio import read_sound
    from hemicycle.media.probe import probe
    from hemicycle.media.recording import SAMPLE_RATE

    recording = probe(str(sample))
    sound = read_sound(recording, 0, recording.duration)

    def write(path, start=0, seconds=12):
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(
            path, sound[start * SAMPLE_RATE :][: seconds and seconds * SAMPLE_RATE], SAMPLE_RATE, format="WAV"
        )
        return path

    return write


@pytest.fixture(scope="session")
def _workers():
    from hemicycle.engines import open_engine

    with open_engine(workers=1) as engine:
        yield engine


@pytest.fixture
def run(_workers, tmp_path):
    """A run into tmp_path/archive on workers that are already warm."""
    from tests.running import runner

    return runner(_workers, tmp_path / "archive")


@pytest.fixture
def run_here(tmp_path):
    """The same in this process, where a test's patches apply."""
    from tests.running import InProcessEngine, runner

    return runner(InProcessEngine(None, 1), tmp_path / "archive")
