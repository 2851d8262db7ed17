"""What a run shows on a terminal or in a log."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from hemicycle.archive.reader import Archive
from hemicycle.core.progress import Progress
from hemicycle.core.wording import clock, counted, some

if TYPE_CHECKING:
    import rich.progress

    from hemicycle.archive.failures import Failure
    from hemicycle.runs.driver.estimate import Estimate
    from hemicycle.runs.driver.request import Summary

_SESSIONS_SHOWN = 5
_SPEAKERS_SHOWN = 8
_FAILURES_SHOWN = 20
_BAR_WIDTH = 24


class _Bars(Progress):
    def __init__(self, bars: "rich.progress.Progress") -> None:
        self._bars = bars

    def begin(self, stage: str, total: float) -> None:
        for task in self._bars.task_ids[:-3]:  # a long run has many batches
            self._bars.remove_task(task)
        self._task = self._bars.add_task(stage, total=total)

    def advance(self, amount: float = 1) -> None:
        self._bars.advance(self._task, amount)


@contextmanager
def progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress()
        return
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True, soft_wrap=True)
    with rich.progress.Progress(console=console, transient=True, speed_estimate_period=600) as bars:
        yield _Bars(bars)


def show_summary(summary: "Summary") -> None:
    archive = Archive(summary.archive)
    sessions = summary.done or summary.unchanged
    for session in archive.table("sessions", sessions[:_SESSIONS_SHOWN]).to_pylist():
        _show_session(session, archive.table("speakers", [session["session"]]).to_pylist())
    if len(sessions) > _SESSIONS_SHOWN:
        click.echo(f"\n... and {counted(len(sessions) - _SESSIONS_SHOWN, 'more session')}")
    click.echo()
    if summary.done:
        pace = f"{summary.media_seconds / summary.seconds:,.0f} times real time"
        amount = f"{counted(len(summary.done), 'session')} ({clock(summary.media_seconds)})"
        click.echo(f"Finished {amount} in {clock(summary.seconds)}, {pace}.")
    for name, extended in summary.extended.items():
        click.echo(f"Added {name} to {counted(len(extended), 'session')}.")
    for change in summary.named:
        click.echo(f"{change}.")
    if "captions" in summary.extended and not summary.named:
        click.echo("For names from the captions, give `hemicycle name` a --register, or no option to list likely ones.")
    if summary.unchanged:
        click.echo(f"Already finished: {counted(len(summary.unchanged), 'session')}.")
    for source, session in summary.duplicates.items():
        click.echo(f"Counted once: {source} is a copy of session {session}.")
    if summary.undated:
        click.echo(
            f"No date: {counted(len(summary.undated), 'session')} ({some(summary.undated)}). "
            "A manifest or the file's name can give it."
        )
    _show_new_and_known(summary.failures, in_table=True)
    click.echo(f"The tables are in {summary.archive}")
    if sessions:
        click.echo(f"To see and hear them: hemicycle report {shlex.quote(summary.archive)}")


def _show_session(session: dict, speakers: list[dict]) -> None:
    notes = [clock(session["duration"]), counted(len(speakers), "speaker")]
    notes += ["incomplete file"] * session["incomplete"]
    if session["audio_channel"] is not None:
        notes.append(f"audio channel {session['audio_channel']} only")
    click.echo(f"\n{click.style(session['session'], bold=True)}  {', '.join(notes)}")
    total = sum(speaker["seconds"] for speaker in speakers)
    speakers.sort(key=lambda speaker: -speaker["seconds"])
    for speaker in speakers[:_SPEAKERS_SHOWN]:
        share = speaker["seconds"] / total
        bar = click.style("#" * round(share * _BAR_WIDTH), fg="cyan")
        turns = counted(speaker["turns"], "turn")
        click.echo(f"  speaker {speaker['speaker']:<4}{clock(speaker['seconds']):>9}{turns:>11}{share:>6.0%}  {bar}")
    if rest := speakers[_SPEAKERS_SHOWN:]:
        click.echo(f"  {counted(len(rest), 'other'):<12}{clock(sum(speaker['seconds'] for speaker in rest)):>9}")


def show_estimate(estimate: "Estimate", cores: int) -> None:
    click.echo(f"To do:      {counted(estimate.sessions, 'session')}, {estimate.media_seconds / 3600:,.2f} hours")
    click.echo(f"Finished:   {counted(estimate.finished, 'session')}")
    click.echo(f"Duplicates: {estimate.duplicates}")
    hours = estimate.core_seconds / 3600
    work = f"about {hours:,.{2 if hours < 1 else 1}f}" if hours >= 0.01 or not hours else "under 0.01"
    click.echo(f"Work:       {work} core-hours")
    click.echo(f"Time:       about {clock(estimate.seconds_on(cores))} on {counted(cores, 'worker')}")
    click.echo(f"Storage:    about {max(estimate.storage_bytes / 1e6, bool(estimate.sessions)):,.0f} MB")
    _show_new_and_known(estimate.failures)


def _show_new_and_known(failures: Sequence["Failure"], in_table: bool = False) -> None:
    show_failures([failure for failure in failures if failure.new], in_table)
    known = [f"{failure}{since_when(failure)}" for failure in failures if not failure.new]
    show_failures(known, in_table, "failed as before")


def since_when(failure: "Failure") -> str:
    return f" (since {failure.since.astimezone():%Y-%m-%d})" if failure.since else ""


def show_failures(failures: Sequence[object], in_table: bool = False, verb: str = "failed") -> None:
    """All of them, unless they can be looked up in the archive."""
    shown = failures[:_FAILURES_SHOWN] if in_table else failures
    if failures:
        click.secho(f"{counted(len(failures), 'input')} {verb}:", fg="red")
    for failure in shown:
        click.echo(f"  {failure}")
    if len(failures) > len(shown):
        click.echo("  The rest are in the `failures` table.")
