"""A small archive with known contents and awkward names, for testing what reads archives."""

from datetime import date

import cv2
import numpy as np
from click.testing import CliRunner

from hemicycle.cli import main
from hemicycle.core.labelling import Turns
from tests.simulated import Sitting, write_archive

AWKWARD = '=Député "A" <b>&amp;</b></script><img src=x onerror=alert(1)> -->'
ODD_SESSION = "séance #2 100% <i>"
NAMES = {1: "Member 1", 2: AWKWARD}
PARTIES = {1: "Group A", 2: "<u>Group B</u>"}
SECONDS = {1: 20.5, 2: 22.25, 3: 11.0}  # by person


def turns_of(*rows):
    start, end, speaker, confidence = np.array(rows, float).reshape(-1, 4).T
    return Turns(start, end, speaker.astype(int), confidence)


FIRST = turns_of((2, 9.5, 1, 0.9), (10.5, 30, 2, 0.8), (20, 21, 1, 0.3), (34, 40, 3, 0.95))
SECOND = turns_of((0, 5, 1, 0.9), (6, 18, 2, 0.9), (3700.25, 3703, 3, 0.5))


def build(place, media, erased=()):
    jpeg = cv2.imencode(".jpg", np.full((32, 32, 3), 128, np.uint8))[1].tobytes()
    rows = {
        "shots": [{"start": 0, "end": 10}, {"start": 10, "end": 89}],
        "tracks": [
            {"start": 11, "end": 30, "box": [0.4, 0.2, 0.2, 0.3], "speaking": True, "speaker": 2},
            {"start": 1, "end": 9, "box": [0.4, 0.2, 0.04, 0.06], "speaking": False, "speaker": 3},
        ],
        "metrics": [
            {"metric": "der", "value": 1.25},
            {"metric": "jer", "value": np.nan},
            {"metric": "extract_seconds", "value": 2},
        ],
        "private/thumbnails": [{"speaker": 1, "jpeg": jpeg}],
        "private/points": [
            {"start": at, "end": at + 2, "speaker": who, "x": at, "y": at} for at, who in [(2, 1), (19, 2), (36, 3)]
        ],
    }
    sittings = [
        Sitting("first", FIRST, 89.64, {1: 1, 2: 2, 3: 3}, date(2024, 3, 1), media, list(erased), rows, chair=1),
        Sitting(ODD_SESSION, SECOND, 3710, {1: 3, 2: 1, 3: 2}, date(2025, 1, 15)),
        Sitting("silent", Turns.empty(), 30),
    ]
    write_archive(place, sittings, NAMES, PARTIES)
    return place


def command(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
