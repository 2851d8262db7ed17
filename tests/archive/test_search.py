"""Finding phrases, with the index and without it."""

import json
import shutil

import numpy as np
import pytest

from hemicycle.archive import word_index, writer
from hemicycle.archive.reader import Archive
from hemicycle.archive.search import search
from tests.made_up import build, command, turns_of
from tests.simulated import Sitting, write_archive
from tests.spoken import build_spoken, evenly, put_words


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return build_spoken(tmp_path_factory.mktemp("search") / "archive")


def found(archive, *arguments):
    return [
        json.loads(line) for line in command("search", archive, *arguments, "--format", "jsonl").stdout.splitlines()
    ]


def test_a_hit_tells_who_when_the_sentence_and_the_link(archive):
    [hit] = found(archive, "ECONOMIE and")
    assert (hit["name"], hit["party"], hit["date"], hit["start"]) == ("Member 1", "Group A", "2024-03-01", 6.773)
    assert (hit["sentence"], hit["phrase"]) == ("We turn to l'Économie and the budget.", "l'Économie and")
    assert hit["link"] == f"{archive.as_uri()}/private/report/sessions/first.html#t=6.77"


@pytest.mark.parametrize(
    ("options", "people"),
    [
        ([], [1, 2, 3, 1]),
        (["--person", "member 1"], [1, 1]),
        (["--person", "depute"], [2]),
        (["--person", "3"], [3]),
        (["--person", "person:3"], [3]),
        (["--party", "group a", "--since", "2025-01-01"], [1]),
        (["--session", "first", "--limit", 2], [1, 2]),
    ],
)
def test_whole_words_are_found_and_filtered(archive, options, people):
    assert [hit["person"] for hit in found(archive, "the budget", *options)] == people


def test_the_count_includes_what_is_not_shown(archive):
    assert "4 matches; these are the first 1" in command("search", archive, "the budget", "--limit", 1).stdout
    assert command("search", archive, "anyway order").stdout == "0 matches.\n"


def test_a_search_that_cannot_match_says_why(archive, tmp_path):
    assert "Group A" in command("search", archive, "budget", "--party", "Group C", status=2).stderr
    assert "'Member 9'" in command("search", archive, "budget", "--person", "Member 9", status=2).stderr
    assert "--transcribe" in command("search", build(tmp_path / "wordless", None), "budget", status=2).stderr


def test_the_index_and_a_scan_find_what_a_plain_comparison_does(tmp_path, monkeypatch):
    monkeypatch.setattr(word_index, "_GROUP_ROWS", 16)
    monkeypatch.setattr(writer, "_WORD_GROUP_ROWS", 32)
    rng, turns = np.random.default_rng(0), turns_of((5, 50, 1, 1), (50, 100, 2, 1))
    said = {one: rng.choice(list("abcdé"), 100, p=[0.6, 0.2, 0.1, 0.07, 0.03]).tolist() for one in ("s1", "s2", "s3")}
    write_archive(tmp_path / "a", [Sitting(one, turns, 100, {1: 1, 2: 2}) for one in said], {}, {})
    put_words(tmp_path / "a", {one: evenly(0, 100, " ".join(words)) for one, words in said.items()})
    shutil.copytree(tmp_path / "a", tmp_path / "b", ignore=shutil.ignore_patterns("search"))
    for _ in range(25):
        phrase, person = rng.choice(list("abcdéz"), rng.integers(1, 4)).tolist(), rng.choice([None, 1, 2])
        expected = [
            (one, at)
            for one, words in said.items()
            for at in range(100)
            if words[at : at + len(phrase)] == phrase and person in (None, at > 3 and 1 + at // 50)
        ]
        for place in "ab":
            hits = search(Archive(tmp_path / place), " ".join(phrase), person=person, limit=None).hits
            assert [(hit.session, hit.start) for hit in hits] == expected
