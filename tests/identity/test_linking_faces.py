from dataclasses import replace

import numpy as np
import pytest

from hemicycle.archive.by_session import sessions_by_part
from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import table_of, writing
from hemicycle.core.grouping import unit
from hemicycle.identity.decisions.facts import Disputed, Identity
from hemicycle.identity.edit import editing, reading
from hemicycle.identity.linking.faceprints import read_faceprints
from hemicycle.identity.sources.portraits.naming import name_people, resemblances
from hemicycle.identity.sources.portraits.store import Portrait
from hemicycle.video.face_models import face_model
from tests.made_up import command, turns_of
from tests.simulated import Sitting
from tests.video.filming import NEURAL

FACES = unit(np.random.default_rng(0).standard_normal((12, 128)))


def film(chamber, session, *people, faces=FACES):
    """Each is a voice and a face, or None for one who is not seen, and speaks for 30 s."""
    rng = np.random.default_rng(len(session))
    turns = turns_of(*[(30 * n, 30 * n + 30, n + 1, 0.9) for n in range(len(people))])
    sitting = chamber.population.speaking(Sitting(session, turns, 600), dict(enumerate((v for v, _ in people), 1)))
    seen = [
        {
            "speaker": n,
            "faceprint": unit(faces[face] + 0.04 * rng.standard_normal(128)),
            "space": face_model(NEURAL).space,
        }
        for n, (_, face) in enumerate(people, 1)
        if face is not None
    ]
    chamber.population.publish(chamber.path, [replace(sitting, rows={**sitting.rows, "private/faceprints": seen})])
    with writing(chamber.path) as archive:
        archive.set_recipe(replace_models(archive.recipe))
    chamber.link()
    return chamber.people(session)


def replace_models(recipe):
    return type(recipe)(recipe.method, recipe.models | NEURAL)


@pytest.mark.parametrize(
    ("cosine", "face", "linked"),
    [(0.5, None, False), (0.5, 0, True), (0.0, 0, False), (0.8, None, True), (0.8, 9, False), (1.0, 0, True)],
)
def test_a_face_counts_together_with_the_voice(chamber, cosine, face, linked):
    voices = chamber.population.voices
    other = unit(voices[9] - (voices[9] @ unit(voices[0])) * unit(voices[0]))
    voices[9] = cosine * voices[0] + np.sqrt(1 - cosine**2) * other
    film(chamber, "monday", *[(n, n) for n in range(6)])
    assert (film(chamber, "tuesday", (9, face), (1, 1)) == [1, 2]) == linked


def test_faces_that_all_look_alike_link_nobody(chamber):
    alike = unit(FACES + 3 * FACES[11])
    film(chamber, "monday", *[(n, n) for n in range(4)], faces=alike)
    assert film(chamber, "tuesday", (12, 5), (13, 6), (2, 2), faces=alike) == [5, 6, 3]


def test_forget_takes_the_faceprints(chamber):
    film(chamber, "monday", (0, 0), (1, 1))
    film(chamber, "tuesday", (2, 2), (0, 0))
    command("forget", chamber.path, "--person", 1, "--yes")
    assert [(row["session"], row["speaker"]) for row in chamber.rows("private/faceprints")] == [
        ("monday", 2),
        ("tuesday", 1),
    ]


@pytest.mark.parametrize(("until", "kept"), [(10, [1, 2]), (20, [2])])
def test_the_face_of_a_mostly_moved_speaker_is_out_of_use_until_an_undo(chamber, until, kept):
    def in_use():
        archive = Archive(chamber.path)
        [[session]] = sessions_by_part(archive, ["monday"], ["private/thumbnails"])
        shown = session.table("private/thumbnails")["speaker"].to_pylist()
        assert list(read_faceprints(archive)) == [("monday", speaker) for speaker in shown]
        assert sorted(one.person for one in resemblances(reading(archive), portraits)) == [people[n - 1] for n in shown]
        return shown

    people = film(chamber, "monday", (0, 0), (1, 1))
    portraits = [Portrait(f"Member {name}", "", FACES[n], face_model(NEURAL).space, 0) for n, name in enumerate("AB")]
    with writing(chamber.path) as archive:
        rows = [{"session": "monday", "speaker": speaker, "jpeg": b"face"} for speaker in (1, 2)]
        archive.replace_rows("private/thumbnails", {"monday": table_of("private/thumbnails", rows)})
    chamber.name("Guest", "--session", "monday", "--from", 0, "--to", until)
    assert in_use() == kept
    command("undo", chamber.path)
    assert in_use() == [1, 2]


@pytest.mark.parametrize("is_disputed", [False, True])
def test_a_portrait_names_nobody_whose_name_is_in_dispute_even_after_a_merge(chamber, is_disputed):
    [first], [second] = film(chamber, "monday", (0, 0)), film(chamber, "tuesday", (1, None))
    portrait = Portrait("Member A", "", FACES[0], face_model(NEURAL).space, 0)
    with editing(chamber.path, "portraits") as editor:
        if is_disputed:
            editor.state(Disputed(second, "tuesday", 1, Identity("Member B", source="captions")))
        assert editor.merge(first, second) == first
        assert name_people(editor, [portrait], ()) == (not is_disputed)
