"""The sources of names, as methods of an open archive. Those that need sound are in test_on_the_sample.py."""

import shutil

import pytest

from hemicycle import open_archive
from hemicycle.archive.header import Recipe
from hemicycle.archive.writer import table_of, writing
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.identity.sources.portraits.folder import describe_portraits
from hemicycle.models.files import ModelRequest
from hemicycle.video.face_models import choose_face_model
from tests.identity.test_lists import listed, share_named, sitting
from tests.identity.test_members import show
from tests.spoken import evenly, put_words


def speech(number):
    return " ".join(f"w{number}x{place}" for place in range(60))


def test_a_list_names_the_session_that_it_is_given_for(chamber):
    chamber.label("day", *(turns := sitting(0)))
    chamber.hear("other", 30, 31)
    archive, stages = open_archive(chamber.path), []
    path = chamber.file("\n".join(["name,start", *listed(turns, round)]))
    outcome = archive.name_from_list(path, "day", progress=lambda _, done: stages.append(done))
    assert share_named(chamber, "day", turns) > 0.9
    assert (outcome.change.number, stages[-1]) == (archive.history()[-1].number, 1)


def test_a_record_is_limited_to_the_sessions_given_and_its_conflicts_are_listed(two_days):
    words = [word for number in range(3) for word in evenly(30 * number, 30 * number + 30, speech(number))]
    put_words(two_days.path, {"monday": words, "tuesday": words})
    archive = open_archive(two_days.path)
    record = two_days.file("name,text\n" + "\n".join(f"Member {number + 1},{speech(number)}" for number in range(3)))
    result = archive.name_from_record(record, sessions="monday")
    assert [report.session for report in result.sessions] == ["monday"]
    assert two_days.names("monday") == ["Member 1", "Member 2", "Member 3"]
    assert archive.conflicts() == []

    archive.name_from_register(two_days.file("name\nOlmo Ebro\n"))
    show(two_days, "monday", (32, "Olmo Ebro"))
    [conflict] = archive.conflicts()
    assert (conflict.session, conflict.speaker, conflict.proposed.name) == ("monday", 2, "Olmo Ebro")


def test_suggestions_are_accepted_for_everyone_or_for_one_person(two_days):
    show(two_days, "monday", (2, "Érable Wisła"), (32, "Olmo Ebro"), (42, "Ulme Mosel"))
    archive = open_archive(two_days.path)
    assert [one.name for one in archive.suggestions() if one.is_clear] == ["Érable Wisła"]
    assert archive.accept().text == "Accepted 1 suggested name"
    assert two_days.names("monday") == ["Érable Wisła", None, None]
    archive.accept(archive.speakers["person"][1])
    assert two_days.names("monday") == ["Érable Wisła", "Olmo Ebro", None]
    with pytest.raises(UsageError, match="No name is suggested"):
        archive.accept(two_days.people("monday")[2])


@pytest.mark.slow
def test_portraits_name_the_speaker_with_that_face(two_days, campplus, sample, tmp_path):
    (photos := tmp_path / "photos").mkdir()  # of one only, as the three drawn faces cannot be told apart
    shutil.copy(sample.parents[1] / "portraits/Member 2.jpg", photos)
    with writing(two_days.path) as archive:
        faces = choose_face_model(ModelRequest({"face_model": str(campplus.parent)}), {})
        archive.set_recipe(Recipe("fused", archive.recipe.models | faces))
        [second], _ = describe_portraits(archive, Location.of(photos), None, Progress())
        row = {"session": "monday", "speaker": 3, "faceprint": second.embedding, "space": second.space}
        archive.replace_rows("private/faceprints", {"monday": table_of("private/faceprints", [row])})
    result = open_archive(two_days.path).name_from_portraits(photos)
    assert (result.kept, result.skipped) == (1, 0)
    assert two_days.names("monday") == [None, None, "Member 2"]
