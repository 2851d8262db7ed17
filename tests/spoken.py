"""Made-up archives that have words."""

from datetime import date

import numpy as np

from hemicycle.archive.writer import table_of, writing
from tests.made_up import FIRST, NAMES, PARTIES, SECOND
from tests.simulated import Sitting, write_archive

SAID = {  # in each turn of FIRST and SECOND, but the heckle
    "first": [
        (2, 9.5, "The sitting is open. We turn to l'Économie and the budget."),
        (10.5, 30, "The budget is <b>late</b> & short --> again, and " + "so it goes on and on, " * 8 + "alas."),
        (34, 40, "Nobody reads THE BUDGET anyway."),
    ],
    "second": [(0, 5, "Order, order."), (6, 18, "The budgets of the budget office.")],
}


def evenly(start, end, text):
    words = text.split()
    edges = np.linspace(start, end, len(words) + 1).round(3).tolist()
    return [
        {"start": edges[at], "end": edges[at + 1], "word": word, "probability": 0.9, "language": "en"}
        for at, word in enumerate(words)
    ]


def put_words(place, by_session):
    with writing(place) as archive:
        tables = {one: table_of("words", (row | {"session": one} for row in rows)) for one, rows in by_session.items()}
        archive.replace_rows("words", tables)


def build_spoken(place, media=None, names=NAMES, erased=()):
    sittings = [
        Sitting("first", FIRST, 89.64, {1: 1, 2: 2, 3: 3}, date(2024, 3, 1), media, list(erased)),
        Sitting("second", SECOND, 3710, {1: 3, 2: 1, 3: 2}, date(2025, 1, 15)),
    ]
    write_archive(place, sittings, names, PARTIES)
    put_words(place, {one: [word for turn in turns for word in evenly(*turn)] for one, turns in SAID.items()})
    return place
