import shutil

import pyarrow.parquet as pq
import pytest

from hemicycle import open_archive
from hemicycle.archive.schemas import PUBLIC_TABLES, SCHEMAS
from hemicycle.archive.store import FeatureStore
from hemicycle.archive.writer import Writer
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Location
from hemicycle.runs.driver.estimate import estimate
from hemicycle.runs.driver.request import Request
from tests.made_up import command

pytestmark = pytest.mark.slow
MFCC = {"voice_model": "mfcc"}


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def results(folder):
    archive = open_archive(folder)
    return archive.sessions, archive.turns, archive.speakers


@pytest.fixture
def recordings(tmp_path, excerpt):
    excerpt(tmp_path / "in/morning.wav", 0, 30)
    excerpt(tmp_path / "in/evening.wav", 40, 20)
    return tmp_path / "in"


def test_every_table_reads_as_plain_parquet_with_its_declared_schema(run, recordings, tmp_path):
    assert run(recordings).done == ["evening", "morning"]
    for table in PUBLIC_TABLES:
        assert pq.read_table(tmp_path / "archive" / table).schema.equals(SCHEMAS[table])
    archive = open_archive(tmp_path / "archive")
    turns = archive.table("turns", ["morning"]).to_pandas()
    speakers = archive.table("speakers", ["morning"]).to_pandas()
    assert speakers.seconds.sum() == pytest.approx((turns.end - turns.start).sum())
    assert 24 < speakers.seconds.sum() < 32
    assert archive.sessions["duration"].to_pylist() == [20, 30]


def test_running_again_writes_nothing(run, recordings, tmp_path):
    run(recordings)
    before = files(tmp_path / "archive")
    again = run(recordings, settings={"chunk_seconds": 10, "speakers": None, "modality": "both"})
    assert (again.done, again.unchanged) == ([], ["evening", "morning"])
    assert files(tmp_path / "archive") == before


def test_an_interrupted_extraction_keeps_its_chunks(run, recordings, tmp_path):
    class Impatient(Progress):
        def advance(self, amount=1):
            if amount == 10:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(recordings, settings=MFCC | {"chunk_seconds": 10}, progress=Impatient())
    begun = files(tmp_path / "archive/private/features")
    assert len(begun) == 1
    assert not open_archive(tmp_path / "archive").sessions

    assert run(settings={}).done == ["evening", "morning"]
    assert begun.items() < files(tmp_path / "archive/private/features").items()
    run(recordings, out=tmp_path / "whole", settings=MFCC | {"chunk_seconds": 10})
    assert results(tmp_path / "archive") == results(tmp_path / "whole")


def test_the_projection_follows_the_sessions_that_use_it_whatever_the_command(run, recordings, excerpt, tmp_path):
    class Impatient(Progress):
        def advance(self, amount=1):
            if amount >= 20:  # seconds extracted
                raise KeyboardInterrupt

    def wanting(dimensions):
        return {"method": "flsd", "flsd": {"scope": "archive", "voice_dimensions": dimensions}}

    def fitted():
        store = FeatureStore(Location.of(tmp_path / "archive"))
        return store.read_projections(store.latest_fit().version)["voice"].axes.shape[1]

    with pytest.raises(KeyboardInterrupt):
        run(recordings, settings=wanting(20), progress=Impatient())
    run(settings={})
    assert fitted() == 20
    run(excerpt(tmp_path / "on its own.wav", 70), settings={})
    assert fitted() == 20
    command("forget", tmp_path / "archive", "--session", "morning")
    assert fitted() == 20
    run(recordings / "evening.wav", settings=wanting(5))
    assert fitted() == 5


def test_a_run_cut_off_at_any_write_resumes_to_the_same_tables(run, recordings, tmp_path, monkeypatch):
    run(recordings / "morning.wav", out=tmp_path / "begun")
    shutil.copytree(tmp_path / "begun", tmp_path / "whole")
    write, allowed = Writer.write_part, [1000]

    def counted_write(*arguments):
        allowed[0] -= 1
        if allowed[0] == -1:
            raise KeyboardInterrupt
        write(*arguments)

    monkeypatch.setattr(Writer, "write_part", counted_write)
    run(recordings, out=tmp_path / "whole")
    writes = 1000 - allowed[0]
    assert writes > 5
    for limit in range(writes):
        out = shutil.copytree(tmp_path / "begun", tmp_path / f"cut-{limit}")
        allowed[0] = limit
        with pytest.raises(KeyboardInterrupt):
            run(recordings, out=out)
        shown = open_archive(out)
        assert set(shown.turns["session"].to_pylist()) == set(shown.sessions["session"].to_pylist())
        run(recordings, out=out)
        assert results(out) == results(tmp_path / "whole")


def test_finished_sessions_keep_their_labels_until_relabelled_which_needs_no_media(run, recordings, tmp_path):
    def versions():
        return open_archive(tmp_path / "archive").sessions["projection"].to_pylist()

    run(recordings, settings=MFCC | {"batch_hours": 0.001})
    assert versions() == [1, 2]
    shutil.rmtree(recordings)
    assert run(relabel=True, sessions=("evening",)).done == ["evening"]
    assert versions() == [2, 2]


def test_an_interrupted_relabelling_goes_on_where_it_stopped(run, recordings):
    class Impatient(Progress):
        batches = 0

        def begin(self, stage, total):
            self.batches += stage.startswith("Labelling")
            if self.batches == 2:
                raise KeyboardInterrupt
            super().begin(stage, total)

    run(recordings)
    with pytest.raises(KeyboardInterrupt):
        run(settings={"batch_hours": 0.001}, relabel=True, progress=Impatient())
    assert run(relabel=True).done == ["morning"]
    assert run(relabel=True).done == ["evening", "morning"]


def test_a_damaged_chunk_is_extracted_again(run, recordings, tmp_path):
    run(recordings / "evening.wav")
    [chunk] = files(tmp_path / "archive/private/features")
    chunk.write_bytes(b"")
    [failure] = run(relabel=True).failures
    assert "damaged" in failure.reason
    assert run(recordings / "evening.wav").done == ["evening"]


def test_a_count_given_later_is_applied_and_remembered(run, recordings, tmp_path):
    run(recordings)
    features = files(tmp_path / "archive/private/features")
    assert run(recordings / "morning.wav", settings={"speakers": 4}).done == ["morning"]
    run(recordings, settings={}, relabel=True)
    assert len(open_archive(tmp_path / "archive").table("speakers", ["morning"])) == 4
    assert files(tmp_path / "archive/private/features") == features


def test_more_sessions_than_one_task_adds_give_one_sum(run, excerpt, tmp_path):
    for start in range(20):
        excerpt(tmp_path / f"in/{start}.wav", 4 * start, 6)
    run(tmp_path / "in")
    store = FeatureStore(Location.of(tmp_path / "archive"))
    partials = [store.read_scatters(key)["voice@1"] for key in store.scatter_keys()]
    assert len(partials) == 20
    assert store.latest_fit().total["voice@1"].outer == pytest.approx(sum(partial.outer for partial in partials))


def test_a_dry_run_foretells_the_run_and_writes_nothing(run, _workers, excerpt, toy_voice_model, tmp_path):
    def foretold(*inputs, settings=None, **flags):
        before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
        settings = settings or {"voice_model": "mfcc"}
        request = Request.of(inputs, tmp_path / "archive", settings, None, None, **flags)
        expected = estimate(request, _workers, Progress())
        assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before
        summary = run(*inputs, settings=settings, **flags)
        assert (expected.sessions, expected.failures) == (len(summary.done), summary.failures)
        return expected.sessions, expected.finished, expected.media_seconds

    first, _ = excerpt(tmp_path / "in/a.wav", 0, 5), excerpt(tmp_path / "in/b.wav", 20, 4)
    (tmp_path / "in/late.wav").touch()
    assert foretold(first) == (1, 0, 5)
    assert foretold(tmp_path / "in") == (1, 1, 4)
    excerpt(tmp_path / "in/late.wav", 40, 3)
    assert foretold(retry_failed=True) == (1, 2, 3)
    assert foretold(relabel=True, sessions=("b",)) == (1, 2, 0)
    assert foretold(first, settings={"speakers": 1}) == (1, 0, 0)
    assert foretold(reextract=True) == (0, 3, 0)
    assert foretold(first, settings={"voice_model": toy_voice_model}, reextract=True) == (3, 0, 12)
