"""The pages of `hemicycle review`, in headless Chromium."""

import re

import pytest

from hemicycle.archive.reader import Archive
from hemicycle.report.review.server import serving
from tests.made_up import AWKWARD, ODD_SESSION, command
from tests.report.browsing import expect, place_on_timeline, until, video_time
from tests.report.conftest import PHONE
from tests.report.reviewing import rows, turns

pytestmark = pytest.mark.browser


@pytest.fixture
def site(editable):
    with serving(Archive(editable)) as address:
        yield address


def press(page, *keys, says=None):
    """A key of more than one word is typed into the dialog. With `says`, wait until the edit has been made."""
    for key in keys:
        if " " in key:
            page.get_by_role("combobox").fill(key)
        else:
            page.keyboard.press(key)
    if says:
        expect(page.locator("#message span")).to_contain_text(says)


def test_turns_are_corrected_exactly_and_undone_by_keyboard_alone(open_page, site, editable):
    page, before = open_page(f"{site}sessions/first.html#t=29.44"), turns(editable)
    expect(page.locator("#selected")).to_contain_text("Person 3, 0:29.44")
    press(page, ".", ".", ".", "[", says="Moved")
    assert turns(editable)[1:] == [(10.5, 29.74, "2"), (20, 21, "Membr 1"), (29.74, 40, "3")]
    press(page, "ArrowRight", "s", says="Split")
    expect(page.locator("#selected")).to_contain_text("0:34.74 – 0:40.00")  # noqa: RUF001
    press(page, "g", AWKWARD, "Enter", says="Gave")
    expect(page.locator(".card h3").last).to_have_text(AWKWARD)
    press(page, "k", "k", "Delete", says="Deleted")
    press(page, "a", "person 3")
    page.locator("#until").fill("0:22,5")
    press(page, "Enter", says="Added")
    press(page, "k", "k", "c", says="Confirmed")
    expect(page.locator("#selected")).to_contain_text("Membr 1, 0:02.00 – 0:10.50, confidence 100 %")  # noqa: RUF001
    assert turns(editable)[2:] == [(20, 22.5, "3"), (29.74, 34.74, "3"), (34.74, 40, AWKWARD)]
    page.route("**/edits", lambda route: route.abort(), times=1)  # a page that is open takes up a route only later
    page.reload()
    press(page, "u", says="Not saved")
    press(page, *"uuuuuu", says="Took back 5")
    assert turns(editable) == before


def test_a_new_name_asks_whether_to_rename_or_move_and_another_tab_follows(open_page, site, editable):
    other = open_page(f"{site}sessions/first.html")
    page = open_page(f"{site}sessions/first.html#speaker=1")
    sql = "SELECT name, party FROM speaking_time WHERE session = 'first' AND speaker = 1 OR person = 1 ORDER BY session"
    press(page, "n", "Member 1", "Enter")
    expect(page.get_by_role("button", name="Rename Membr 1 to Member 1")).to_be_focused()
    press(page, "Enter", says="formerly Membr 1")
    assert rows(editable, sql) == [("Member 1", "Group A")] * 2
    expect(other.locator("#speaker-1 h3")).to_have_text("Member 1")

    press(page, "n", "Member 4", "Enter")
    page.get_by_role("button", name="Move this speaker").click()
    press(page, "h", says="chair")
    assert rows(editable, sql) == [("Member 4", None), ("Member 1", "Group A")]
    assert rows(editable, "SELECT name FROM speaking_time WHERE role = 'chair'") == [("Member 4",)]

    page.locator("#speaker-3").get_by_role("button", name="Merge").click()
    press(page, "2 person", "Enter", says="Merged")
    expect(page.locator(".card")).to_have_count(2)
    page.locator("#speaker-2").get_by_role("button", name="Detach").click()
    page.get_by_role("button", name="Speaker 3").click()
    expect(page.locator(".card")).to_have_count(3)
    page.get_by_role("link", name="History").click()
    page.get_by_label("Undo decision 5").click()
    expect(page.locator("#message span")).to_contain_text("Took back 5")
    assert rows(editable, sql)[1] == ("Membr 1", "Group A")


def test_an_edge_is_dragged_and_the_recording_plays_across_segments_to_its_end(open_page, site, editable):
    page = open_page(f"{site}sessions/first.html#t=35")
    page.mouse.move(*place_on_timeline(page, 40, lane=1))
    page.mouse.down()
    page.mouse.move(*place_on_timeline(page, 45, lane=1), steps=3)
    page.mouse.up()
    press(page, says="Moved")
    assert turns(editable)[-1] == (29.437, pytest.approx(45, abs=0.2), "3")
    assert video_time(page) == 35
    page.evaluate("player.play(87.5)")
    until(page, "video.ended && video.videoWidth > 0")
    assert video_time(page) == pytest.approx(89.64, abs=0.1)


def test_on_a_phone_each_item_of_the_queue_plays_its_stretch_and_gives_way_to_the_next(open_page, site, editable):
    page = open_page(f"{site}queue.html", PHONE)
    expect(page.locator("#item h2")).to_have_text("Who is Person 2?")
    page.get_by_role("button", name="Name…").tap()
    press(page, "Member 2", "Enter", says="Named")
    expect(page.locator("#item h2")).to_have_text("Who is Person 3?")
    press(page, "ArrowDown", "ArrowDown")
    expect(page.locator("#item-note")).to_contain_text("0:20.00 – 0:21.00")  # noqa: RUF001
    until(page, "video.paused && video.currentTime > 20.9 && video.currentTime < 29")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    press(page, "g", "person 3", "Enter", says="Gave")
    assert (20, 21, "3") in turns(editable)
    expect(page.locator("#item-note")).to_contain_text("0:02.00")
    page.get_by_role("button", name="Open the session").tap()
    expect(page).to_have_url(re.compile("first.html#t=2"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.go_back()
    expect(page.locator("#item-note")).to_contain_text("0:02.00")


def test_a_person_is_renamed_on_their_page_and_a_missing_recording_says_why(open_page, site):
    page = open_page(f"{site}people/1.html")
    press(page, "n", "Member 1", "Enter")
    expect(page.locator("h1")).to_have_text("Member 1")
    press(page, says="formerly Membr 1")
    page.get_by_role("link", name=ODD_SESSION).click()
    expect(page.locator("#cause")).to_have_text("The recording cannot be played: there is no such file.")
    expect(page.locator("#cause")).to_be_visible()


def test_a_name_completes_from_the_register_whose_columns_become_filters(open_page, site, editable, tmp_path):
    register = "id,name,party,region\n7,Députée Alpha,Group B,North\n8,Députée Alpha,Group C,South\n"
    (tmp_path / "members.csv").write_text(register, encoding="utf-8")
    command("name", editable, "--register", tmp_path / "members.csv")
    page = open_page(f"{site}people/2.html")
    press(page, "n", "alpha dep")
    expect(page.get_by_role("option")).to_contain_text(["Group B", "Group C", "new name"])
    press(page, "ArrowDown", "Enter")
    expect(page.locator(".title .note")).to_have_text("Person 2 · id 8 · Group C · region: South")
    page.get_by_role("link", name="All people").click()
    page.get_by_label("Region").select_option("South")
    expect(page.locator("#people td")).to_have_text(["Députée Alpha", "Group C", "South", "2", "2", "0:24"])
