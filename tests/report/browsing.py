"""What the tests in a browser share."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

_UNTIL = """check => new Promise((resolve, reject) => {
    const poll = setInterval(() => (%s) && (clearInterval(poll), resolve()), 20);
    setTimeout(() => reject(new Error(`Never true: ${check}`)), 60000);
})"""


def until(page, condition):
    """As `wait_for_function`, which needs `eval` and so fails under a content security policy."""
    page.evaluate(_UNTIL % condition, condition)


def video_time(page):
    until(page, "video.readyState > 0 && !video.seeking")
    return page.evaluate("video.currentTime")


def place_on_timeline(page, time, lane=0):
    """Where a time lies in the viewport, once the timeline has been scrolled into it."""
    page.evaluate("timeline.box.scrollIntoView({block: 'center'})")
    box = page.locator("#timeline").bounding_box()
    return box["x"] + page.evaluate(f"timeline.x({time})"), box["y"] + 39 + 26 * lane


def facts(page):
    return dict(zip(*(page.locator(f"#facts {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True))


def first_cells(page, section):
    return page.locator(f"#{section} td:first-child")
