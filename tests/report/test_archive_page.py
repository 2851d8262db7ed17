"""The pages of the archive and of a person, opened from disk in headless Chromium."""

import pytest

from hemicycle.archive.queries import query
from hemicycle.archive.reader import Archive
from tests.made_up import AWKWARD, ODD_SESSION
from tests.report.browsing import expect, facts, first_cells, until
from tests.report.conftest import LONG_NAME, PHONE

pytestmark = pytest.mark.browser


def test_the_archive_leads_to_a_person_with_a_face_and_a_voice_and_on_to_their_speech(visit):
    page = visit()
    expect(first_cells(page, "sessions")).to_have_text([ODD_SESSION, "first", "silent"])
    expect(first_cells(page, "people")).to_have_text([AWKWARD, "Member 1", "Person 3"])
    expect(page.locator("#scores td")).to_have_text(["first", "1.3"])
    expect(page.locator("#throughput")).to_contain_text("Extract")
    expect(page.locator(".legend")).to_contain_text("<u>Group B</u>")
    page.locator("#people").get_by_role("link", name="Member 1").click()
    page.get_by_role("button", name="Voice").click()
    until(page, "voices.currentTime > 0 && document.querySelector('img.portrait').naturalWidth === 32")
    page.go_back()
    page.locator("#people").get_by_role("link", name="Person 3").click()
    page.get_by_role("link", name=ODD_SESSION).click()
    expect(page.locator("h1")).to_have_text(ODD_SESSION)
    expect(page.locator("#now")).to_have_text("0:00 · Person 3")  # who is speaker 1 there


def test_a_search_a_sort_and_a_page_outlast_back_and_forward(visit, large):
    page = visit(folder=large)
    expect(page.locator("#failures td")).to_have_text(["/in/<b>.mp4", "plan", "it is empty"])
    page.get_by_label("Search people").fill("person 2")
    page.locator("#people").get_by_role("button", name="Person").click()
    page.locator("#people").get_by_role("button", name="Next").click()
    for _ in range(2):
        expect(first_cells(page, "people").first).to_have_text("Person 62")
        expect(page.locator("#people .pager small")).to_have_text("16–30 of 137")  # noqa: RUF001
        expect(page.get_by_label("Search people")).to_have_value("person 2")
        page.get_by_role("link", name="Person 62").click()
        expect(page.locator("#now")).to_contain_text("Person 62")
        page.go_back()
    page.go_forward()
    expect(page.locator("#now")).to_contain_text("Person 62")

    page = visit(folder=large)
    for typed in ("deputee", " d'oresund  ", "Lodz, Députée", "doresund"):
        page.get_by_label("Search people").fill(typed)
        expect(first_cells(page, "people")).to_have_text([LONG_NAME])


def test_every_figure_follows_the_filters_and_agrees_with_the_views(visit, large):
    page = visit(folder=large)
    page.get_by_label("Committee").select_option("Finance")
    page.get_by_label("From").fill("2024-01-15")
    page.get_by_label("Leave out time in the chair").check()
    sql = """
        SELECT party, sum(seconds) AS seconds FROM speaking_time JOIN sessions USING (session, date)
        WHERE extra['committee'] = 'Finance' AND date >= '2024-01-15' AND role IS NULL GROUP BY ALL ORDER BY party
    """
    assert query(Archive(large.parents[1]), sql)["seconds"].to_pylist() == pytest.approx([30, 362.7])
    for _ in range(2):
        assert facts(page) == {
            "Sessions": "9",
            "Recorded": "15 min",
            "Speaking time": "6 min 33 s",
            "People": "2",
            "Named": "2",
        }
        expect(page.locator(".legend li")).to_have_text(["Group B92 %", "Group A7.6 %"])
        expect(page.locator("#leaders small")).to_have_text(["6 min 3 s", "30 s"])
        expect(page.locator("#people td:last-child")).to_have_text(["6:03", "0:30"])
        page.locator("#people").get_by_role("link", name="Member 1").click()
        expect(page.locator("#facts")).to_contain_text("30 s")
        page.go_back()
        expect(page.get_by_label("Committee")).to_have_value("Finance")
    page.get_by_label("Party").select_option("Group A")
    assert facts(page)["Person"] == "1"
    page.get_by_role("button", name="Clear the filters").click()
    assert facts(page)["Sessions"] == "41"


def test_two_speakers_of_one_person_are_one_row_card_and_lane(open_page, large):
    page = open_page(f"{large.as_uri()}/people/299.html?since=2024-10-07")
    expect(page.locator("#sessions td")).to_have_text(
        ["week 40", "2024-10-07", "Fisheries and the Sea", "Group B", "3", "0:40"]
    )
    page.get_by_role("link", name="week 40").click()
    expect(page.locator("#now")).to_have_text(f"0:50 · {LONG_NAME}")  # and not the heckle at the start
    expect(page.locator(".card h3")).to_have_text([LONG_NAME, "Member 1"])
    expect(page.locator(".legend li")).to_have_count(2)
    assert page.evaluate("timeline.lanes.length") == 2


def test_on_a_phone_the_times_are_in_view_and_the_calendar_answers_touch_and_keys(visit, large):
    page = visit(folder=large, device=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert page.evaluate("[...document.querySelectorAll('.scroller')].every(box => box.scrollWidth <= box.clientWidth)")
    chart = page.get_by_role("slider", name="Speaking time by date")
    expect(chart.locator("small")).to_have_text(["Jan 2024", "Apr 2024", "Jul 2024"])
    chart.tap(position={"x": 5, "y": 100})
    expect(page.locator("output")).to_have_text("Jan 2024: 2 min 51 s")
    chart.press("ArrowRight")
    expect(page.locator("output")).to_have_text("Feb 2024: 3 min 7 s")


def test_figures_are_rounded_once_and_every_seat_is_dealt(visit):
    page = visit()
    lengths = {0: "0 s", 0.34: "0.3 s", 59.7: "1 min", 200: "3 min 20 s", 3599.8: "1 h", 4.32e6: "1,200 h"}
    assert page.evaluate("all => all.map(spokenLength)", list(lengths)) == list(lengths.values())
    assert page.evaluate("[clock(59.999, 2), clock(3661.5, 2), clock(59.9)]") == ["1:00.00", "1:01:01.50", "0:59"]
    times = ["115", "1:55", "0:01:55,0", "1m55s", "", "1:", "soon"]
    assert page.evaluate("all => all.map(parseTime).map(String)", times) == ["115"] * 4 + ["NaN"] * 3
    seats, dealt = page.evaluate(
        "[SEATS.length, [...document.querySelectorAll('.seats g')].map(g => g.children.length)]"
    )
    assert sum(dealt) == seats
    assert dealt == pytest.approx([seats * seconds / 53.75 for seconds in (22.25, 20.5, 11)], abs=1)
    columns = "last => periods([['2024-01-01', 5], [last, 7]], 120).columns.map(column => column.seconds)"
    for last, count in {"2024-01-31": 31, "2025-02-01": 14, "2040-01-01": 17}.items():
        assert page.evaluate(columns, last) == [5, *[0] * (count - 2), 7]
