"""Lost and damaged files: what can be derived is rebuilt, and for the rest nothing is overwritten."""

import shutil

import av
import pytest

from hemicycle import open_archive
from hemicycle.archive.writer import writing
from tests.made_up import command
from tests.running import InProcessEngine, runner

pytestmark = pytest.mark.slow
TABLES = ("turns", "speakers", "people", "private/prints")


@pytest.fixture(scope="module")
def original(excerpt, tmp_path_factory):
    folder = tmp_path_factory.mktemp("damage")
    runner(InProcessEngine(None, 1), folder / "archive")(excerpt(folder / "sitting.wav", 0, 20))
    command("name", folder / "archive", "Member 1", "--session", "sitting", "--at", 5)
    command("name", folder / "archive", "Guest", "--session", "sitting", "--from", 12, "--to", 14)
    return folder / "archive"


@pytest.fixture
def archive(original, tmp_path):
    return shutil.copytree(original, tmp_path / "archive")


def spoil(file, how):
    if how == "lost":
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def assert_as_before(archive, original):
    assert [open_archive(archive).table(name) for name in TABLES] == [
        open_archive(original).table(name) for name in TABLES
    ]


@pytest.mark.parametrize("table", ["turns", "speakers", "people", "sessions"])
@pytest.mark.parametrize("how", ["lost", "cut"])
def test_a_table_is_never_read_in_part_and_a_run_rebuilds_it(archive, original, run_here, tmp_path, table, how):
    spoil(file := archive / table / "part-00000.parquet", how)
    for arguments in (
        ("query", archive, "FROM named_turns"),
        ("export", archive, "--format", "rttm", "--to", tmp_path),
    ):
        assert str(file) in command(*arguments, status=2).output
    file.unlink(missing_ok=True)
    run_here()
    assert_as_before(archive, original)


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("private/projections/latest.npz", "cut"),
        ("private/projections/00001.npz", "cut"),
        ("private/projections/00001.npz", "lost"),
        ("private/prints/part-00000.parquet", "lost"),
        ("state/people/ledger.json", "cut"),
        ("state/people/speakers/part-00000.json", "lost"),
    ],
)
def test_derived_files_are_rebuilt(archive, original, run_here, name, how):
    spoil(archive / name, how)
    summary = run_here(relabel="prints" not in name)
    assert (summary.done, summary.failures) == (["sitting"], [])
    assert_as_before(archive, original)


@pytest.mark.parametrize("name", ["state/decisions/log.json", "state/catalog/part-00000.json"])
@pytest.mark.parametrize("how", ["lost", "cut"])
def test_what_cannot_be_derived_stops_every_writer(archive, name, how):
    spoil(archive / name, how)
    before = {path: path.read_bytes() for path in archive.rglob("*") if path.is_file()}
    for arguments in (
        ("run", "--out", archive),
        ("name", archive, "A", "--person", 1),
        ("forget", archive, "--person", 1),
    ):
        assert str(archive / name) in command(*arguments, status=2).output
    assert {path: path.read_bytes() for path in archive.rglob("*") if path.is_file()} == before


@pytest.fixture
def second_part(run_here, excerpt, tmp_path, monkeypatch):
    """The name of a part that the next recording begins."""
    monkeypatch.setattr("hemicycle.archive.catalog.SESSIONS_PER_PART", 1)
    run_here(excerpt(tmp_path / "first.wav", 34, 6))
    return "part-00001.parquet"


def test_lost_words_from_a_transcript_stop_a_run_until_it_is_given_again(second_part, run_here, excerpt, tmp_path):
    archive, transcripts = tmp_path / "archive", tmp_path / "transcripts"
    transcripts.mkdir()
    (transcripts / "second.srt").write_text("1\n00:00:02,000 --> 00:00:05,000\nThe sitting is open\n")
    run_here(excerpt(tmp_path / "second.wav", 0, 6), transcripts=str(transcripts))
    before = open_archive(archive).table("words")
    assert len(before) == 4
    (file := archive / "words" / second_part).unlink()
    for arguments in (("query", archive, "FROM words"), ("run", "--out", archive)):
        assert str(file) in command(*arguments, status=2).output
    run_here(transcripts=str(transcripts))
    assert open_archive(archive).table("words") == before


def test_lost_rows_of_the_picture_are_noticed_in_any_part_and_rebuilt(second_part, run_here, sample, tmp_path):
    archive, clip = tmp_path / "archive", tmp_path / "second.mp4"
    with av.open(sample) as source, av.open(clip, "w") as copy:
        streams = {stream: copy.add_stream_from_template(stream) for stream in source.streams}
        for packet in source.demux():
            if packet.dts is not None and packet.dts * packet.time_base < 5:
                packet.stream = streams[packet.stream]
                copy.mux(packet)
    run_here(clip, settings={"voice_model": "mfcc", "face_model": "builtin"})
    for table in ("shots", "tracks", "captions", "words"):
        before = open_archive(archive).table(table)
        assert bool(before) == (table in ("shots", "tracks"))
        (file := archive / table / second_part).unlink()
        for arguments in (("query", archive, f"FROM {table}"), ("name", archive, "Member 1", "--person", 1)):
            assert str(file) in command(*arguments, status=2).output
        assert run_here().done == ["second"] * bool(before)
        assert open_archive(archive).table(table) == before


def test_lost_captions_are_left_for_the_run_to_read_again(second_part, run_here, excerpt, tmp_path):
    run_here(excerpt(tmp_path / "second.wav", 0, 6))
    with writing(tmp_path / "archive") as archive:
        archive.catalog.put(archive.catalog["second"].with_keys(published={"captions": "a", "words": "b"}))
        archive.save_catalog()
    (tmp_path / "archive/captions" / second_part).unlink()
    with writing(tmp_path / "archive", create=True) as archive:
        assert archive.catalog["second"].keys.published == {"words": "b"}
