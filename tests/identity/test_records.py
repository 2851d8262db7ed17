"""Reading official records, and finding their speeches among a session's words."""

from datetime import date

import numpy as np
import pytest

from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.identity.sources.records.alignment import aligned
from hemicycle.identity.sources.records.files import RecordFiles
from hemicycle.identity.sources.records.labels import from_label, is_office
from hemicycle.identity.sources.records.record import Record, RecordedSpeech
from hemicycle.identity.sources.records.timing import HeardWords, time_speeches
from hemicycle.identity.sources.records.voting import misplaced, named_speakers


def read(path):
    [(_, record)] = RecordFiles(Location.of(path))
    return record


def prose(rng, count):
    """Words with the frequencies of a language."""
    return [f"w{rank}" for rank in rng.zipf(1.15, count) % 20_000]


def changed(rng, words, share):
    return [word if rng.random() > share else prose(rng, 1)[0] for word in words if rng.random() > share / 4]


def heard(speeches):
    """At three words a second, each speech by another speaker."""
    start = np.arange(sum(map(len, speeches))) / 3
    speakers = np.repeat(np.arange(len(speeches)), [len(speech) for speech in speeches])
    return HeardWords(start, start + 0.3, [word for speech in speeches for word in speech], speakers)


def record_of(speeches):
    return Record("a.csv", [RecordedSpeech(name, " ".join(words), "") for name, words in speeches])


@pytest.mark.parametrize(
    ("label", "name", "presides"),
    [
        ("Member One:", "Member One", False),
        ("Mr. Deputy Speaker:", "Mr. Deputy Speaker", True),
        ("La vicepresidenta primera", "La vicepresidenta primera", True),
        ("El president de la Generalitat", "El president de la Generalitat", False),
        ("The Speaker (Member One)", "Member One", True),
        ("El conseller de Salut (Member One)", "Member One", False),
        ("El señor MINISTRO DE SALUD (Ebro Tíber)", "Ebro Tíber", False),
        ("El señor EBRO TÍBER (Grupo Uno)", "El señor EBRO TÍBER (Grupo Uno)", False),
        ("MEMBER (Presidente).-", "MEMBER", True),
        ("Präsidentin Member One", "Member One", True),
        ("Vizepräsident Olmo von der Ebro", "Olmo von der Ebro", True),
        ("Presidente de la Comisión de Salud", "Presidente de la Comisión de Salud", False),
        ("President of the European Commission", "President of the European Commission", False),
    ],
)
def test_a_label_tells_the_name_and_the_chair(label, name, presides):
    assert from_label(label) == (name, presides)


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["Olmo Ebro (North) (Blue)", "OLMO EBRO", "Mr Olmo Ebro (Blue)", "Ebro, Olmo"], ["Olmo Ebro"] * 4),
        (["Olmo Ebro, rapporteur.", "Olmo Ebro, Minister of Harbours", "Olmo Ebro"], ["Olmo Ebro"] * 3),
        (["Olmo Ebro (North)", "Olmo Ebro (South)", "Ebro Tiber, Mr Ulme", "Mr Ebro", "Ms Ebro"], None),
        (["The Minister (Olmo Ebro)", "The Minister:"], ["Olmo Ebro"] * 2),
        (
            ["The Speaker", "The Speaker (Olmo Ebro)", "The Speaker (Ulme Mosel)", "The Speaker"],
            ["The Speaker", "Olmo Ebro", "Ulme Mosel", "The Speaker"],
        ),
    ],
)
def test_a_speaker_has_one_name_however_the_record_labels_them(tmp_path, labels, names):
    (tmp_path / "a.csv").write_text("name,text\n" + "".join(f'"{label}",Order.\n' for label in labels))
    assert [one.name for one in read(tmp_path / "a.csv").speeches] == (names or labels)


def test_an_office_is_told_from_a_name():
    assert is_office("El president de la Generalitat") and is_office("The Prime Minister")
    assert not is_office("Le Member") and not is_office("Member 1")


def test_parlamint_takes_names_from_its_list_of_persons(bench):
    record = read(bench / "records/ParlaMint-ES-CT_2018-01-17-0101.xml")
    assert (record.day, len(record.speeches)) == (date(2018, 1, 17), 19)
    assert [(one.name, one.is_chair) for one in record.speeches[:2]] == [
        ("Xavier Muro i Bas", False),
        ("Ernest Maragall i Mira", True),
    ]
    assert not any("(Pausa" in one.text or "Veus de fons" in one.text for one in record.speeches)
    assert read(bench / "records/parczech_ps2013-016-01-002-002.xml").speeches[0][::3] == ("Petr Gazdík", True)


def test_akoma_ntoso_takes_names_from_its_references(bench):
    kenya, chile = (read(bench / f"records/akn_{name}.xml") for name in ("kenya_2011-06-10", "chile_Sesion56_2"))
    assert [(one.name, one.is_chair) for one in kenya.speeches[:3:2]] == [("Mr. Alfa", False), ("Mr. Speaker", True)]
    assert kenya.speeches[0].text.startswith("Mr. Deputy Speaker, I beg") and kenya.day == date(2011, 6, 10)
    assert chile.speeches[0].is_chair and not any("cualquier" in one.name for one in chile.speeches)


def test_a_file_that_an_entity_names_is_not_read(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    (tmp_path / "a.xml").write_text(
        f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{tmp_path}/other.txt">]>\n<TEI><u>&x;</u></TEI>'
    )
    with pytest.raises(UsageError, match=r"a\.xml, line 2"):
        read(tmp_path / "a.xml")


def test_an_edited_record_of_a_whole_day_is_timed_in_one_of_its_recordings():
    rng = np.random.default_rng(0)
    day = [prose(rng, rng.integers(30, 300)) for _ in range(60)]
    written = [(str(number), changed(rng, words, 0.1)) for number, words in enumerate(day) if number % 10 != 3]
    written.insert(25, ("never spoken", prose(rng, 500)))
    words = heard([changed(rng, speech, 0.2) for speech in day[20:40]])
    found = time_speeches(record_of(written), words).speeches
    assert [one.speech.name for one in found] == [str(number) for number in range(20, 40) if number % 10 != 3]
    for one in found:
        own = words.start[words.speaker == int(one.speech.name) - 20]
        assert (one.start, one.end) == pytest.approx((own[0], own[-1] + 0.3), abs=1)


def test_a_speech_that_two_recordings_share_keeps_its_own_part_of_the_text():
    speech = prose(np.random.default_rng(0), 400)
    [first], [second] = (
        time_speeches(record_of([("A", speech)]), heard([half])).speeches for half in (speech[:150], speech[150:])
    )
    assert f"{first.text} {second.text}" == " ".join(speech)


def test_other_speeches_agree_little():
    rng = np.random.default_rng(0)
    other = record_of([(str(number), prose(rng, 200)) for number in range(50)])
    assert time_speeches(other, heard([prose(rng, 200) for _ in range(50)])).share < 0.05


def test_matches_are_equal_terms_and_rise_in_both_sequences():
    rng = np.random.default_rng(0)
    for _ in range(100):
        first = prose(rng, rng.integers(0, 120)) * rng.integers(1, 3)
        second = prose(rng, rng.integers(0, 60)) + changed(rng, first, 0.3)
        matches = aligned(first, second)
        assert (np.diff(matches, axis=0) > 0).all() and all(first[i] == second[j] for i, j in matches)


@pytest.mark.parametrize(("late", "moved"), [(3, [(0, 30, 32)]), (-2, [(1, 28, 29)]), (1, []), (0, [])])
def test_a_change_of_speaker_that_is_a_few_words_off_is_mended(late, moved):
    said = [[f"{letter}{number}" for number in range(30)] for letter in "ab"]
    words = heard(said)
    words.speaker[:] = np.arange(60) >= 30 + late
    speeches = time_speeches(record_of(zip(("Member 1", "Member 2"), said, strict=True)), words).speeches
    found = misplaced(speeches, words, named_speakers(speeches, words))
    assert [(speaker, span) for speaker, span, _ in found] == [
        (speaker, (words.start[first], words.end[last])) for speaker, first, last in moved
    ]
