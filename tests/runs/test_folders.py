import os
import shutil
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile

from hemicycle import open_archive
from hemicycle.archive.entry import Entry, SourceFile
from hemicycle.core.addresses import redact
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.media.recording import Recording
from hemicycle.runs.inputs.discover import discover
from hemicycle.runs.inputs.manifest import read_manifest
from hemicycle.runs.inputs.session_ids import new_session_ids
from tests.made_up import command


def sessions(folder):
    return {row["session"]: row for row in open_archive(folder).sessions.to_pylist()}


def test_awkward_names_are_kept_and_clutter_is_passed_over(run, excerpt, tmp_path):
    names = ["sesión plenaria", 'it\'s "10:30"', "100%d =x", "concat:a", "-dash"]
    folder = tmp_path / "a: 50% é=1"
    for start, name in enumerate(names):
        excerpt(folder / f"{name}.WAV", start, 3)
    for clutter in ("._fork.wav", ".trash/old.wav", "notes.txt", "agenda.csv", "poster.jpg", "a.srt"):
        (folder / clutter).parent.mkdir(exist_ok=True)
        (folder / clutter).write_text("not a recording")
    summary = run(folder, out=folder / "archive")
    assert (sorted(summary.done), summary.failures) == (sorted(names), [])

    excerpt(folder / "archive/private/clip.wav", 30, 3)
    assert run(folder, out=folder / "archive").done == []


@pytest.mark.parametrize(
    ("sources", "taken", "expected"),
    [
        (["/a/x.mp4", "/a/y.mp4"], [], ["x", "y"]),
        (["/v/may/index.m3u8", "/v/june/index.m3u8"], [], ["may-index", "june-index"]),
        (["/v/1/hls/index.m3u8", "/v/2/hls/index.m3u8"], [], ["1-hls-index", "2-hls-index"]),
        (["/b/x.mp4"], ["X"], ["b-x"]),
        (["/a/x.mp4", "/a/x.wav"], [], ["x-mp4", "x-wav"]),
        (["https://host.test/my%20day.mp4?token=secret"], [], ["my day"]),
        (["https://host.test/v.mp4?id=1", "https://host.test/v.mp4?id=2"], [], ["v-0", "v-1"]),
    ],
)
def test_session_ids(sources, taken, expected):
    ids = new_session_ids({str(number): source for number, source in enumerate(sources)}, taken)
    assert [ids[str(number)] for number in range(len(sources))] == expected


def test_a_moved_folder_and_a_moved_archive_need_no_new_work(run, excerpt, tmp_path):
    excerpt(tmp_path / "old/sitting.wav")
    run(tmp_path / "old")
    (tmp_path / "old").rename(tmp_path / "new")
    moved = (tmp_path / "archive").rename(tmp_path / "moved")
    summary = run(tmp_path / "new", out=moved)
    assert (summary.done, summary.unchanged, summary.duplicates) == ([], ["sitting"], {})
    assert sessions(moved)["sitting"]["source"] == str(tmp_path / "new/sitting.wav")


def test_a_duplicate_is_reported_and_counted_once(run, excerpt, tmp_path):
    original = excerpt(tmp_path / "in/sitting.wav")
    run(original)
    copy = shutil.copy(original, tmp_path / "in/a copy.wav")
    for inputs in (tmp_path / "in", copy):
        assert run(inputs).duplicates == {str(copy): "sitting"}
        assert [row["source"] for row in sessions(tmp_path / "archive").values()] == [str(original)]


def test_a_replaced_recording_is_done_again_under_its_id(run, excerpt, tmp_path):
    run(excerpt(tmp_path / "sitting.wav", 0, 12))
    assert run(excerpt(tmp_path / "sitting.wav", 20, 5)).done == ["sitting"]
    assert sessions(tmp_path / "archive")["sitting"]["duration"] == 5
    assert max(pq.read_table(tmp_path / "archive/turns")["end"].to_pylist()) <= 5
    assert len(list((tmp_path / "archive/private/features").iterdir())) == 1


def test_labels_do_not_outlive_their_recording_and_resuming_never_reads_another_file(run, excerpt, tmp_path):
    class Impatient(Progress):
        def begin(self, stage, total):
            if stage.startswith("Extracting"):
                raise KeyboardInterrupt
            super().begin(stage, total)

    run(excerpt(tmp_path / "sitting.wav", 0, 12))
    with pytest.raises(KeyboardInterrupt):
        run(excerpt(tmp_path / "sitting.wav", 20, 5), progress=Impatient())
    assert not pq.read_table(tmp_path / "archive/turns")

    excerpt(tmp_path / "sitting.wav", 40, 6)
    [failure] = run().failures
    assert "moved or changed" in failure.reason
    assert run(tmp_path / "sitting.wav").done == ["sitting"]


def test_a_retagged_file_does_not_bring_back_a_forgotten_person_or_session(run, excerpt, tmp_path):
    def retag(path):
        with soundfile.SoundFile(path, "r+") as file:
            file.title = "Plenary"

    kept, dropped = excerpt(tmp_path / "in/a.wav", 10, 15), excerpt(tmp_path / "in/b.wav", 35, 12)
    run(tmp_path / "in")
    person = open_archive(tmp_path / "archive").table("speakers", "a")["person"][0]
    command("forget", tmp_path / "archive", "--session", "b")
    command("forget", tmp_path / "archive", "--person", person)
    retag(kept), retag(dropped)
    assert run(tmp_path / "in").done == ["a"]
    assert not open_archive(tmp_path / "archive").table("private/prints")


def test_a_name_that_is_not_utf_8_fails_alone(run, excerpt, tmp_path):
    good = excerpt(tmp_path / "in/good.wav", seconds=3)
    for name in (b"sesi\xf3n.txt", b"sesi\xf3n.wav"):
        shutil.copy(good, tmp_path / "in" / os.fsdecode(name))
    summary = run(tmp_path / "in")
    assert (summary.done, [fault.reason for fault in summary.failures]) == (
        ["good"],
        ["its name is not UTF-8; rename it"],
    )


def test_a_date_in_the_name_beats_the_day_of_digitising():
    recording = Recording("", 1, 0, None, None, started_at="2024-11-05T10:00:00+00:00")
    named, plain = (Entry(name, "", SourceFile("", "", ""), recording) for name in ("2019-03-12", "tape 7"))
    assert (named.start, named.day, plain.day) == (None, date(2019, 3, 12), date(2024, 11, 5))


def test_a_tag_without_a_time_zone_is_utc():
    recording = Recording("a.avi", 1, 0, None, None, started_at="2024-05-25T10:00:00")
    assert Entry("a", "", SourceFile("", "", ""), recording).start == datetime(2024, 5, 25, 10, tzinfo=UTC)


def test_a_manifests_other_addresses_lose_their_secrets(tmp_path):
    (tmp_path / "list.csv").write_text("path,url\nHTTPS://u:p@host.test/a.wav,https://host.test/a?sig=secret\n")
    [item] = read_manifest(Location.of(tmp_path / "list.csv"))
    assert (redact(item.source), item.extra) == ("HTTPS://host.test/a.wav", {"url": "https://host.test/a"})


def test_a_published_copy_can_be_read_and_not_written(run, excerpt, tmp_path):
    run(excerpt(tmp_path / "a.wav"))
    copy = shutil.copytree(tmp_path / "archive", tmp_path / "copy", ignore=shutil.ignore_patterns("private", "state"))
    assert open_archive(copy).table("turns", ["a"]) == open_archive(tmp_path / "archive").turns
    with pytest.raises(UsageError, match="only be read"):
        run(tmp_path / "a.wav", out=copy)


def test_clips_and_reports_among_the_recordings_are_not_taken_for_more(run, excerpt, tmp_path):
    run(excerpt(tmp_path / "a.wav", 0, 4))
    for kind in ("clips", "nemo", "audiofolder"):
        command("export", tmp_path / "archive", "--format", kind, "--to", tmp_path / kind)
    command("report", tmp_path / "archive", "--to", tmp_path / "pages")
    assert [item.source for item in discover([tmp_path])] == [f"{tmp_path}/a.wav"]
    assert discover([tmp_path / "clips/clips"])


def test_a_bad_file_fails_alone_and_is_retried_only_when_it_changes_or_on_request(run, excerpt, tmp_path, caplog):
    excerpt(tmp_path / "in/good.wav")
    (tmp_path / "in/empty.mp4").touch()
    summary = run(tmp_path / "in")
    [row] = open_archive(tmp_path / "archive").failures.to_pylist()
    assert (summary.done, row["source"], row["stage"]) == (["good"], str(tmp_path / "in/empty.mp4"), "plan")
    assert "empty" in row["reason"]

    for retry in (False, True):
        caplog.clear()
        assert run(tmp_path / "in", retry_failed=retry).failures == summary.failures
        assert ("Failed" in caplog.text) == retry
    excerpt(tmp_path / "in/empty.mp4", 20)
    assert run(tmp_path / "in").done == ["empty"]
    assert not open_archive(tmp_path / "archive").failures


def test_asking_for_a_stream_that_is_not_there_spoils_nothing(run, excerpt, tmp_path):
    sound = excerpt(tmp_path / "sitting.wav")
    run(sound)
    [failure] = run(sound, settings={"modality": "video"}).failures
    assert "no picture" in failure.reason
    summary = run(sound)
    assert (summary.unchanged, summary.failures) == (["sitting"], [])


def test_a_manifest_names_dates_and_describes_sessions(run, excerpt, tmp_path, caplog):
    excerpt(tmp_path / "media/a.wav", 0, 4)
    excerpt(tmp_path / "media/b.wav", 9, 4)
    manifest = tmp_path / "list.csv"
    manifest.write_text(
        "Sittings;;;;\n\nFile;Session;Date;Timezone;Committee\n"
        "media/a.wav;first;01/02/2024 00:30;Europe/Madrid;Budget\n;;;;\nmedia/b.wav;;13/02/2024;;\nmedia/gone.wav;;;;\n"
    )
    [failure] = run(manifest).failures
    assert failure.source.endswith("gone.wav")
    found = sessions(tmp_path / "archive")
    assert found["first"]["started_at"] == datetime(2024, 1, 31, 23, 30, tzinfo=UTC)
    assert (found["first"]["date"], found["first"]["extra"]) == (date(2024, 2, 1), [("committee", "Budget")])
    assert found["b"]["date"] == date(2024, 2, 13)

    pq.write_table(pa.table({"source": ["media/b.wav"], "started_at": [date(2023, 5, 6)]}), tmp_path / "list.parquet")
    assert run(tmp_path / "list.parquet").done == []
    assert sessions(tmp_path / "archive")["b"]["date"] == date(2023, 5, 6)

    manifest.write_text("source,session\nmedia/b.wav,second\n")
    assert run(manifest).unchanged == ["b"]
    assert "b, not second" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,date\na.wav,01/02/2024\n", "line 2.*day first or month first"),
        ("source,session\na.wav,x\nb.wav,X\n", "line 3.*already"),
        ("source,session\na.wav,x\n./a.wav,y\n", "line 3.*listed already"),
        ("source,session\na.wav,../x\n", "line 2.*cannot hold"),
        ("title\na.wav\n", "no header row"),
    ],
)
def test_an_unclear_manifest_is_refused_before_anything_is_written(run, tmp_path, text, message):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(UsageError, match=message):
        run(tmp_path / "list.csv")
    assert not (tmp_path / "archive").exists()


def test_a_manifests_links_still_lead_to_their_page(tmp_path):
    (tmp_path / "list.csv").write_text(
        "path,page,note\na.wav,https://tv.test/watch?v=7&sig=x,See https://u:p@tv.test/a\n"
    )
    [item] = read_manifest(Location.of(tmp_path / "list.csv"))
    assert item.extra == {"page": "https://tv.test/watch?v=7", "note": "See https://tv.test/a"}
