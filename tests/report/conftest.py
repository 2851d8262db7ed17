import shutil
from datetime import date, timedelta

import numpy as np
import pytest

from hemicycle.archive.catalog import FIRST_PART
from hemicycle.archive.writer import table_of, writing
from hemicycle.report.pages import session_link
from tests.made_up import build, command, turns_of
from tests.report import reviewing
from tests.simulated import Sitting, random_turns, write_archive

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE_MS = 40_000
DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 380, "height": 740}, "has_touch": True, "is_mobile": True}
LONG_NAME = "Députée d\u2019Øresund-Łódź de la Troisième Circonscription"


@pytest.fixture(scope="session")
def report(tmp_path_factory, sample):
    archive = build(tmp_path_factory.mktemp("report") / "archive", sample)
    command("report", archive)
    return archive / "private" / "report"


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    """The report of a 12-hour session of 300 speakers, and of 40 short ones, a week apart, in two committees.

    In the short ones, person 1 is in the chair on odd weeks, and speakers 2 and 3 are both person 299.
    """
    archive = tmp_path_factory.mktemp("large") / "archive"
    turns = random_turns(np.random.default_rng(0), 6000, 300, 43_200)
    long = Sitting("long", turns, 43_200, {number: number for number in range(1, 301)})
    short = [
        Sitting(
            f"week {week}",
            turns_of((0, 0.6, 2, 0.5), (1, 1 + week, 1, 1), (50, 80.4, 2, 1), (90, 99.3, 3, 1)),
            100,
            {1: 1, 2: 299, 3: 299},
            date(2024, 1, 1) + timedelta(weeks=week),
            chair=1 if week % 2 else None,
            extra={"committee": "Finance" if week <= 10 else "Fisheries and the Sea"},
        )
        for week in range(1, 41)
    ]
    write_archive(archive, [long, *short], {1: "Member 1", 299: LONG_NAME}, {1: "Group A", 299: "Group B"})
    with writing(archive) as writer:
        failure = {"source": "/in/<b>.mp4", "stage": "plan", "reason": "it is empty"}
        writer.write_part("failures", FIRST_PART, table_of("failures", [failure]))
    command("report", archive)
    return archive / "private" / "report"


@pytest.fixture(scope="package")
def browser():
    if not (program := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip("Chromium is not on PATH")
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=PATIENCE_MS)
    with api.sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, args=[offline])


@pytest.fixture
def open_page(browser):
    """Opens an address. Any script error, alert or request beyond the pages' own site fails the test."""
    contexts, faults = [], []

    def opened(address, device=DESKTOP):
        own = ("file:" if address.startswith("file:") else "http://127.0.0.1:", "blob:", "data:")
        contexts.append(context := browser.new_context(**device, permissions=["clipboard-read", "clipboard-write"]))
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page = context.new_page()
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def visit(open_page, report):
    """Opens a session's page of a report, or the archive's."""

    def opened(session=None, fragment="", folder=report, device=DESKTOP):
        return open_page(f"{folder.as_uri()}/{session_link(session) if session else 'index.html'}{fragment}", device)

    return opened


@pytest.fixture(scope="session")
def _unedited(tmp_path_factory, sample):
    return reviewing.build(tmp_path_factory.mktemp("review") / "archive", sample)


@pytest.fixture
def editable(_unedited, tmp_path):
    return shutil.copytree(_unedited, tmp_path / "archive")
