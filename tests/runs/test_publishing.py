import shutil
from unittest.mock import Mock

import pyarrow.parquet as pq
import pytest

from hemicycle.archive.dictionary import TABLES, meaning_of
from hemicycle.archive.links import without_secrets
from hemicycle.archive.reader import Archive
from hemicycle.archive.schemas import PUBLIC_TABLES, SCHEMAS
from tests.made_up import command

SIGNED = "https://u:backroom@parliament.test/a?X-Amz-Signature=backroom"


@pytest.fixture
def archive(run, excerpt, toy_voice_model, tmp_path):
    secret = tmp_path / "backroom"
    excerpt(secret / "a.wav", 0, 8), excerpt(secret / "b.wav", 30, 8)
    (secret / "bad.mp4").touch()
    (secret / "list.csv").write_text(
        f"source,master,page\na.wav,{secret}/a.mxf,{SIGNED}\nbad.mp4,,\n"
        f"b.wav,D:\\backroom\\b.mxf,Cut from {secret}/day.mxf (\\\\nas\\backroom\\day.mxf) and/or 1 /2/2024\n"
    )
    run(secret / "list.csv", settings={"voice_model": shutil.copy(toy_voice_model, secret)})
    (secret / "names.csv").write_text("session,speaker,name\na,1,Member 1\n")
    command("name", tmp_path / "archive", "--csv", secret / "names.csv")
    (secret / "members.csv").write_text(f"name,photo,page\nMember 1,{secret}/1.jpg,See {SIGNED}\n")
    command("name", tmp_path / "archive", "--register", secret / "members.csv")
    return tmp_path / "archive"


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return "".join(
        str(pq.read_table(one).to_pylist()) if one.suffix == ".parquet" else one.read_text() for one in files
    )


def test_the_copy_has_the_results_and_no_paths_or_biometrics(archive, tmp_path, monkeypatch):
    command("publish", archive, "--to", public := tmp_path / "public")
    copy = Archive(public)
    assert copy.table("turns", ["a", "b"]) == Archive(archive).turns
    assert copy.sessions["source"].to_pylist() == ["a.wav", "b.wav"]
    assert dict(copy.sessions["extra"][0].as_py()) == {"master": "a.mxf", "page": "https://parliament.test/a"}
    assert dict(copy.sessions["extra"][1].as_py())["page"] == "Cut from day.mxf (day.mxf) and/or 1 /2/2024"
    assert "Member 1" in command("query", public, "FROM time_by_person").stdout
    assert "backroom" not in contents(public)
    assert not {"private", "state", "failures"} & {path.name for path in public.iterdir()}
    assert f"| `confidence` | `double` | {meaning_of('turns', 'confidence')} |" in (public / "README.md").read_text()

    command("report", public)
    with monkeypatch.context() as patch:
        patch.setattr("hemicycle.identity.erasure.stores._stores", Mock(side_effect=KeyboardInterrupt))
        command("forget", archive, "--person", "Member 1", status=1)
    assert "not finished" in command("publish", archive, "--to", public, status=2).output
    command("forget", archive, "--person", "Member 1")
    command("publish", archive, "--to", public)
    assert "Member 1" not in contents(public)
    for taken in (archive, archive / "public", tmp_path / "backroom"):
        command("publish", archive, "--to", taken, status=2)


def test_a_report_has_no_signed_link(archive, tmp_path):
    command("report", archive, "--to", tmp_path / "pages")
    pages = "".join(page.read_text() for page in (tmp_path / "pages").rglob("*.html"))
    assert "parliament.test/a" in pages
    assert "Signature" not in pages


@pytest.mark.parametrize(
    ("given", "public"),
    [
        ("https://tv.test/watch?v=abc&token=s3cret#t=90", "https://tv.test/watch?v=abc#t=90"),
        ("HTTP://tv.test/a.mp4?Expires=1&Signature=s3cret&Key-Pair-Id=K", "HTTP://tv.test/a.mp4"),
        ("https://tv.test/a?s3cret#access_token=s3cret", "https://tv.test/a"),
        ("https://tv.test/a;jsessionid=s3cret?id=4", "https://tv.test/a?id=4"),
        ("https://tv.test/a?id=4;sig=s3cret", "https://tv.test/a?id=4"),
        ("https://tv.test/a?id=4&amp;sig=s3cret", "https://tv.test/a?id=4"),
        ("https://tv.test/a?page=https://cdn.test/b?sig=s3cret", "https://tv.test/a"),
        ("https://me:s3/cr?et@tv.test/@chamber", "https://tv.test/@chamber"),
        ("Live at rtmp://me:s3cret@tv.test/a?key=s3cret now", "Live at rtmp://tv.test/a now"),
        ("https://a.test/1,https://me:s3cret@b.test/2?sig=s3cret", "https://a.test/1,https://b.test/2"),
        ("tv.test/a.mp4?sig=s3cret", "tv.test/a.mp4"),
        ("Who pays? Item #4 and/or 5; write to clerk@tv.test", None),
    ],
)
def test_links_keep_only_what_says_which_page_they_are(given, public):
    assert without_secrets(given) == (public or given)


def test_every_published_column_is_explained():
    tables = [table for table in PUBLIC_TABLES if table != "failures"]
    assert [table for table in tables if table not in TABLES] == []
    assert [(table, name) for table in tables for name in SCHEMAS[table].names if not meaning_of(table, name)] == []
