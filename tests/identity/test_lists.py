import numpy as np
import pytest

from tests.made_up import command


def sitting(seed):
    """A chair, who is voice 0, calls 20 members, most of them more than once."""
    rng, turns, now = np.random.default_rng(seed), [], 0.0
    for member in rng.permutation([*range(1, 21), *range(1, 16), *range(1, 11)]).tolist():
        call, speech = round(rng.uniform(3, 8), 1), round(rng.uniform(25, 130), 1)
        turns += [(now, now + call, 1, 0), (now + call + 1, now + call + 1 + speech, member + 1, member)]
        now += call + speech + 3
    return turns


def minutes(seconds):
    return divmod(int(seconds // 60), 60)


def listed(turns, write, offset=0, missing=0.0):
    rng = np.random.default_rng(1)
    return [
        f"Member {voice},{write(start + offset)}" for start, *_, voice in turns if voice and rng.random() >= missing
    ]


def share_named(chamber, session, turns):
    names = chamber.names(session)
    assert all(name in (None, f"Member {voice}") for voice, name in enumerate(names))
    return sum(end - start for start, end, _, voice in turns if names[voice]) / sum(b - a for a, b, _, v in turns if v)


@pytest.mark.parametrize(
    ("write", "offset"),
    [
        (lambda t: int(t // 60 * 60), -200),
        (lambda t: f"{t:.2f}", 0),
        (lambda t: "{}:{:02}".format(*minutes(t)), 250),
        (lambda t: "{}:{:02}".format(*divmod(int(t), 60)), 130),
        (lambda t: "{}h{:02}".format(*minutes(t)), 14 * 3600 + 77),
        (lambda t: "{}:{:02}:00".format(*minutes(t % 86400)), 23.5 * 3600),
        (lambda t: f"{(minutes(t)[0] - 1) % 12 + 1}:{minutes(t)[1]:02} {'AP'[t >= 43200]}M", 11.5 * 3600),
        (lambda t: 45376 + t // 60 / 1440, 10 * 3600),
        (lambda t: "25/03/2024 {}:{:02}".format(*minutes(t)), 9 * 3600 + 200),
        (lambda t: "02/04/2024 {}:{:02}".format(*minutes(t)), 9 * 3600 + 200),
    ],
)
def test_a_rough_list_names_the_members_and_not_the_chair(chamber, write, offset):
    chamber.label("day", *(turns := sitting(0)))
    chamber.name("--list", chamber.file("\n".join(["name,start", *listed(turns, write, offset, 0.1)])))
    assert share_named(chamber, "day", turns) > 0.9
    assert {row["named_by"] for row in chamber.rows("people")} == {"list", None}


def test_a_list_sorted_by_name_with_ends(chamber):
    chamber.label("day", *(turns := sitting(0)))
    rows = sorted(f"Member {voice},{start // 60 * 60},{end // 60 * 60}" for start, end, _, voice in turns if voice)
    chamber.name("--list", chamber.file("\n".join(["name,start,end", *rows])))
    assert share_named(chamber, "day", turns) > 0.9


@pytest.mark.parametrize("seed", range(1, 6))
def test_another_days_list_names_nobody(chamber, seed):
    chamber.label("day", *sitting(0))
    rows = listed(sitting(seed), lambda t: int(t // 60 * 60))
    assert "do not fit" in chamber.name("--list", chamber.file("\n".join(["name,start", *rows])), status=1)
    assert set(chamber.names("day")) == {None}


def test_a_list_brings_parties_and_ids_mends_a_link_and_yields_to_the_user(chamber):
    monday, tuesday = sitting(0), sitting(1)
    chamber.label("monday", *monday)
    chamber.label("tuesday", *[(*turn, 30 if voice == 2 else 2 if voice == 3 else voice) for *turn, voice in tuesday])
    chamber.name("The Speaker", "--session", "monday", "--speaker", 2)
    rows = ["session,name,start,party,id", "sunday,Member 1,0,Red,m1", "monday,,300,,"] + [
        f"{session},Member {voice},{start // 60 * 60},{party},m{voice}"
        for session, party, turns in (("Monday.", "Red", monday), ("tuesday.mp4", "Blue", tuesday))
        for start, *_, voice in turns
        if voice
    ]
    output = chamber.name("--list", chamber.file("\n".join(rows), "list.csv"))
    assert "such as 'sunday'" in output
    for session, party in (("monday", "Red"), ("tuesday", "Blue")):
        assert chamber.names(session)[:5] == [None, "The Speaker", "Member 2", "Member 3", "Member 4"]
        assert chamber.rows("speakers", session)[4]["party"] == party
    assert chamber.people("monday")[1:] == chamber.people("tuesday")[1:]
    member = next(row for row in chamber.rows("people") if row["name"] == "Member 4")
    assert member["official_id"] == "m4"
    assert member["named_from"].startswith("list.csv, line ")


def test_a_list_to_the_minute_names_a_quick_exchange(chamber):
    rng = np.random.default_rng(0)
    edges, voices = np.cumsum(rng.uniform(3, 12, 80)).round(1), np.cumsum(rng.integers(1, 5, 79)) % 5
    turns = [(a, b - 0.2, voice + 1, voice) for a, b, voice in zip(edges, edges[1:], voices.tolist(), strict=False)]
    chamber.label("day", *turns)
    rows = ["Member {},{}:{:02}".format(voice, *minutes(9 * 3600 + 40 + start)) for start, *_, voice in turns]
    chamber.name("--list", chamber.file("\n".join(["name,start", *rows])))
    assert chamber.names("day") == [f"Member {voice}" for voice in range(5)]
    command("undo", chamber.path)
    assert set(chamber.names("day")) == {None}


@pytest.mark.parametrize("step", [1, 7])
def test_a_column_id_that_numbers_the_rows_is_no_official_id(chamber, step):
    chamber.label("day", *(turns := sitting(0)))
    chamber.name("--register", chamber.file("\n".join(["id,name", *(f"{n},Member {n}" for n in range(1, 400))])))
    rows = (f"{step * number},{row}" for number, row in enumerate(listed(turns, int), 1))
    assert "numbers the rows" in chamber.name("--list", chamber.file("\n".join(["id,name,start", *rows])))
    assert share_named(chamber, "day", turns) > 0.9


def test_a_name_that_two_people_have_is_a_conflict_and_stops_no_other(chamber):
    chamber.label("day", *(turns := sitting(0)))
    chamber.hear("other", 1, 30)
    for speaker in (1, 2):
        chamber.name("Member 2", "--session", "other", "--speaker", speaker, "--official-id", f"m{speaker}")
    output = chamber.name("--list", chamber.file("\n".join(["name,start", *listed(turns, int)])), "--session", "day")
    assert "Speaker 3 of day is unnamed, but may be Member 2" in output
    assert chamber.names("day")[3:5] == ["Member 3", "Member 4"]
