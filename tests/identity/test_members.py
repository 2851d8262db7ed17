"""The register, captions and portraits, on archives whose labels, captions and faces a test dictates."""

import json
from datetime import date

import numpy as np
import pytest

from hemicycle import open_archive
from hemicycle.archive.store import FeatureStore
from hemicycle.archive.writer import table_of, writing
from hemicycle.audio.segments import DoubtfulSegments
from hemicycle.core.grouping import unit
from hemicycle.core.rows import Features
from hemicycle.identity.sources.on_screen import add_portraits, name_from_screen
from hemicycle.identity.sources.portraits.store import Portrait, read_portraits, write_portraits
from hemicycle.video.face_models import face_model
from hemicycle.video.tables import Detections, FaceEmbeddings
from tests.made_up import command

REGISTER = """id,name,party,from,to,Gender,role,it's "odd"
101,Érable Wisła,Group A,,2024-02-29,f,whip,x
101,Érable Wisła,Group B,2024-03-01,,f,,x
102,Olmo Ebro,Group B,,,m,,
103,Ulme Mosel,Group A,,,m,,
104,Rowan Tiber,Group A,,,f,,
"""
FACES = unit(np.random.default_rng(0).standard_normal((9, 128)))
SPACE = face_model({}).space  # that of these archives


@pytest.fixture
def chamber(chamber):
    chamber.hear("monday", 0, 1, 2, day=date(2024, 2, 26))
    chamber.hear("friday", 2, 3, 0, day=date(2024, 3, 1))
    return chamber


def enrol(chamber):
    return chamber.name("--register", chamber.file(REGISTER))


def show(chamber, session, *lines):
    """Each line is (start, text), or (start, text, top), and is up for five seconds."""
    rows = [
        {"session": session, "start": start, "end": start + 5, "text": text, "box": [0.1, *(top or [0.8]), 0.3, 0.05]}
        for start, text, *top in lines
    ]
    with writing(chamber.path) as archive:
        archive.replace_rows("captions", {session: table_of("captions", rows)})
        archive.catalog.put(archive.catalog[session].with_keys(published={"captions": repr(len(lines))}))
        archive.save_catalog()
        name_from_screen(archive)


def film(chamber, session, *faces):
    rows = [
        {"session": session, "speaker": number, "faceprint": FACES[face], "space": SPACE}
        for number, face in enumerate(faces, 1)
    ]
    with writing(chamber.path) as archive:
        archive.replace_rows("private/faceprints", {session: table_of("private/faceprints", rows)})
        name_from_screen(archive)


def photograph(chamber, faces):
    with writing(chamber.path) as archive:
        return add_portraits(
            archive, [Portrait(label, "photos", FACES[face], SPACE, 0) for label, face in faces.items()]
        )


def ask(chamber, sql):
    return [tuple(row.values()) for row in json.loads(command("query", chamber.path, sql, "--format", "json").output)]


def test_a_member_who_changes_party_is_counted_once_under_the_party_of_the_day(chamber):
    chamber.name("Dr WISLA, Erable", "--session", "monday", "--speaker", 1)
    enrol(chamber)
    columns = "name, official_id, party, gender, register_role, it_s_odd"
    for view in ("speaking_time", "named_turns"):
        assert ask(chamber, f"SELECT {columns} FROM {view} WHERE name IS NOT NULL ORDER BY date") == [
            ("Érable Wisła", "101", "Group A", "f", "whip", "x"),
            ("Érable Wisła", "101", "Group B", "f", None, "x"),
        ]
    assert ask(chamber, "SELECT sessions FROM time_by_person WHERE name IS NOT NULL") == [(2,)]
    chamber.name("--person", "erable wisla", "--party", "Independent")
    assert ask(chamber, "SELECT DISTINCT party FROM speaking_time WHERE name IS NOT NULL") == [("Independent",)]


def test_spellings_of_one_member_become_one_person_until_the_register_is_undone(chamber):
    chamber.name("Ebro Olmo", "--session", "monday", "--speaker", 2)
    chamber.name("Mr Olmo Ebro MP", "--session", "friday", "--speaker", 2)
    chamber.name("A Guest", "--session", "friday", "--speaker", 1)
    assert "Not in the register, or more than once: A Guest" in enrol(chamber)
    assert chamber.people("monday")[1] == chamber.people("friday")[1]
    assert "has this register already" in enrol(chamber)
    command("undo", chamber.path)
    assert (chamber.names("monday")[1], chamber.names("friday")[1]) == ("Ebro Olmo", "Mr Olmo Ebro MP")


def test_captions_name_speakers_once_there_is_a_register(chamber):
    show(chamber, "monday", (2, "WISLA Erable (Group A)"), (32, "Olmo"), (32, "EBRO", 0.86), (62, "Next: Ulme Mosel"))
    assert chamber.names("monday") == [None] * 3
    enrol(chamber)
    assert chamber.names("monday") == ["Érable Wisła", "Olmo Ebro", None]
    assert {(row["named_by"], row["named_from"]) for row in chamber.rows("people") if row["name"]} == {
        ("captions", "monday")
    }
    assert [row["person"] for row in chamber.rows("captions")] == [*chamber.people("monday")[:2], None, None]
    show(chamber, "friday", (32, "Rowan Tiber"))
    assert chamber.names("friday") == [None, "Rowan Tiber", "Érable Wisła"]


def test_without_a_register_likely_names_wait_to_be_accepted(chamber):
    party = [(start, "Group A", 0.9) for start in (2, 32, 62)]
    show(chamber, "monday", (2, "WISŁA Érable"), (32, "Olmo Ebro"), (42, "Ulme Mosel"), *party)
    listed = chamber.name()
    assert "* Érable Wisła  (1 caption)" in listed and "  Olmo Ebro" in listed and "Group A" not in listed
    chamber.name("--accept")
    assert chamber.names("monday") == ["Érable Wisła", None, None]
    chamber.name("--accept", "--person", chamber.people("monday")[1])
    assert chamber.names("monday") == ["Érable Wisła", "Olmo Ebro", None]
    assert "No name is suggested" in chamber.name("--accept", "--person", chamber.people("monday")[2], status=2)


def test_a_likely_name_is_spelt_as_in_its_fullest_reading(chamber):
    show(chamber, "monday", (2, "MURE$ Ulme"), (12, "MURES Ulme"))
    show(chamber, "friday", (62, "Ulme Mure"), (72, "Ulme Mureș"))
    assert "* Ulme Mureș  (4 captions)" in chamber.name()


def test_a_user_wins_and_other_conflicts_are_listed(chamber):
    enrol(chamber)
    film(chamber, "monday", 0, 1, 2)
    chamber.name("A Guest", "--session", "monday", "--speaker", 1)
    photograph(chamber, {"101": 0, "Ebro_Olmo_2": 1})
    show(chamber, "monday", (2, "Rowan Tiber"), (32, "Ulme Mosel"), (62, "Rowan Tiber"), (72, "Érable Wisła"))
    assert chamber.names("monday") == ["A Guest", "Olmo Ebro", None]
    listed = chamber.name().partition("Sources disagree")[2]
    assert "Speaker 2 of monday is Olmo Ebro (portraits), but may be Ulme Mosel (captions)" in listed
    assert listed.count("Speaker 3 of monday") == 2 and "Speaker 1" not in listed


def test_a_user_can_rename_a_member_to_anyone(chamber):
    enrol(chamber)
    show(chamber, "monday", (2, "Olmo Ebro"))
    chamber.name("Olmo Guest", "--person", "Olmo Ebro")
    assert ask(chamber, "SELECT name, official_id FROM people WHERE name IS NOT NULL") == [("Olmo Guest", None)]


@pytest.mark.parametrize("taking_back", [["undo"], ["name", "--clear", "--person", "Olmo Ebro"]])
def test_a_name_that_was_taken_back_does_not_return(chamber, taking_back):
    enrol(chamber)
    show(chamber, "monday", (2, "Olmo Ebro"))
    command(taking_back[0], chamber.path, *taking_back[1:])
    show(chamber, "monday", (2, "Olmo Ebro"), (32, "Ulme Mosel"))
    assert chamber.names("monday") == [None, "Ulme Mosel", None]


def test_portraits_of_another_face_model_name_nobody_and_are_reported(chamber, caplog):
    with writing(chamber.path) as archive:
        write_portraits(archive, [Portrait("Olmo Ebro", "photos", FACES[0], "earlier", 0)])
    film(chamber, "monday", 0, 1, 2)
    assert chamber.names("monday") == [None] * 3
    assert "leaves 1 portrait out of use" in caplog.text


def test_portraits_wait_for_later_sessions_and_for_the_register(chamber):
    assert photograph(chamber, {"Olmo Ebro (2)": 5, "103": 6})[1] == ["103"]
    chamber.hear("later", 5, 6, 7)
    film(chamber, "later", 5, 6, 7)
    assert chamber.names("later") == ["Olmo Ebro", None, None]
    enrol(chamber)
    assert chamber.names("later") == ["Olmo Ebro", "Ulme Mosel", None]


@pytest.mark.parametrize("who", ["Érable Wisła", "Rowan Tiber"], ids=["who spoke", "who never spoke"])
def test_forgetting_reaches_the_register_captions_and_portraits(chamber, who):
    enrol(chamber)
    film(chamber, "monday", 0, 1, 2)
    photograph(chamber, {"101": 0, "102": 1, "Tiber, Rowan": 8})
    show(chamber, "monday", (2, "WISLA Erable"), (32, "Olmo Ebro"), (62, f"Question by {who.upper()} on harbours"))
    (chamber.path / "state/tracebacks").mkdir()
    (chamber.path / "state/tracebacks/error.txt").write_text(f"KeyError: {who}", encoding="utf-8")
    command("forget", chamber.path, "--person", who)
    with writing(chamber.path) as archive:
        assert len(read_portraits(archive)) == 2
    texts = [row["text"] for row in chamber.rows("captions")]
    assert "Olmo Ebro" in texts and len(texts) == 1 + (who == "Rowan Tiber")
    word = who.split()[0][1:]
    for file in (path for path in chamber.path.rglob("*") if path.is_file()):
        assert not any(word.encode(coding) in file.read_bytes() for coding in ("utf-8", "utf-32-le")), file
    assert chamber.names("monday")[1] == "Olmo Ebro"


def test_forgetting_reaches_a_portrait_and_captions_under_an_earlier_spelling(chamber):
    film(chamber, "monday", 0, 1, 2)
    photograph(chamber, {"Olmo Ebbro": 0, "Ulme Mosel": 1})
    show(chamber, "monday", (62, "Question by Olmo Ebbro"))
    chamber.name("Olmo Ebro", "--person", "Olmo Ebbro")
    command("forget", chamber.path, "--person", "Olmo Ebro")
    with writing(chamber.path) as archive:
        assert [one.label for one in read_portraits(archive)] == ["Ulme Mosel"]
    assert chamber.rows("captions") == []


def test_forgetting_spares_the_captions_of_a_member_with_nearly_the_same_name(chamber):
    chamber.name("--register", chamber.file(REGISTER + "105,Ulmo Mosel,Group B,,,m,,\n"))
    show(chamber, "monday", (2, "Ulme Mosel"), (32, "Ulmo Mosel"), (62, "Question by Ulme Mosal"))
    command("forget", chamber.path, "--person", "Ulme Mosel")
    assert [row["text"] for row in chamber.rows("captions")] == ["Ulmo Mosel"]


def test_a_speaker_with_two_names_takes_neither_from_another_session(chamber):
    enrol(chamber)
    show(chamber, "friday", (62, "Olmo Ebro"))
    assert chamber.names("monday")[0] == "Olmo Ebro"
    show(chamber, "monday", (2, "Olmo Ebro"), (20, "Ulme Mosel"))
    assert (chamber.names("monday")[0], chamber.names("friday")[2]) == (None, "Olmo Ebro")
    assert chamber.name().count("Speaker 1 of monday") == 2


def test_forgetting_takes_both_lines_of_a_name_and_leaves_the_line_below_a_whole_one(chamber):
    enrol(chamber)
    split, whole = [(200, "Rowan", 0.8), (200, "Tiber", 0.86)], [(210, "Rowan Tiber", 0.8), (210, "Harbours", 0.86)]
    show(chamber, "monday", *split, *whole)  # while nobody speaks
    command("forget", chamber.path, "--person", "Rowan Tiber")
    assert [row["text"] for row in chamber.rows("captions")] == ["Harbours"]


def test_words_lose_their_speaker_with_a_sessions_last_turn(chamber):
    word = {"session": "monday", "start": 2, "end": 3, "word": "Order"}
    with writing(chamber.path) as archive:
        archive.replace_rows("words", {"monday": table_of("words", [word])})
        assert archive.table("words")["speaker"].to_pylist() == [1]
        archive.replace_rows("turns", {"monday": table_of("turns", [])})
        assert archive.table("words")["speaker"].to_pylist() == [None]


def test_the_history_of_a_published_copy_says_that_it_is_a_copy(chamber, tmp_path):
    show(chamber, "monday", (2, "Olmo Ebro"))
    enrol(chamber)
    command("publish", chamber.path, "--to", tmp_path / "copy")
    assert "is a copy" in command("history", tmp_path / "copy", status=2).output


def test_forgetting_finds_the_face_where_it_chats_while_another_speaks(chamber):
    film(chamber, "monday", 0, 1, 2)
    times, faces, boxes = np.array([40.0, 42, 50, 52]), np.array([7, 7, 8, 8]), np.ones((4, 4))
    features = Features(
        Detections(times, times, faces, boxes, np.ones(4)),
        FaceEmbeddings(times[::2], times[::2], faces[::2], boxes[::2], FACES[:2]),
    )
    with writing(chamber.path) as archive:
        archive.catalog.put(entry := archive.catalog["monday"].with_keys(features={"picture": "key"}))
        archive.save_catalog()
        (store := FeatureStore(archive.root)).write_chunk(entry, "key", span := entry.spans()[0], features)
    command("forget", chamber.path, "--person", chamber.people("monday")[0])
    left = store.read_chunk(entry, "key", span)
    assert (left[FaceEmbeddings].face.tolist(), left[Detections].face.tolist()) == ([8], [8, 8])
    assert open_archive(chamber.path).catalog["monday"].erasure.seen == [(39.95, 42.05)]


def test_forgetting_takes_the_doubtful_sound_of_the_persons_turns_out_of_the_stored_file(chamber):
    starts, ones = np.array([2.0, 42]), np.ones(2)
    doubtful = DoubtfulSegments(starts, starts + 1, np.arange(2), ones, ones, np.ones((2, 8)))
    with writing(chamber.path) as archive:
        archive.catalog.put(entry := archive.catalog["monday"].with_keys(features={"speech": "key"}))
        archive.save_catalog()
        (store := FeatureStore(archive.root)).write_chunk(entry, "key", span := entry.spans()[0], Features(doubtful))
    command("forget", chamber.path, "--person", chamber.people("monday")[0])
    assert store.read_chunk(entry, "key", span)[DoubtfulSegments].start.tolist() == [42]
