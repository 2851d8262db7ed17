from datetime import date

import pytest

from hemicycle.identity.edit import editing


def test_naming_a_speaker_names_the_person_everywhere_and_from_then_on(two_days):
    before = two_days.stamps()
    two_days.name("Member 1", "--session", "monday", "--speaker", 3, "--official-id", "007")
    assert two_days.stamps()["turns/part-00000.parquet"] == before["turns/part-00000.parquet"]
    two_days.hear("wednesday", 8, 2)
    assert two_days.names(None) == [None, None, "Member 1", "Member 1", None, None, None, "Member 1"]
    [row] = [row for row in two_days.rows("people") if row["name"]]
    assert (row["person"], row["official_id"], row["named_by"]) == (3, "007", "user")


def test_another_name_for_one_speaker_moves_only_that_speaker(two_days):
    two_days.name("Member 1", "--person", 1)
    two_days.name("Member 2", "--session", "tuesday", "--at", "1:10")
    assert (two_days.names("monday")[0], two_days.names("tuesday")[2]) == ("Member 1", "Member 2")


def test_renaming_and_clearing_keep_the_id(two_days):
    two_days.name("Membre 1", "--person", 1)
    two_days.name("Member 1", "--person", "membre 1")
    assert two_days.names("tuesday")[2] == "Member 1"
    two_days.name("--clear", "--person", 1)
    assert (two_days.names("tuesday")[2], two_days.people("tuesday")[2]) == (None, 1)


def test_clearing_a_name_keeps_the_party_that_a_user_gave_and_drops_a_lists(two_days):
    two_days.name("Member 1", "--person", 1, "--party", "Green")
    with editing(two_days.path, "list") as editor:
        editor.set_party(2, "Red", "monday")
    assert [row["party"] for row in two_days.rows("speakers", "monday")] == ["Green", "Red", None]
    for person in (1, 2):
        two_days.name("--clear", "--person", person)
    assert [row["party"] for row in two_days.rows("speakers", "monday")] == ["Green", None, None]


def test_one_name_is_one_person_unless_official_ids_differ(two_days):
    two_days.name("Given Family", "--person", 2, "--official-id", "a")
    two_days.name("FAMILY, Given", "--person", 4)
    assert two_days.people("tuesday")[1] == 2
    two_days.name("Given Family", "--person", 1, "--official-id", "b")
    assert two_days.people("monday") == [1, 2, 3]
    assert "give an official id" in two_days.name("Given Family", "--person", 3, status=2)


def test_merging_lasts_even_where_the_two_talk_at_once(chamber):
    turns = (0, 40, 1, 0), (39, 80, 2, 1), (80, 120, 3, 2)
    chamber.label("monday", *turns)
    chamber.hear("tuesday", 1, 0)
    chamber.name("--merge", 1, 2)
    chamber.label("monday", *turns)
    chamber.hear("tuesday", 1, 0)
    assert chamber.people(None) == [1, 1, 3, 1, 1]
    chamber.name("Member 1", "--person", 2)
    assert chamber.names("tuesday") == ["Member 1"] * 2


def test_detaching_lasts(two_days):
    two_days.name("--detach", "--session", "tuesday", "--speaker", 3)
    two_days.label("tuesday", (0, 31, 2, 2), (31, 59, 3, 3), (59, 90, 1, 0))
    assert (two_days.people("monday"), two_days.people("tuesday")) == ([1, 2, 3], [5, 3, 4])


def test_a_reassigned_stretch_changes_the_tables_and_outlasts_relabelling(two_days):
    two_days.name("Member 1", "--person", 1)
    two_days.name("Member 1", "--session", "monday", "--from", 40, "--to", 50)
    two_days.name("Guest", "--session", "monday", "--from", "1:25", "--to", "1:35")
    expected = [
        (0, 30, "Member 1"),
        (30, 40, None),
        (40, 50, "Member 1"),
        (50, 60, None),
        (60, 85, None),
        (85, 95, "Guest"),
    ]
    assert two_days.said("monday") == expected
    assert [(row["seconds"], row["turns"]) for row in two_days.rows("speakers", "monday")] == [
        (40, 2),
        (20, 2),
        (25, 1),
        (10, 1),
    ]
    [session] = two_days.rows("sessions", "monday")
    assert (session["speakers"], session["speech_seconds"]) == (4, 95)
    two_days.label("monday", (0, 30, 3, 0), (30, 60, 2, 1), (60, 90, 1, 2))
    assert two_days.said("monday") == expected


def test_the_later_decision_wins(two_days):
    two_days.name("Member 1", "--session", "monday", "--from", 10, "--to", 50)
    two_days.name("Member 2", "--session", "monday", "--from", 20, "--to", 25)
    two_days.name("Member 3", "--session", "monday", "--at", 45)
    for _ in range(2):
        assert two_days.said("monday")[1:4] == [(10, 20, "Member 3"), (20, 25, "Member 2"), (25, 50, "Member 3")]
        two_days.hear("monday", 0, 1, 2)


def test_labels_that_merge_named_speakers_are_cut_apart_again(two_days):
    two_days.name("--csv", two_days.file("session,speaker,name\nmonday,1,Member 1\nmonday,2,Member 2\n"))
    two_days.label("monday", (0, 90, 1, 0))
    assert two_days.said("monday") == [(0, 30, "Member 1"), (30, 60, "Member 2"), (60, 90, None)]
    assert two_days.people("monday")[0] == 3


@pytest.mark.parametrize(("voice", "name"), [(0, "Member 1"), (5, None)])
def test_a_split_speaker_keeps_the_name_unless_a_part_is_another_voice(two_days, voice, name):
    two_days.name("Member 1", "--session", "monday", "--at", 5)
    two_days.label("monday", (0, 12, 1, 0), (12, 30, 2, voice), (30, 60, 3, 1), (60, 90, 4, 2))
    assert two_days.names("monday") == ["Member 1", name, None, None]


def test_the_reports_file_goes_by_its_times(two_days):
    cards = "session,start,end,speaker,name\nmonday,31,59,1,'=Député  <b>\nmonday,0,30,2,\n"
    two_days.name("--csv", two_days.file(cards))
    assert two_days.names("monday") == [None, "=Député <b>", None]
    assert two_days.rows("people")[1]["named_from"] == "names.csv, line 2"


def test_a_bad_row_changes_nothing(two_days):
    file = two_days.file("session,speaker,name\nmonday,1,Member 1\nmonday,9,Member 2\n")
    before = two_days.stamps()
    assert "line 3: monday has no speaker 9" in two_days.name("--csv", file, status=2)
    assert two_days.stamps() == before


def test_party_is_that_of_the_day(chamber):
    for month in range(1, 6):
        chamber.hear(f"s{month}", 0, 1, day=date(2024, month, 1))
    chamber.name("--csv", chamber.file("session,speaker,name,party\ns2,1,Member 1,Red\ns4,1,Member 1,Blue\n"))
    chamber.name("--person", 2, "--party", "Green")
    parties = [row["party"] for row in chamber.rows("speakers")]
    assert (parties[::2], parties[1::2]) == (["Red", "Red", "Red", "Blue", "Blue"], ["Green"] * 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("A", "Say whom to name"),
        ("A --person 99", "no person '99'"),
        ("A --session friday --speaker 1", "no finished session 'friday'"),
        ("A --session monday", "one of --speaker"),
        ("A --session monday --at 5:00", "Nobody speaks at 0:05:00"),
        ("A --session monday --at soon", "write seconds"),
        ("A --session monday --from 9 --to 3", "not after its start"),
        ("A --session monday --from 900 --to 910", "ends at 0:10:00"),
        ("--session monday --speaker 1", "Give a NAME"),
        ("--merge 1 1", "Both are person 1"),
        ("--detach --session monday --speaker 2", "only speaker"),
        ("A --csv x.csv", "NAME does not go with --csv"),
        ("--csv missing.csv", "does not exist"),
    ],
)
def test_mistakes_get_a_message(two_days, arguments, message):
    assert message in two_days.name(*arguments.split(), status=2)


@pytest.mark.parametrize("written", ["007", "7", "007.MP4", "2024-03-25", "25/03/2024", "25 Mar 2024", "45376"])
def test_sessions_as_spreadsheets_respell_them(chamber, written):
    chamber.hear("007", 0, day=date(2024, 3, 25))
    chamber.hear("008", 1, day=date(2024, 3, 26))
    chamber.name("--csv", chamber.file(f"Session;Speaker;Name;Id\n{written};1.0;Member 1;12.0\n"))
    assert [(row["name"], row["official_id"]) for row in chamber.rows("people")] == [("Member 1", "12"), (None, None)]
