"""The pages, opened from disk in headless Chromium."""

import shutil
from datetime import date, timedelta

import numpy as np
import pytest

from hemicycle.archive.queries import query
from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import FIRST_PART, table_of, writing
from tests.made_up import AWKWARD, ODD_SESSION, command, turns_of
from tests.simulated import Sitting, random_turns, write_archive

pytestmark = pytest.mark.browser
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


def video_time(page):
    page.wait_for_function("video.readyState > 0 && !video.seeking")
    return page.evaluate("video.currentTime")


def click_timeline(page, share):
    """At this share of the width of the lanes, which begin after 150 pixels of labels."""
    width = page.locator("#timeline").bounding_box()["width"]
    page.locator("#timeline").click(position={"x": 150 + share * (width - 150), "y": 40})


def first_cells(page, section):
    return page.locator(f"#{section} td:first-child")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A 12-hour session of 300 speakers, among 40 short ones."""
    archive = tmp_path_factory.mktemp("large") / "archive"
    long = Sitting(
        "long", random_turns(np.random.default_rng(0), 6000, 300, 43_200), 43_200, {n: n for n in range(1, 301)}
    )
    short = [
        Sitting(f"day {n}", turns_of((0, n, 1, 1)), 60, {1: 1}, date(2024, 1, 1) + timedelta(n)) for n in range(1, 41)
    ]
    write_archive(archive, [long, *short], {299: "Députée"}, {})
    with writing(archive) as writer:
        failure = {"source": "/in/<b>.mp4", "stage": "plan", "reason": "it is empty"}
        writer.write_part("failures", FIRST_PART, table_of("failures", [failure]))
    command("report", archive)
    return archive / "private" / "report"


def test_the_archive_leads_to_a_person_and_on_to_their_first_turn(visit):
    page = visit()
    expect(first_cells(page, "sessions")).to_have_text([ODD_SESSION, "first", "silent"])
    expect(first_cells(page, "people")).to_have_text([AWKWARD, "Member 1", "Person 3"])
    expect(page.locator("#scores td")).to_have_text(["first", "1.3"])
    expect(page.locator("#throughput")).to_contain_text("Extract")
    expect(page.locator(".legend")).to_contain_text("<u>Group B</u>")
    page.locator("#people a").first.click()
    expect(page.locator("h1")).to_have_text(AWKWARD)
    page.get_by_role("link", name=ODD_SESSION).click()
    expect(page.locator("h1")).to_have_text(ODD_SESSION)
    expect(page.locator("#now")).to_have_text(f"1:01:40 · {AWKWARD}")


def test_long_tables_page_sort_and_search(visit, large):
    page = visit(folder=large)
    expect(page.locator("#failures td")).to_have_text(["/in/<b>.mp4", "plan", "it is empty"])
    page.locator("#sessions").get_by_role("button", name="Next").click()
    expect(first_cells(page, "sessions").first).to_have_text("day 25")
    page.locator("#sessions").get_by_role("button", name="Length").click()
    expect(first_cells(page, "sessions").first).to_have_text("long")
    page.get_by_label("Search people").fill("deputee")
    expect(first_cells(page, "people")).to_have_text(["Députée"])


def test_a_click_seeks_at_any_zoom_and_a_drag_does_not(visit):
    page = visit("first")
    click_timeline(page, 0.25)
    assert video_time(page) == pytest.approx(22.41, abs=0.2)
    expect(page.locator(".card.talking")).to_have_id("speaker-2")
    page.get_by_label("Zoom in").click()
    click_timeline(page, 0.75)
    assert video_time(page) == pytest.approx(44.82, abs=0.2)

    page.mouse.down()
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + 150 + 0.25 * (box["width"] - 150), box["y"] + 40, steps=3)
    page.mouse.up()
    assert video_time(page) == pytest.approx(44.82, abs=0.2)
    click_timeline(page, 0.75)
    assert video_time(page) == pytest.approx(67.23, abs=0.2)


def test_the_timeline_works_by_keyboard(visit):
    page = visit("first")
    for _ in range(25):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "timeline":
            break
    for key, time in [("ArrowDown", 2), ("ArrowDown", 10.5), ("ArrowRight", 15.5), ("ArrowUp", 10.5), ("Home", 0)]:
        page.keyboard.press(key)
        assert video_time(page) == pytest.approx(time, abs=0.05)
    page.keyboard.press("Space")
    expect(page.locator("#now")).to_contain_text("Member 1")


def test_cards_show_a_face_and_a_share_and_play_a_voice(visit):
    page = visit("first")
    card = page.locator("#speaker-1")
    assert card.locator("img").evaluate("image => image.naturalWidth") == 32
    expect(card).to_contain_text("25 %")
    page.locator("#speaker-2 .voice").click()
    page.wait_for_function("voices.currentTime > 6.2 && voices.currentTime < 11 && !voices.paused")
    page.evaluate("voices.currentTime = 10.9")
    expect(page.locator("#speaker-2 .voice")).to_have_attribute("aria-pressed", "false")
    assert page.evaluate("voices.paused")


def test_the_least_certain_turn_and_a_dot_of_the_plot_play(visit):
    page = visit("first")
    page.evaluate("video.playbackRate = 0")
    page.locator("#doubtful button").first.click()
    assert video_time(page) == pytest.approx(20, abs=0.05)
    page.locator("#space").click()  # the middle dot
    assert video_time(page) == pytest.approx(19, abs=0.05)
    assert not page.evaluate("video.paused")


def test_typed_names_outlast_a_reload_and_name_the_speakers(visit, report, tmp_path):
    typed = '=Chair, "é"'
    page = visit("first")
    expect(page.locator("#download")).to_be_disabled()
    page.get_by_label("Name of speaker 3").fill(typed)
    page.reload()
    expect(page.locator(".legend")).to_contain_text(typed)
    with page.expect_download() as download:
        page.locator("#download").click()
    download.value.save_as(tmp_path / "names.csv")
    lines = (tmp_path / "names.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines == ["session,start,end,speaker,name", '"first","34","40","3","\'=Chair, ""é"""']

    archive = shutil.copytree(report.parents[1], tmp_path / "archive")
    command("name", archive, "--csv", tmp_path / "names.csv")
    named = query(Archive(archive), "SELECT name FROM speaking_time WHERE session = 'first' AND speaker = 3")
    assert named["name"].to_pylist() == [typed]


def test_without_a_playable_source_the_page_still_tells_who_and_where(visit, sample):
    page = visit(ODD_SESSION, "#t=7")
    expect(page.locator("#floor")).to_have_text("Member 1")
    expect(page.locator("#unplayable code")).to_have_text(f"ffplay -ss 7.0 '/missing/{ODD_SESSION}.mp4'")
    expect(page.locator("#unplayable")).to_be_visible()
    page.locator("#copy").set_input_files(sample)
    expect(page.locator("#unplayable")).to_be_hidden()
    assert video_time(page) == pytest.approx(7)


def test_a_session_without_speech_says_so(visit):
    page = visit("silent")
    expect(page.get_by_text("No speech was found")).to_be_visible()
    page.locator("#timeline").press("End")
    expect(page.locator("#now")).to_have_text("0:30")


def test_any_of_300_speakers_can_be_found_and_gets_a_lane(visit, large):
    page = visit("long", folder=large)
    expect(page.locator(".card:visible")).to_have_count(12)
    page.get_by_label("Find a speaker").fill("députée")
    page.locator(".card:visible").get_by_role("button", name="Highlight").click()
    lanes = page.evaluate("timeline.lanes.map(lane => lane.label)")
    assert lanes[-2:] == ["Députée", "291 others"]
    page.get_by_label("Find a speaker").fill("")
    page.get_by_role("button", name="Show all 300 speakers").click()
    expect(page.locator(".card:visible")).to_have_count(300)


@pytest.mark.parametrize("session", [None, "first", ODD_SESSION])
def test_pages_fit_a_phone(visit, session):
    page = visit(session)
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
