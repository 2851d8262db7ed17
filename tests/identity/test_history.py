"""History, undo, corrections of single turns, and what an erasure leaves in the log."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from hemicycle import open_archive
from hemicycle.archive.writer import writing
from hemicycle.errors import UsageError
from hemicycle.identity import operations
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.edit import catch_up, editing
from hemicycle.identity.history import conflicts
from hemicycle.identity.sources.proposals import Proposal, propose
from tests.made_up import command


@pytest.fixture(autouse=True)
def _no_features(monkeypatch):
    """These archives have none, and their made-up projection must stay."""
    monkeypatch.setattr("hemicycle.runs.revoking._has_features_to_erase", lambda archive: False)


@pytest.fixture
def heckled(chamber):
    chamber.label("monday", (0, 37, 1, 0), (20, 21.4, 2, 1), (37, 60, 3, 2), (62, 80, 1, 0))
    return chamber


def turns(chamber):
    return [(row["start"], row["end"], row["speaker"], row["confidence"]) for row in chamber.rows("turns", "monday")]


def tables(chamber):
    return [chamber.rows(table) for table in ("turns", "speakers", "people", "sessions", "private/prints")]


def holds(chamber, text):
    return any(text.encode() in path.read_bytes() for path in chamber.path.rglob("*") if path.is_file())


def proposed(chamber, source, *names):
    with editing(chamber.path, source) as editor:
        return propose(editor, [Proposal("monday", n, Identity(name, source)) for n, name in names])


@pytest.mark.parametrize(
    "arguments",
    [
        "A --session monday --from 10 --to 85",
        "A --session monday --from 10 --to 20 --overlap",
        "A --session monday --speaker 1 --party Red",
        "--person 4 --session monday --speaker 1",
        "--merge 1 3",
        "--detach --session monday --speaker 1",
        "--chair --session monday --speaker 1",
        "--confirm --session monday --at 40",
        "--delete --session monday --at 40",
        "--split --session monday --at 40",
    ],
)
def test_undo_restores_every_table_and_can_itself_be_undone(two_days, arguments):
    before = tables(two_days)
    two_days.name(*arguments.split())
    after = tables(two_days)
    assert after != before
    command("undo", two_days.path)
    assert tables(two_days) == before
    command("undo", two_days.path, 2)
    assert tables(two_days) == after


def test_an_edit_says_what_it_changed_and_the_history_keeps_it(two_days):
    said = two_days.name("Member 1", "--session", "monday", "--from", 10, "--to", 95)
    assert (
        said
        == "Gave 0:00:10-0:01:35 of monday to Member 1 (person 5).\n"
        + "monday: 3 speakers became 2, and 3 turns became 2.\n"
    )
    two_days.name("Member 2", "--session", "monday", "--speaker", 1)
    assert two_days.name("Member 2", "--session", "monday", "--speaker", 1) == "Nothing changed.\n"
    assert "2 speakers became 3" in command("undo", two_days.path, 1).output
    assert two_days.said("monday") == [(0, 30, "Member 2"), (30, 60, None), (60, 90, None)]
    _, first, second, third = command("history", two_days.path).output.splitlines()
    assert first.endswith("user       Gave 0:00:10-0:01:35 of monday to Member 1 (person 5)  [taken back by 3]")
    assert ("Named speaker 1 of monday as Member 2" in second, "Took back 1" in third) == (True, True)
    assert "was taken back by 3" in command("undo", two_days.path, 1, status=2).output
    assert "no decision 9" in command("undo", two_days.path, 9, status=2).output


def test_a_name_given_to_an_overlapping_speaker_stays_on_its_holder(heckled):
    heckled.hear("tuesday", 0)
    heckled.name("Member 1", "--session", "tuesday", "--speaker", 1)
    heckled.name("Member 1", "--session", "monday", "--speaker", 2)
    assert heckled.names("monday") == ["Member 1", "Member 1", None]


def test_naming_a_heckle_leaves_the_speech_under_it_and_makes_it_certain(heckled):
    heckled.name("--person", 3, "--session", "monday", "--from", 20, "--to", 22)
    assert turns(heckled) == [(0, 37, 1, 0.9), (20, 22, 3, 1), (37, 60, 3, 0.9), (62, 80, 1, 0.9)]


def test_an_edge_moves_both_neighbours_and_spares_a_heckle(heckled):
    operations.move_edges(heckled.path, "monday", 1, (0, 37), (0, 35.5))
    assert turns(heckled)[:3] == [(0, 35.5, 1, 1), (20, 21.4, 2, 0.9), (35.5, 60, 3, 1)]
    operations.move_edges(heckled.path, "monday", 1, (62, 80), (58, 80))
    assert turns(heckled)[2:] == [(35.5, 58, 3, 1), (58, 80, 1, 1)]
    with pytest.raises(UsageError, match="may have changed"):
        operations.delete_turn(heckled.path, "monday", 1, (62, 80))


def test_a_party_can_be_removed_and_a_cleared_name_stays_off(heckled):
    heckled.name("--person", 3, "--party", "Red")
    heckled.name("--person", 3, "--no-party")
    assert proposed(heckled, "list", (1, "Member 1")) == ["named"]
    heckled.name("--clear", "--person", 1)
    assert proposed(heckled, "list", (1, "Member 1")) == ["overruled"]
    assert (heckled.names("monday"), [row["party"] for row in heckled.rows("speakers")]) == ([None] * 3, [None] * 3)


def test_conflicts_between_sources_are_listed_until_a_user_decides(heckled):
    proposed(heckled, "list", (1, "Member 1"))
    assert proposed(heckled, "record", (1, "Member 2"), (3, "Member 3")) == ["conflict", "named"]
    assert [row["named_by"] for row in heckled.rows("people")] == ["list", None, "record"]
    assert "is Member 1 (list), but may be Member 2 (record)" in heckled.name()
    heckled.name("Member 2", "--session", "monday", "--speaker", 1)
    assert conflicts(open_archive(heckled.path)) == []


def test_edits_at_once_and_during_a_run_are_all_kept(two_days):
    def name(speaker):
        return operations.give_stretch(two_days.path, "monday", (speaker, speaker + 1), f"Member {speaker}")

    with ThreadPoolExecutor(3) as threads:
        assert sorted(change.number for change in threads.map(name, [1, 2, 3])) == [1, 2, 3]
    with writing(two_days.path):
        assert name(4).is_pending
        assert operations.delete_turn(two_days.path, "monday", 7, (4, 5)).is_pending
        assert name(5).is_pending
    catch_up(two_days.path)
    assert [said[2] for said in two_days.said("monday")[1:5]] == ["Member 1", "Member 2", "Member 3", "Member 5"]


def test_an_interrupted_correction_hides_no_session_and_is_finished_by_the_next_command(two_days, killed_at_each_write):
    results = []
    for _ in killed_at_each_write(
        two_days.path, lambda: two_days.name("A", "--session", "monday", "--from", 10, "--to", 70)
    ):
        assert two_days.said("monday")
        two_days.link()
        results.append(tables(two_days))
    assert len(results) > 4
    assert all(result == tables(two_days) for result in results[1:])


def test_python_publishes_no_half_erasure_and_finishes_it(two_days, killed_at_each_write, tmp_path):
    two_days.name("Member 1", "--person", 1)
    archive, interrupted = open_archive(two_days.path), 0
    for _ in killed_at_each_write(two_days.path, lambda: archive.forget(person="Member 1")):
        if len(archive.history()) == 2:
            interrupted += 1
            with pytest.raises(UsageError, match="not finished"):
                archive.publish(tmp_path / "copy")
            archive.forget(person="Member 1")
            assert "Member 1" not in archive.people["name"].to_pylist()
    assert interrupted > 2


def test_forget_says_who_and_refuses_a_number_that_fits_two(two_days):
    two_days.name("Member 1", "--person", 1, "--official-id", 2)
    assert "fits two people" in command("forget", two_days.path, "--person", 2, status=2).output
    before = two_days.stamps()
    said = command("forget", two_days.path, "--person", "official:2", "--dry-run").output
    assert "Member 1 (person 1, official id 2), who spoke for 0:01:00 in 2 sessions: monday; tuesday" in said
    assert two_days.stamps() == before
    assert two_days.name("--merge", 1, 3) == "Merged person 3 into Member 1 (person 1).\n"


def test_an_erasure_takes_every_spelling_from_the_log_and_cannot_be_undone(two_days):
    two_days.name("Mebmer 1", "--session", "monday", "--from", 0, "--to", 30)
    two_days.name("--person", 1, "--session", "monday", "--from", 0, "--to", 30)
    two_days.name("Member 1", "--person", 2)
    two_days.name("Member 2", "--person", 2)
    two_days.name("Membre 1", "--person", 1)
    two_days.name("Member 1", "--person", 1, "--party", "Violet")
    command("forget", two_days.path, "--person", "Member 1")
    assert not any(holds(two_days, text) for text in ("Mebmer 1", "Membre 1", "Member 1", "Violet"))
    assert "cannot be undone" in command("undo", two_days.path, status=2).output
    for number in (1, 2, 5, 6):
        command("undo", two_days.path, number)
    assert (two_days.people("monday"), two_days.names("monday")[1]) == ([None, 2, 3], "Member 2")


def test_speech_that_an_undo_returns_to_a_forgotten_person_is_erased(two_days):
    two_days.name("Member 2", "--session", "monday", "--from", 0, "--to", 90)
    command("forget", two_days.path, "--person", 1)
    command("undo", two_days.path, 1)
    assert two_days.people("monday") == [None, 2, 3]
    assert open_archive(two_days.path).catalog["monday"].erasure.heard == [(0, 30)]
    assert [row["speaker"] for row in two_days.rows("private/prints", "monday")] == [2, 3]


def test_a_voice_whose_speech_was_given_away_links_nobody_to_what_is_left(chamber):
    chamber.hear("monday", 0, 1, 2, 3)
    chamber.name("Member 1", "--session", "monday", "--from", 0, "--to", 27)
    chamber.name("Member 2", "--session", "monday", "--at", 29)
    chamber.hear("tuesday", 0, 1)
    assert chamber.names("tuesday") == [None, None]


def test_an_erasure_spares_a_like_name_that_has_other_speech_to_come_back_to(two_days):
    two_days.name("Member 2", "--session", "monday", "--speaker", 2)
    two_days.name("Member 1", "--session", "monday", "--from", 55, "--to", 60)
    two_days.name("--delete", "--session", "monday", "--at", 40)
    command("forget", two_days.path, "--person", "Member 1")
    command("undo", two_days.path, 3)
    assert (30, 55, "Member 2") in two_days.said("monday")


def test_a_conflict_stays_with_its_person_when_the_speakers_are_numbered_anew(heckled):
    proposed(heckled, "list", (1, "Member 1"), (3, "Member 3"))
    proposed(heckled, "record", (1, "Member 2"))
    heckled.label("monday", (0, 37, 3, 0), (20, 21.4, 2, 1), (37, 60, 1, 2), (62, 80, 3, 0))
    [conflict] = conflicts(open_archive(heckled.path))
    assert (conflict.speaker, conflict.present.name, conflict.proposed.name) == (3, "Member 1", "Member 2")
