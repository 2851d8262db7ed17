import numpy as np
import pytest

from hemicycle.archive.writer import writing
from hemicycle.core.flsd import Scatter
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.decisions.reference_voices import write_reference_voices
from hemicycle.identity.edit import editing
from hemicycle.identity.linking.calibration import Calibration
from hemicycle.identity.linking.groups import Group, recognise
from hemicycle.models.calibration import CAMPPLUS
from tests.population import Population
from tests.simulated import Sitting, random_turns


def test_one_voice_is_one_person_across_sessions(two_days):
    assert (two_days.people("monday"), two_days.people("tuesday")) == ([1, 2, 3], [3, 4, 1])
    totals = [(row["person"], row["sessions"], row["seconds"]) for row in two_days.rows("people")]
    assert totals == [(1, 2, 60), (2, 1, 30), (3, 2, 60), (4, 1, 30)]


def test_speakers_who_talk_at_once_stay_apart_however_alike(chamber):
    chamber.hear("before", 0, 1, 2, 3)
    chamber.label("duet", (0, 40, 1, 0), (39, 80, 2, 0), (80, 110, 3, 1), (110, 140, 4, 2), (140, 170, 5, 3))
    first, second, *_ = chamber.people("duet")
    assert first != second
    assert 1 in (first, second)


def test_a_relabelling_that_makes_one_persons_speakers_overlap_parts_them(chamber):
    others = [(100 + 30 * n, 130 + 30 * n, 3 + n, 1 + n) for n in range(4)]
    chamber.label("day", (0, 50, 1, 0), (60, 100, 2, 0), *others)
    assert chamber.people("day")[:2] == [1, 1]
    chamber.label("day", (0, 61, 1, 0), (60, 100, 2, 0), *others)
    assert chamber.people("day")[:2] == [1, 6]


def test_ids_follow_the_times_when_numbers_change(two_days):
    two_days.label("monday", (0, 29, 3, 0), (29, 62, 1, 1), (62, 90, 2, 2))
    assert two_days.people("monday") == [2, 3, 1]


def test_an_id_is_never_given_again(two_days):
    two_days.label("tuesday", (0, 30, 1, 2), (60, 90, 2, 0))
    two_days.hear("wednesday", 7)
    assert two_days.people("wednesday") == [5]


def test_another_voice_model_keeps_ids_and_joins_what_the_first_could_not(chamber):
    chamber.hear("monday", 0, 1, 2)
    chamber.hear("tuesday", 3, 1, 4)
    chamber.name("Member 1", "--person", 2)
    chamber.population = Population(40, width=128, seed=1)
    chamber.hear("monday", 0, 1, 2, linked=False)
    chamber.hear("tuesday", 0, 9, 4)
    assert (chamber.people("monday"), chamber.people("tuesday")) == ([1, 2, 3], [1, 2, 5])
    assert chamber.names("tuesday") == [None, "Member 1", None]


def test_a_model_to_which_all_voices_are_alike_links_no_strangers(chamber):
    chamber.population.voices += 4 * chamber.population.voices[39]
    chamber.hear("monday", 0, 1, 2)
    chamber.hear("tuesday", 3, 4, 5)
    assert chamber.people("monday") + chamber.people("tuesday") == [1, 2, 3, 4, 5, 6]


def test_linking_again_writes_nothing_and_a_new_session_leaves_other_tables_alone(two_days):
    before = two_days.stamps()
    two_days.link()
    assert two_days.stamps() == before
    two_days.hear("wednesday", 1, linked=False)
    before = two_days.stamps()
    two_days.link()
    assert {name.split("/")[0] for name, stamp in two_days.stamps().items() if before.get(name) != stamp} == {
        "speakers",
        "people",
        "state",
    }


def test_a_session_without_speakers(chamber):
    chamber.label("silence")
    assert chamber.rows("people") == []


@pytest.mark.parametrize("nightly", [False, True])
def test_a_population_is_recovered(chamber, nightly):
    rng, chamber.population = np.random.default_rng(0), Population(150)
    truth = [rng.choice(150, 60, replace=False) for _ in range(12)]
    sittings = [
        chamber.population.speaking(
            Sitting(f"s{n:02}", random_turns(rng, 240, 60, 7200), 7200), dict(enumerate(who, 1))
        )
        for n, who in enumerate(truth)
    ]
    earlier = []
    for batch in [[one] for one in sittings] if nightly else [sittings]:
        chamber.population.publish(chamber.path, batch)
        chamber.link()
        assert chamber.people(None)[: len(earlier)] == earlier
        earlier = chamber.people(None)
    pairs = set(zip(earlier, np.concatenate(truth).tolist(), strict=True))
    assert len(pairs) == len(set(earlier)), "two people were merged"
    assert len(pairs) < 1.2 * len({true for _, true in pairs})


def test_a_link_killed_at_any_write_ends_the_same(two_days, killed_at_each_write):
    two_days.name("Member 1", "--person", 1)
    two_days.hear("wednesday", 5, 0, 6, linked=False)
    results = []
    for _ in killed_at_each_write(two_days.path, two_days.link):
        two_days.link()
        results.append((two_days.rows("speakers"), two_days.rows("people")))
    assert len(results) >= 4
    assert all(result == (two_days.rows("speakers"), two_days.rows("people")) for result in results)


def test_reference_clips_name_a_member_who_first_speaks_later(two_days):
    [voiceprint] = two_days.population.voiceprints(np.array([9]), np.array([20]))
    with writing(two_days.path) as archive:
        with editing(archive) as editor:
            person = editor.person_named(Identity("Member 9", "clips"))
        write_reference_voices(archive, {person: voiceprint})
    two_days.hear("wednesday", 8, 9)
    assert two_days.names("wednesday") == [None, "Member 9"]


def test_a_reference_goes_to_its_owner_alone_and_not_to_one_of_two_alike():
    population = Population(40)
    who = np.arange(4000) % 40
    calibration = Calibration.of(Scatter.of(population.voiceprints(who, np.full(4000, 2)), who), CAMPPLUS)

    def group(voice):
        heard = Group(person=voice)
        heard.add_voiceprint(calibration.place(population.voiceprints(np.array([voice]), np.array([30])))[0], 30)
        return heard

    references = {"present": group(0), "absent": group(36), "twin": group(1), "other twin": group(1)}
    found = recognise(references, [group(voice) for voice in range(30)], calibration)
    assert [(name, heard.person) for name, heard in found] == [("present", 0)]
