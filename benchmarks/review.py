"""`hemicycle review` on a 12-hour session with 300 speakers: from a keystroke to the edit on the page, and seeking."""

import shutil
import statistics
import subprocess
import sys
import time

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import SAMPLE, heading, made, row, scratch
from benchmarks.queries import LONG_SECONDS, long_sitting
from hemicycle.identity import operations
from tests.simulated import write_archive

REPEATS = 5
# Each is run in the page, with a turn selected, and ends when the page has been redrawn.
ACTIONS = {
    "Confirm a turn": 'editTurn("confirm")',
    "Move an edge": 'editTurn("edges", (turn) => ({ to: [turn.start + 0.1, turn.end] }))',
    "Give a turn to another": 'editTurn("give", (turn) => ({ to: { person: 1 + (turn.speaker.person % 300) } }))',
    "Name a person": 'server.edit(() => ({ type: "rename", person: 2 + (at % 299), to: { name: `Member ${at}` } }))',
    "Undo": "server.undo()",
    "Seek, until the sound is there": "new Promise((done) => { video.onseeked = done; player.seek(100 + 7 * at); })",
}


def timed(page: Page, action: str, turn: int, server: psutil.Process) -> tuple[float, float, float]:
    """Wall time, and the processor time of the server and of the page's main thread."""
    metrics = page.context.new_cdp_session(page)
    metrics.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.evaluate("at => session.select(session.turns[at])", turn)

    def clocks() -> np.ndarray:
        figures = {one["name"]: one["value"] for one in metrics.send("Performance.getMetrics")["metrics"]}
        return np.array([time.perf_counter(), sum(server.cpu_times()[:2]), figures["TaskDuration"]])

    before = clocks()
    page.evaluate(f"async (at) => {{ await {action}; await new Promise(requestAnimationFrame); }}", turn)
    spent = clocks() - before
    if fault := page.locator("#message.fault").all_text_contents():
        raise SystemExit(fault[0])
    return tuple(spent)


def main() -> None:
    media = made("sample-12h.m4a", "-stream_loop", -1, "-i", SAMPLE, "-vn", "-c", "copy", "-t", LONG_SECONDS)
    with scratch() as folder, sync_playwright() as playwright:
        write_archive(folder, [long_sitting(np.random.default_rng(0), media)], {}, {})
        operations.rename_person(folder, 1, "Member 1")  # links the made-up speakers, as a run would have
        command = [sys.executable, "-m", "hemicycle", "review", str(folder), "--no-browser"]
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(server.stdout.readline().split()[1].replace("index.html", "sessions/long.html"))
                page.evaluate("new Promise((done) => (video.readyState ? done() : (video.onloadedmetadata = done)))")
                heading(f"Median of {REPEATS}", "Seconds", "Server, CPU seconds", "Page, CPU seconds")
                for number, (label, action) in enumerate(ACTIONS.items()):
                    figures = [
                        timed(page, action, 1000 * repeat + 50 * number + 2, server) for repeat in range(REPEATS)
                    ]
                    row(label, *(float(statistics.median(column)) for column in zip(*figures, strict=True)))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
