import random
import unicodedata

import pytest

from hemicycle.core.names import NameIndex, fold, same_name

NAMES = [
    "Érable Wisła",
    "Föhre Müritz",
    "Olmo O'Duero",
    "Nogal Ebro i Júcar",
    "Nogal Ebro i Tiber",
    "Ulme Mosel",
    "Mosel Ulme",
    "Rowan Lord",
    "Guadiana Loire-Göta, Álamo",
    "Οξιά Αχελώος",
]
INDEX = NameIndex((name, name) for name in NAMES)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("WISLA, erable", ["Érable Wisła"]),
        ("Prof. Dr. Wisła Érable MdB", ["Érable Wisła"]),
        ("M. Érable Wisła (Group A)", ["Érable Wisła"]),
        ("É. Wisła", ["Érable Wisła"]),
        ("FOEHRE MUERITZ", ["Föhre Müritz"]),
        ("Olmo O\u2019Duero", ["Olmo O'Duero"]),
        ("Sr. Nogal Ebro Jucar", ["Nogal Ebro i Júcar"]),
        ("Nogal Ebro", ["Nogal Ebro i Júcar", "Nogal Ebro i Tiber"]),
        ("Ulme Mosel", ["Ulme Mosel"]),
        ("Ulme, Mosel", ["Mosel Ulme"]),
        ("Rt Hon Rowan Lord MP", ["Rowan Lord"]),
        ("Alamo Guadiana", ["Guadiana Loire-Göta, Álamo"]),
        ("ΑΧΕΛΩΟΣ ΟΞΙΑ", ["Οξιά Αχελώος"]),
        ("Föhre Müritz, Bundesministerin der Finanzen", ["Föhre Müritz"]),
        ("De heer Ulme Mosel, GA/GB", ["Ulme Mosel"]),
        ("La señora Érable Wisła, Ph.D.", ["Érable Wisła"]),
        ("Prime Minister Rowan Lord", ["Rowan Lord"]),
        ("Nogal Ebro, Olmo", []),
        ("Wisła", []),
        ("Dr Wisła", []),
        ("O. Wisła", []),
        ("Érable Duero", []),
        ("Érable Wisła Duero", []),
        ("Erabie Wista", []),
        (" , ", []),
    ],
)
def test_finding(given, expected):
    assert INDEX.find(given) == expected


def test_misreadings_are_forgiven_unless_two_names_are_near():
    assert INDEX.find("Erabie Wista", misread=True) == INDEX.find("WISŁAÉrable", misread=True) == ["Érable Wisła"]
    assert INDEX.find("Erable Volga", misread=True) == []
    assert NameIndex([("Tilleul Mosel", 1), ("Tilleul Mosen", 2)]).find("Tilleul Moset", misread=True) == [1, 2]


def test_an_accent_tells_two_members_apart():
    index = NameIndex([("Ulme Müritz", 1), ("Ulme Muritz", 2)])
    assert (index.find("ulme müritz"), index.find("Ulme Muritz"), index.find("Muritz Ulme")) == ([1], [2], [1, 2])


def test_folding_keeps_the_vowels_of_other_scripts():
    assert fold("  Straße—ŁÓDŹ ") == "strasse lodz"
    assert fold("किरण") != fold("करण")


def test_any_respelling_finds_the_name():
    chance = random.Random(0)
    for name in chance.choices([name for name in NAMES if "Mosel" not in name], k=200):
        words = chance.choice([str.upper, str.lower, fold])(name).replace(",", "").split()
        chance.shuffle(words)
        given = unicodedata.normalize(chance.choice(["NFC", "NFD"]), "  ".join([chance.choice(["", "Dr."]), *words]))
        assert name in INDEX.find(given) and same_name(given, name)
