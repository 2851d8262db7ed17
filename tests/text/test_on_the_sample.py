"""Words from whole runs on the sample, through corrections and erasures."""

import json
import shutil
from difflib import SequenceMatcher

import pytest
import soundfile

from hemicycle import open_archive
from hemicycle.archive.queries import query
from hemicycle.archive.writer import Writer, writing
from hemicycle.core.terms import terms
from hemicycle.errors import UsageError
from hemicycle.text.whisper import models
from hemicycle.text.whisper.extractor import WordExtractor
from tests.made_up import command

pytestmark = pytest.mark.slow
CHAIR = (
    "The sitting is open. Our only item today is the motion on evening hours in public libraries. "
    "I call the member for the northern district."
)
MEMBER = (
    "Thank you, Chair. In my district, the library closes at five, just as most people leave work. "
    "Students do their homework at the bus station, because it is warm and has a light. "
    "This motion would keep every branch open until nine, on three evenings a week."
)
TINY = {"transcribe": True, "whisper_model": "tiny"}


def said(archive):
    """By speaker."""
    texts = {}
    for row in open_archive(archive).words.to_pylist():
        texts.setdefault(row["speaker"], []).append(row["word"])
    return {speaker: " ".join(words) for speaker, words in texts.items()}


def holds(archive, word):
    """Whether any file has the word, in its bytes or in a column."""
    import pyarrow.parquet as pq

    def content(file):
        return str(pq.read_table(file).to_pydict()).encode() if file.suffix == ".parquet" else file.read_bytes()

    spellings = [word.encode(), word.encode("utf-32-le")]
    return any(one in content(file) for file in archive.rglob("*") if file.is_file() for one in spellings)


@pytest.fixture(scope="module")
def recording(excerpt, tmp_path_factory):
    return excerpt(tmp_path_factory.mktemp("media") / "monday.wav", 0, 30)


@pytest.fixture
def transcripts(tmp_path):
    segments = [{"start": 1.6, "end": 9.7, "text": CHAIR}, {"start": 10.4, "end": 30, "text": MEMBER}]
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/Monday.json").write_text(json.dumps({"segments": segments}))
    (tmp_path / "texts/monday.en.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nLess precise\n")
    return tmp_path / "texts"


def test_words_follow_corrections_and_stay_forgotten(run_here, recording, transcripts, tmp_path):
    archive = tmp_path / "archive"
    assert run_here(recording, transcripts=transcripts).extended == {"transcripts": ["monday"]}
    assert list(said(archive).values()) == [CHAIR, MEMBER]
    assert run_here(transcripts=transcripts, relabel=True).extended == {}
    assert list(said(archive).values()) == [CHAIR, MEMBER]

    command("name", archive, "Member 1", "--session", "monday", "--from", 20, "--to", 30)
    assert "Member 1" in command("search", archive, "evenings a week").stdout
    assert "Member 1" not in command("search", archive, "library closes").stdout

    assert holds(archive, "evenings")
    command("forget", archive, "--person", "Member 1")
    remaining = said(archive)
    assert not holds(archive, "evenings") and remaining[1] == CHAIR and MEMBER.startswith(remaining[2])
    with (transcripts / "Monday.json").open("a") as file:
        file.write("\n")
    assert run_here(transcripts=transcripts).extended == {"transcripts": ["monday"]}
    assert said(archive) == remaining
    command("forget", archive, "--session", "monday")
    assert not holds(archive, "libraries")


def test_a_malformed_transcript_changes_nothing(run_here, recording, transcripts, tmp_path):
    run_here(recording, transcripts=transcripts)
    (transcripts / "Monday.json").write_text("{")
    with pytest.raises(UsageError, match=r"Monday\.json, line 1"):
        run_here(transcripts=transcripts)
    assert list(said(tmp_path / "archive").values()) == [CHAIR, MEMBER]


def test_a_missing_extra_names_its_command_before_any_work(run_here, recording, tmp_path, monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda _: None)
    with pytest.raises(UsageError, match='pip install "faster-whisper'):
        run_here(recording, settings=TINY | {"voice_model": "mfcc"})
    assert not len(open_archive(tmp_path / "archive").sessions)


def test_transcription_resumes_and_keeps_each_word_once_at_chunk_edges(run_here, recording, tmp_path, monkeypatch):
    archive, chunks, honest = tmp_path / "archive", [], WordExtractor.extract

    def interrupted(self, source):
        chunks.append(source.chunk.start)
        if len(chunks) == 2:
            raise KeyboardInterrupt
        return honest(self, source)

    run_here(recording, settings={"voice_model": "mfcc", "chunk_seconds": 10})
    with pytest.raises(UsageError, match="no --language xx"):
        run_here(settings=TINY | {"language": "xx"})
    monkeypatch.setattr(WordExtractor, "extract", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run_here(settings=TINY)
    summary = run_here()
    assert (summary.done, summary.extended, chunks) == ([], {"words": ["monday"]}, [0, 10, 10, 20])
    assert run_here(settings=TINY, relabel=True).extended == {}
    for heard, script in zip(said(archive).values(), (CHAIR, MEMBER), strict=True):
        match = SequenceMatcher(None, terms(heard), terms(script))
        assert {kind for kind, *_ in match.get_opcodes()} <= {"equal", "replace"}, heard  # misheard, but none lost
        assert match.ratio() > 0.9
    assert set(open_archive(archive).words["language"].to_pylist()) == {"en"}

    command("name", archive, "Member 1", "--session", "monday", "--speaker", 2)
    command("forget", archive, "--person", "Member 1")
    assert run_here(settings=TINY | {"language": "en"}).extended == {"words": ["monday"]}
    assert list(said(archive)) == [1] and not holds(archive, "homework")


def test_a_folder_with_the_older_tokenizer_converts_to_the_same_model(tmp_path, monkeypatch):
    from huggingface_hub import constants, snapshot_download

    usual = models.WhisperSource("openai/whisper-tiny").fetch(None).location
    hub = snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "*.txt", "model.safetensors"])
    shutil.copytree(hub, tmp_path / "tuned", ignore=shutil.ignore_patterns("tokenizer.json"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", tmp_path / "assets")
    converted = models.WhisperSource(str(tmp_path / "tuned")).fetch(None).location
    assert all((usual / name).read() == (converted / name).read() for name in ("model.bin", "vocabulary.json"))
    assert models.WhisperSource(converted.uri).fetch(None).location == converted


def names_at(archive, *times):
    turns = query(open_archive(archive), "SELECT * FROM named_turns").to_pylist()
    return [next((one["name"], one["role"]) for one in turns if one["start"] < time < one["end"]) for time in times]


def record_file(folder, name="record.csv", member=MEMBER):
    rows = [("The Speaker (Member 1)", CHAIR), ("Member 3", "A written statement on fisheries."), ("Member 2", member)]
    (folder / name).write_text("name,text\n" + "".join(f'{who},"{text}"\n' for who, text in rows))
    return folder / name


def test_a_record_names_speakers_and_times_its_speeches(run_here, recording, transcripts, tmp_path):
    archive, edited = tmp_path / "archive", MEMBER.replace("Thank you, Chair. ", "").replace("homework", "prep")
    run_here(recording, transcripts=transcripts)
    (tmp_path / "other.csv").write_text('name,text\nMember 4,"The sitting is open. We turn to the fishing quotas."\n')
    assert "other sittings" in command("name", archive, "--record", tmp_path / "other.csv", status=1).stdout
    assert names_at(archive, 5, 20) == [(None, None)] * 2

    command("name", archive, "--record", record_file(tmp_path, member=edited))
    assert names_at(archive, 5, 20) == [("Member 1", "chair"), ("Member 2", None)]
    speeches = open_archive(archive).speeches.to_pydict()
    assert (speeches["text"], speeches["number"], speeches["speaker"]) == ([CHAIR, edited], [1, 3], [1, 2])
    assert speeches["start"] + speeches["end"] == pytest.approx([1.6, 10.5, 9.7, 30], abs=0.4)
    command("export", archive, "--format", "txt", "--official", "--label", "person", "--to", tmp_path)
    assert f"Member 2: {edited}" in (tmp_path / "monday.txt").read_text()

    assert "already" in command("name", archive, "--record", tmp_path / "record.csv").stdout
    command("name", archive, "--record", record_file(tmp_path, "final.csv"))  # which changes no name
    for number, texts in ((2, [CHAIR, edited]), (1, []), (4, [CHAIR, edited])):
        command("undo", archive, number)
        assert open_archive(archive).speeches["text"].to_pylist() == texts

    command("forget", archive, "--person", "Member 2")
    command("name", archive, "--record", tmp_path / "record.csv")
    assert not holds(archive, "Member 2") and not holds(archive, "bus station")
    assert open_archive(archive).speeches["text"].to_pylist() == [CHAIR]


def test_texts_stay_while_their_sound_is_in_its_place(run_here, excerpt, transcripts, tmp_path, caplog):
    archive = tmp_path / "archive"
    run_here(path := excerpt(tmp_path / "monday.wav", 0, 30), transcripts=transcripts)
    command("name", archive, "--record", record_file(tmp_path))
    words, speeches = said(archive), open_archive(archive).speeches
    with soundfile.SoundFile(path, "r+") as file:
        file.title = "Plenary"
    assert run_here(path).done == ["monday"]
    assert (said(archive), open_archive(archive).speeches) == (words, speeches)

    run_here(excerpt(path, 0, 20))
    assert said(archive)[1] == CHAIR and not holds(archive, "evenings")
    assert "lost 1 of its 2 speeches" in caplog.text
    run_here(excerpt(path, 50, 80))
    assert not (said(archive) or open_archive(archive).speeches)


def test_texts_move_with_a_trimmed_file_once_wherever_a_run_is_killed(
    run_here, excerpt, transcripts, tmp_path, monkeypatch
):
    def starts():
        return [open_archive(tmp_path / "archive").table(name)["start"].to_pylist() for name in ("words", "speeches")]

    def killed_after(self, *arguments):
        replace_part(self, *arguments)
        if arguments[0] == "words":
            raise KeyboardInterrupt

    run_here(path := excerpt(tmp_path / "monday.wav", 0, 30), transcripts=transcripts)
    command("name", tmp_path / "archive", "--record", record_file(tmp_path))
    expected = [pytest.approx([start - 1 for start in own], abs=0.001) for own in starts()]
    replace_part = Writer.replace_part
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Writer, "replace_part", killed_after)
        run_here(excerpt(path, 1, 29))
    assert not run_here(path, transcripts=transcripts).extended  # whose times are those of the old file
    assert starts() == expected


def test_a_file_replaced_between_labels_loses_the_old_words(run_here, excerpt, transcripts, tmp_path):
    run_here(path := excerpt(tmp_path / "monday.wav", 0, 30), transcripts=transcripts)
    with writing(tmp_path / "archive") as archive:
        archive.withdraw(["monday"])  # as an interrupted --reextract leaves it
    assert run_here(excerpt(path, 50, 30)).done == ["monday"]
    assert not said(tmp_path / "archive")


def test_a_record_may_give_family_names_alone(run_here, recording, transcripts, tmp_path):
    run_here(recording, transcripts=transcripts)
    (tmp_path / "members.csv").write_text("id,name\n1,Ulme Mosel\n2,Olmo Ebro Tiber\n")
    (tmp_path / "record.csv").write_text(f'name,text\nMr Speaker Mosel,"{CHAIR}"\nEl senor EBRO TIBER,"{MEMBER}"\n')
    command("name", tmp_path / "archive", "--register", tmp_path / "members.csv")
    command("name", tmp_path / "archive", "--record", tmp_path / "record.csv")
    assert [name for name, _ in names_at(tmp_path / "archive", 5, 20)] == ["Ulme Mosel", "Olmo Ebro Tiber"]


def test_a_record_parts_two_people_who_were_taken_for_one(run_here, recording, transcripts, tmp_path):
    archive = tmp_path / "archive"
    run_here(recording, transcripts=transcripts, settings={"voice_model": "mfcc", "speakers": 1})
    command("name", archive, "--record", record_file(tmp_path))
    assert names_at(archive, 2, 9, 11, 29) == [("Member 1", "chair")] * 2 + [("Member 2", None)] * 2
    assert list(said(archive).values()) == [CHAIR, MEMBER]
    command("undo", archive)
    assert names_at(archive, 5, 20) == [(None, None)] * 2
