from datetime import date

import numpy as np

from hemicycle.archive.queries import query
from hemicycle.archive.reader import Archive
from tests.made_up import build, turns_of
from tests.simulated import Sitting, write_archive


def rows_of(folder, sittings, sql):
    write_archive(folder, sittings, {1: "Member 1", 2: "Member 2"}, {1: "Group A", 2: "Group B"})
    return [tuple(row.values()) for row in query(Archive(folder), sql).to_pylist()]


def test_the_chair_is_a_role_for_one_sitting_and_months_keep_parties_apart(tmp_path):
    turns, people = turns_of((0, 10, 1, 1), (10, 13, 2, 1)), {1: 1, 2: 2}
    sittings = [
        Sitting("a", turns, 20, people, date(2024, 1, 1), chair=1),
        Sitting("b", turns, 20, people, date(2024, 1, 31)),
        Sitting("c", turns, 20, people),
    ]
    assert rows_of(tmp_path, sittings, "SELECT month, party, seconds, chair_seconds FROM time_by_month") == [
        (date(2024, 1, 1), "Group A", 20, 10),
        (date(2024, 1, 1), "Group B", 6, 0),
        (None, "Group A", 10, 0),
        (None, "Group B", 3, 0),
    ]


def test_an_interruption_needs_the_floor_holder_to_go_on_and_names_only_a_sure_interrupter(tmp_path):
    turns = turns_of(
        (0, 30, 1, 1),
        (5, 6, 2, 0.95),
        (10, 12, 2, 0.4),
        (13, 13.2, 2, 0.1),  # a noise
        (15, 16, 3, 1),  # another speaker of the same person
        (29.5, 60, 2, 1),  # a change of speaker
        (58.5, 59.5, 1, 1),
    )
    sql = "SELECT start, seconds, interrupter, interrupter_name, interrupted_name FROM interruptions ORDER BY start"
    assert rows_of(tmp_path, [Sitting("a", turns, 60, {1: 1, 2: 2, 3: 1})], sql) == [
        (5, 1, 2, "Member 2", "Member 1"),
        (10, 2, None, None, "Member 1"),
    ]


def test_interruptions_agree_with_a_comparison_of_every_pair(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        (start / 2, end / 2, speaker, 1)
        for speaker in (1, 2, 3)
        for start, end in np.sort(rng.choice(2000, 200, replace=False)).reshape(-1, 2).tolist()
    ]
    expected = [(a, who) for a, b, who, _ in rows if any(c <= a - 1 and d >= b + 1 for c, d, _, _ in rows)]
    sitting = Sitting("a", turns_of(*rows), 1000, {1: 1, 2: 2, 3: 3})
    assert len(expected) > 20
    assert rows_of(tmp_path, [sitting], "SELECT start, interrupter FROM interruptions ORDER BY ALL") == sorted(expected)


def test_sessions_without_a_date_are_reported_when_a_range_leaves_them_out(sample, tmp_path, caplog):
    archive = Archive(build(tmp_path / "archive", sample))
    assert archive.select(until=date(2024, 12, 31)) == ["first"]
    assert "lack of a date: 1 session (silent)" in caplog.text
