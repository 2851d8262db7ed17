"""Queries over 10 million turns, and the report of a 12-hour session with 300 speakers."""

import shutil
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import cv2
import numpy as np

from benchmarks.harness import SAMPLE, heading, hemicycle, made, row, scratch
from tests.simulated import Sitting, random_turns, write_archive

SESSIONS, TURNS_EACH, SPEAKERS_EACH, PEOPLE = 5000, 2000, 40, 2000
LONG_SECONDS, LONG_SPEAKERS, LONG_TURNS = 12 * 3600, 300, 6000

QUERIES = {
    "Speaking time per person, from the view": "SELECT * FROM time_by_person",
    "The same, added up from every turn": "SELECT person, name, sum(seconds) FROM named_turns GROUP BY ALL",
    "One session's turns": "SELECT * FROM turns WHERE session = 'sitting-2500'",
}
REDRAW = """() => {
    const began = performance.now();
    for (let step = 0; step < 20; step++) {
        timeline.draw();
        timeline.canvas.getContext("2d").getImageData(0, 0, 1, 1);  // forces the drawing to happen
    }
    return (performance.now() - began) / 20000;
}"""


def many_sittings(rng: np.random.Generator) -> Iterator[Sitting]:
    for number in range(SESSIONS):
        people = dict(enumerate((rng.permutation(PEOPLE)[:SPEAKERS_EACH] + 1).tolist(), 1))
        turns = random_turns(rng, TURNS_EACH, SPEAKERS_EACH, 7200)
        yield Sitting(f"sitting-{number:04}", turns, 7200, people, date(2010, 1, 1) + timedelta(number))


def long_sitting(rng: np.random.Generator, media: Path) -> Sitting:
    turns = random_turns(rng, LONG_TURNS, LONG_SPEAKERS, LONG_SECONDS)
    numbers = range(1, LONG_SPEAKERS + 1)
    jpeg = cv2.imencode(".jpg", rng.integers(0, 64, (160, 160, 3), np.uint8))[1].tobytes()
    points = [
        {"start": start, "end": start + 2, "speaker": rng.choice(numbers), "x": rng.normal(), "y": rng.normal()}
        for start in range(0, LONG_SECONDS, 2)
    ]
    rows: dict[str, list[dict]] = {
        "shots": [{"start": start, "end": start + 5} for start in range(0, LONG_SECONDS, 5)],
        "private/thumbnails": [{"speaker": number, "jpeg": jpeg} for number in numbers],
        "private/points": points,
    }
    return Sitting("long", turns, LONG_SECONDS, {number: number for number in numbers}, media=media, rows=rows)


def timed(label: str, *arguments: object) -> None:
    measured = hemicycle(*arguments)
    row(label, measured.seconds, round(measured.total_mb))


def time_in_browser(page_file: Path) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        began = time.perf_counter()
        page.goto(page_file.as_uri())
        page.evaluate("new Promise(requestAnimationFrame)")
        row("Open its page in headless Chromium", time.perf_counter() - began, "")
        row("Draw the whole timeline once", f"{page.evaluate(REDRAW):.3f}", "")


def main() -> None:
    rng = np.random.default_rng(0)
    names = {person: f"Member {person}" for person in range(1, PEOPLE + 1)}
    parties = {person: f"Group {person % 7}" for person in names}
    with scratch() as folder:
        write_archive(folder / "many", many_sittings(rng), names, parties)
        heading(f"{SESSIONS * TURNS_EACH:,} simulated turns in {SESSIONS:,} sessions", "Seconds", "MB")
        for label, sql in QUERIES.items():
            timed(label, "query", folder / "many", sql)

        media = made("sample-12h.m4a", "-stream_loop", -1, "-i", SAMPLE, "-vn", "-c", "copy", "-t", LONG_SECONDS)
        write_archive(folder / "long", [long_sitting(rng, media)], names, parties)
        heading(f"One simulated session of 12 hours and {LONG_SPEAKERS} speakers", "Seconds", "MB")
        timed("A small query", "query", folder / "long", "SELECT * FROM time_by_party")
        timed("Write the report, cutting the voice clips", "report", folder / "long", "--to", folder / "report")
        timed("Write it again", "report", folder / "long", "--to", folder / "report")
        if shutil.which("chromium"):
            time_in_browser(folder / "report/sessions/long.html")


if __name__ == "__main__":
    main()
