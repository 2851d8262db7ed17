from datetime import date

import pytest

from hemicycle.errors import UsageError
from hemicycle.identity.register.members import Register
from hemicycle.identity.register.reading import read_register


@pytest.fixture
def register(tmp_path):
    def read(*lines):
        (tmp_path / "members.csv").write_text("\n".join(lines), encoding="utf-8")
        return Register(read_register(tmp_path / "members.csv"))

    return read


def test_a_member_who_changes_party_is_one_member(register):
    [member] = register(
        "id;name;party;from;to;Gender;office",
        "007;Member 1;Group B;01/02/2024;present;f;minister",
        "7;Member 1;Group A;2019;31/01/2024;f;",
    ).members
    days = date(2018, 12, 31), date(2019, 1, 1), date(2024, 1, 31), date(2024, 2, 1), None
    assert [member.party_on(day) for day in days] == [None, "Group A", "Group A", "Group B", None]
    assert member.extra_on(date(2025, 1, 1)) == {"gender": "f", "office": "minister"}
    assert member.extra_on(date(2020, 1, 1)) == member.extra_on(None) == {"gender": "f"}


@pytest.mark.parametrize(
    "lines",
    [
        ["name,party,from", "Member 1,A,", "Member 1,B,2024-03"],
        ["name,party,to", "Member 1,B,", "Member 1,A,2024-02-29"],
        ["name,party,from,to", "Member 1,A,,2024-03-01", "Member 1,B,2024-03-01,"],
    ],
)
def test_one_date_marks_a_change(register, lines):
    [member] = register(*lines).members
    assert (member.party_on(date(2024, 2, 29)), member.party_on(date(2024, 3, 1))) == ("A", "B")


@pytest.mark.parametrize("header", ["first name,last name", "forename,name", "name,surname"])
def test_a_name_may_be_in_two_columns(register, header):
    members = register(header, "Member,One", "Olm,Olmsen", "Rowana,Rowan").members
    assert [member.name for member in members] == ["Member One", "Olm Olmsen", "Rowana Rowan"]


def test_namesakes_are_told_apart_by_id_or_by_day(register):
    members = register("id,name,from,to", "1,Member 1,2000,2004", "2,Member 1,2010,")
    assert members.find("member 1") is None
    assert members.find("member 1", day=date(2011, 1, 1)) is members.find("anyone", "002") is members.members[1]
    assert members.find("Member 1", "3", date(2011, 1, 1)) is None


def test_an_id_of_another_scheme_does_not_outweigh_a_members_whole_name(register):
    members = register("id,person_id,name", "8,1,Member One", "9,2,Guest Two")
    assert members.find("Guest Two", "1") is members.find("G. Second", "2") is members.members[1]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["id,party", "1,A"], "no header row with the columns: name"),
        (["id,name"], "lists no members"),
        (["id,name", "1,"], "line 2: name is empty"),
        (["id,name", "1,Member 1", "1,Somebody Else"], "line 3: Somebody Else has the id of Member 1"),
        (["name,party", "Member 1,A", "Member 1,B"], "line 3: Member 1 has another party"),
        (["name,from,to", "Member 1,2024,2020"], "line 2: the term ends"),
        (["name,from", "Member 1,soon"], "line 2: date is 'soon'"),
    ],
)
def test_a_faulty_register_names_the_line(register, lines, message):
    with pytest.raises(UsageError, match=message):
        register(*lines)


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("El señor EBRO TÍBER", "Olmo Ebro Tíber"),
        ("Mr Speaker Mosel", "Ulme Mosel"),
        ("La señora WISŁA", "Érable Wisła"),
        ("Herr von Inn", "Linde von Inn"),
        ("Mr Rowan", "Alder Rowan"),
        ("Sr. Tíber", None),
        ("Ms Bishop", "Rowan Bishop"),
        ("The Bishop", None),
        ("Ms Oder", None),
        ("Mr Nogal Mosel", None),
        ("Mr Speaker", None),
        ("", None),
    ],
)
def test_family_names_alone_fit_only_their_one_bearer(register, label, name):
    names = ["Olmo Ebro Tíber", "Haya Tíber Duero", "Ulme Mosel", "Érable Wisła", "Linde von Inn", "Alder Rowan"]
    member = register("name", *names, "Rowan Bishop", "Esche Oder", "Birke Oder").with_family_name(label)
    assert (member and member.name) == name
