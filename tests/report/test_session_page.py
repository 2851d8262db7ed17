"""A session's page, opened from disk in headless Chromium."""

import re

import pytest

from hemicycle.archive.writer import table_of, writing
from tests.made_up import ODD_SESSION, command, turns_of
from tests.report.browsing import expect, place_on_timeline, until, video_time
from tests.report.conftest import LONG_NAME, PHONE
from tests.simulated import Sitting, write_archive

pytestmark = pytest.mark.browser


def test_a_click_seeks_at_any_zoom_and_a_drag_does_not(visit):
    page = visit("first")
    page.mouse.click(*place_on_timeline(page, 25))
    assert video_time(page) == pytest.approx(25, abs=0.2)
    expect(page.locator(".card.talking")).to_have_id("speaker-2")
    page.get_by_label("Zoom in").click()
    place = place_on_timeline(page, 45)
    page.mouse.click(*place)
    assert video_time(page) == pytest.approx(45, abs=0.2)

    page.mouse.down()
    page.mouse.move(*place_on_timeline(page, 25), steps=3)
    page.mouse.up()
    assert video_time(page) == pytest.approx(45, abs=0.2)
    page.mouse.click(*place)
    assert video_time(page) == pytest.approx(65, abs=0.2)


def test_the_timeline_works_by_keyboard_and_goes_back_while_playing(visit):
    page = visit("first")
    for _ in range(25):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "timeline":
            break
    for key, time in [("ArrowDown", 2), ("ArrowDown", 10.5), ("ArrowRight", 15.5), ("ArrowUp", 2), ("Home", 0)]:
        page.keyboard.press(key)
        assert video_time(page) == pytest.approx(time, abs=0.05)
    # In one task, so that a slow machine cannot play on between the look and the press.
    page.evaluate("player.play(10.5)")
    until(page, "player.time > 10.8 && (document.querySelector('[data-key=k]').click(), video.pause(), true)")
    assert video_time(page) == pytest.approx(2, abs=0.05)


def test_cards_show_a_face_and_a_share_and_play_a_voice(visit):
    page = visit("first")
    expect(page.locator("#speaker-1")).to_contain_text("in the chair")
    expect(page.locator("#speaker-1")).to_contain_text("25 %")
    page.locator("#speaker-2 .voice").click()
    until(page, "voices.currentTime > 6.2 && document.querySelector('#speaker-1 img').naturalWidth === 32")
    page.evaluate("voices.currentTime = 10.9")
    expect(page.locator("#speaker-2 .voice")).to_have_attribute("aria-pressed", "false")
    assert page.evaluate("voices.paused")


def test_the_turn_to_check_first_and_a_dot_of_the_plot_play(visit):
    page = visit("first")
    page.evaluate("video.playbackRate = 0")
    page.locator("#doubtful button").first.click()
    assert video_time(page) == pytest.approx(10.5, abs=0.05)
    page.locator("#space").click()  # the middle dot
    assert video_time(page) == pytest.approx(19, abs=0.05)
    assert not page.evaluate("video.paused")


def test_the_address_follows_the_position_and_can_be_copied(visit):
    page = visit("first", "#t=1:05.5")
    assert video_time(page) == pytest.approx(65.5)
    page.locator("#timeline").press("ArrowRight")
    expect(page).to_have_url(re.compile(r"first\.html#t=1:10\.50$"))
    page.get_by_role("button", name="Copy link").click()
    until(page, "byId('share').textContent === 'Copied'")
    assert page.evaluate("navigator.clipboard.readText()") == page.url


def test_without_a_playable_source_the_page_still_tells_who_and_where(visit, sample):
    page = visit(ODD_SESSION, "#t=7")
    expect(page.locator("#floor")).to_have_text("Member 1")
    expect(page.locator("#unplayable code")).to_have_text(f"ffplay -ss 7.0 '/missing/{ODD_SESSION}.mp4'")
    expect(page.locator("#unplayable")).to_be_visible()
    page.locator("#copy").set_input_files(sample)
    expect(page.locator("#unplayable")).to_be_hidden()
    assert video_time(page) == pytest.approx(7)

    page = visit("silent")
    expect(page.get_by_text("No speech was found")).to_be_visible()
    page.locator("#timeline").press("End")
    expect(page.locator("#now")).to_have_text("0:30")


def test_among_300_speakers_anyone_gets_a_lane_and_a_click_finds_the_turn_in_the_tooltip(visit, large):
    page = visit("long", folder=large)
    expect(page.locator(".card")).to_have_count(12)
    page.get_by_label("Find a speaker").fill("députée")
    page.locator(".card").get_by_role("button", name="Highlight").click()
    assert page.evaluate("timeline.lanes.map(lane => lane.label)")[-2:] == [LONG_NAME, "291 others"]
    for time, lane in [(5000, 0), (17_000, 1), (30_000, 9), (41_000, 9)]:
        page.mouse.move(*place_on_timeline(page, time, lane))
        who, span = page.locator(".tooltip:visible").inner_text().splitlines()
        page.mouse.down()
        page.mouse.up()
        expect(page.locator("#now")).to_have_text(f"{span.partition('.')[0]} · {who}")
    page.get_by_label("Find a speaker").fill("")
    page.get_by_role("button", name="Show all 300 speakers").click()
    expect(page.locator(".card")).to_have_count(300)


def test_on_a_phone_a_pinch_zooms_and_the_picture_covers_nothing_and_closes(visit):
    page = visit("first", device=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert page.locator("#space").bounding_box()["height"] > 200
    x, y = place_on_timeline(page, 45)
    touch = page.context.new_cdp_session(page)
    for kind, reach in [("touchStart", 20), ("touchMove", 40), ("touchMove", 80), ("touchEnd", 0)]:
        fingers = [{"x": x + side * reach, "y": y, "id": side + 1} for side in (-1, 1) if reach]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    until(page, "timeline.span < 30")
    assert page.evaluate("timeline.from + timeline.span / 2") == pytest.approx(45, abs=2)

    page.locator("#space").scroll_into_view_if_needed()
    page.evaluate("video.playbackRate = 0; player.play(3)")
    expect(page.get_by_role("button", name="Close picture")).to_be_in_viewport()
    until(page, "video.getBoundingClientRect().top >= byId('bar').getBoundingClientRect().top")
    page.get_by_role("button", name="Close picture").click()
    expect(page.locator("#video")).not_to_be_in_viewport()
    expect(page.get_by_text("0:03 · Member 1")).to_be_in_viewport()
    page.get_by_role("button", name="Pause").click()
    assert page.evaluate("video.paused")


def test_the_transcript_follows_the_player_and_a_click_on_a_word_seeks(visit, tmp_path):
    words = [
        {"start": at, "end": at + 0.9, "word": f"<b>\U0001d4b2{at}", "speaker": 1 + at // 50 % 2} for at in range(1000)
    ]
    turns = turns_of(*((at, at + 50, 1 + at // 50 % 2, 1) for at in range(0, 1000, 50)))
    write_archive(tmp_path / "a", [Sitting(ODD_SESSION, turns, 1000, {1: 1, 2: 2})], {}, {})
    with writing(tmp_path / "a") as archive:
        archive.replace_rows(
            "words", {ODD_SESSION: table_of("words", (one | {"session": ODD_SESSION} for one in words))}
        )
    command("report", tmp_path / "a")
    page = visit(ODD_SESSION, "#t=773", tmp_path / "a/private/report")
    expect(page.locator("#transcript .current b")).to_have_text("Person 2")
    word = "[...CSS.highlights.get('spoken')][0]"
    assert page.evaluate(f"{word}.toString()") == "<b>\U0001d4b2773"
    place = f"{word}.getBoundingClientRect()"
    until(page, f"byId('transcript').contains(document.elementFromPoint({place}.x + 9, {place}.y + 5))")
    box = page.evaluate(f"{place}.toJSON()")
    page.evaluate("player.seek(772)")
    page.mouse.click(box["x"] + 9, box["y"] + 5)
    expect(page.locator("#now")).to_have_text("12:53 · Person 2")
