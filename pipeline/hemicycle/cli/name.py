"""hemicycle name"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from hemicycle.cli.options import models_option

if TYPE_CHECKING:
    from hemicycle.archive.reader import Archive
    from hemicycle.identity.decisions.editor import Editor
    from hemicycle.identity.sources.assignments import Place

_ASSIGNMENT = {"NAME", "--person", "--session", "--speaker", "--at", "--from", "--to", "--party", "--official-id"}
_GOES_WITH = {
    "--csv": {"--session"},
    "--list": {"--session"},
    "--clips": {"--models"},
    "--merge": set(),
    "--detach": {"--session", "--speaker", "--at"},
    "--clear": {"--person"},
}


def _time(_context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    from hemicycle.core.spreadsheet.tables import seconds_in

    return seconds_in(text, option.opts[0])


_TIME: dict[str, Any] = {"metavar": "TIME", "callback": _time}


@click.command()
@click.argument("archive")
@click.argument("name", required=False)
@click.option("--person", metavar="ID|NAME", help="The person to name; or, with a place and no NAME, who it is.")
@click.option("--session", metavar="ID")
@click.option("--speaker", type=int, metavar="N", help="This speaker of the session.")
@click.option("--at", **_TIME, help="Whoever speaks at this time: seconds, or h:mm:ss.")
@click.option("--from", "start", **_TIME, help="With --to: just this stretch, whoever was found to speak in it.")
@click.option("--to", "end", **_TIME)
@click.option("--party", metavar="TEXT", help="In that session; with --person alone, in all.")
@click.option("--official-id", metavar="TEXT", help="Tells namesakes apart, and joins spellings.")
@click.option("--merge", nargs=2, metavar="KEPT OTHER", help="Make one person of two, by id or name.")
@click.option("--detach", is_flag=True, help="Make the speaker a person of their own.")
@click.option("--clear", is_flag=True, help="Take a wrong name off the person.")
@click.option("--csv", metavar="FILE", help="Assignments, such as those that the report downloads.")
@click.option("--list", "speaker_list", metavar="FILE", help="An official speaker list: session, name, rough start.")
@click.option("--clips", metavar="DIR", help="Reference recordings, one subfolder for each person.")
@models_option
def name(
    archive: str,
    name: str | None,
    person: str | None,
    session: str | None,
    speaker: int | None,
    at: float | None,
    start: float | None,
    end: float | None,
    party: str | None,
    official_id: str | None,
    merge: tuple[str, str] | None,
    detach: bool,
    clear: bool,
    csv: str | None,
    speaker_list: str | None,
    clips: str | None,
    models: str | None,
) -> None:
    """Put names to people, and correct who is who. With only ARCHIVE, list the people.

    \b
    hemicycle name ARCHIVE "Member 1" --session monday --speaker 3
    hemicycle name ARCHIVE "Member 2" --session monday --from 12:05 --to 12:40
    hemicycle name ARCHIVE --list speakers.csv

    Decisions last through new sessions, --relabel and --reextract.
    """
    given = _given(click.get_current_context())
    mode = next((option for option in _GOES_WITH if option in given), None)
    if extra := sorted(given - {mode} - (_GOES_WITH[mode] if mode else _ASSIGNMENT)):
        raise click.UsageError(f"{extra[0]} does not go with {mode or 'an assignment'}")
    if csv is not None:
        _from_csv(archive, csv, session)
    elif speaker_list is not None:
        _from_list(archive, speaker_list, session)
    elif clips is not None:
        _from_clips(archive, clips, models)
    elif merge:
        _merge(archive, *merge)
    elif detach:
        _detach(archive, _place(session, speaker, at, start, end))
    elif clear:
        _clear(archive, person)
    elif given:
        _assign(archive, _place(session, speaker, at, start, end), person, name, official_id, party)
    else:
        _show_people(archive)


def _given(context: click.Context) -> set[str]:
    """What follows ARCHIVE on the command line, as the help spells it."""
    return {
        parameter.opts[0] if isinstance(parameter, click.Option) else parameter.human_readable_name
        for parameter in context.command.params
        if context.get_parameter_source(str(parameter.name)) == click.core.ParameterSource.COMMANDLINE
    } - {"ARCHIVE"}


def _place(
    session: str | None, speaker: int | None, at: float | None, start: float | None, end: float | None
) -> "Place | None":
    from hemicycle.identity.sources.assignments import Place

    if (start is None) != (end is None):
        raise click.UsageError("--from and --to go together")
    if sum(way is not None for way in (speaker, at, start)) != bool(session):
        raise click.UsageError("Give --session with one of --speaker, --at, or --from and --to")
    return Place(session, speaker, at if start is None else start, end) if session else None


def _assign(
    archive: str,
    place: "Place | None",
    person: str | None,
    name: str | None,
    official_id: str | None,
    party: str | None,
) -> None:
    from hemicycle.identity.decisions.roster import Identity, tidy_name
    from hemicycle.identity.sources.assignments import Assignment

    name = tidy_name(name or "")
    if not (name or party or (place and person)):
        raise click.UsageError("Give a NAME")
    if official_id and not name:
        raise click.UsageError("--official-id needs the NAME too")
    if place and name and person:
        raise click.UsageError("Say who it is by NAME or by --person, not both")
    assignment = Assignment(place, person, Identity(name, "user", None, official_id) if name else None, party)
    with _editing(archive) as (opened, editor):
        changed = assignment.apply(editor, _durations(opened))
    _show_people(archive, changed)


def _merge(archive: str, kept: str, other: str) -> None:
    with _editing(archive) as (_, editor):
        merged = editor.merge(editor.person(kept), editor.person(other))
    _show_people(archive, merged)


def _detach(archive: str, place: "Place | None") -> None:
    if not place:
        raise click.UsageError("--detach needs --session, with --speaker or --at")
    with _editing(archive) as (_, editor):
        detached = editor.detach(place.speaker(editor))
    _show_people(archive, detached)


def _clear(archive: str, person: str | None) -> None:
    if not person:
        raise click.UsageError("--clear needs --person")
    with _editing(archive) as (_, editor):
        editor.clear(cleared := editor.person(person))
    _show_people(archive, cleared)


def _from_csv(archive: str, path: str, session: str | None) -> None:
    from hemicycle.core.progress import counted
    from hemicycle.identity.sources.assignments import apply_file

    with _editing(archive) as (opened, editor):
        applied = apply_file(path, session, editor, _durations(opened), opened.days())
    click.echo(f"Applied {counted(applied, 'row')}. {_tally(opened)}")


def _from_list(archive: str, path: str, session: str | None) -> None:
    from hemicycle.cli.display import progress
    from hemicycle.core.progress import clock, counted, some
    from hemicycle.identity.sources.lists.naming import apply_list
    from hemicycle.identity.sources.lists.reading import read_list

    with _editing(archive) as (opened, editor), progress() as shown:
        outcomes = apply_list(read_list(path, session, opened), editor, shown)
    for outcome in outcomes:
        if outcome.offset is None:
            click.echo(f"{outcome.session}: the list's times do not fit this recording, so nobody was named")
            continue
        start = "-" * (round(outcome.offset) < 0) + clock(abs(outcome.offset))
        click.echo(
            f"{outcome.session}: named {counted(outcome.named, 'speaker')}; the recording starts at {start} by the list"
        )
        if outcome.overruled:
            click.echo(f"  Left as they were, by earlier decisions: {counted(outcome.overruled, 'speaker')}")
        if outcome.unmatched:
            click.echo(f"  No sure match for: {some(outcome.unmatched)}")
    click.echo(_tally(opened))
    if any(outcome.offset is None for outcome in outcomes):
        raise SystemExit(1)


def _from_clips(archive: str, folder: str, models: str | None) -> None:
    from hemicycle.archive.writer import writing
    from hemicycle.cli.display import progress
    from hemicycle.core.progress import some
    from hemicycle.engines import open_engine
    from hemicycle.runs.driver.request import models_folder
    from hemicycle.runs.reference_clips import name_from_clips

    with writing(archive) as opened, open_engine() as engine, progress() as shown:
        heard = name_from_clips(opened, folder, models_folder(models), engine, shown)
    for found, person in heard.found.items():
        click.echo(f"{found}: person {person}")
    if heard.absent:
        click.echo(f"Not heard so far, and kept for later sessions: {some(heard.absent)}")
    click.echo(_tally(opened))
    if heard.failed:
        raise SystemExit(1)


@contextmanager
def _editing(archive: str) -> Iterator[tuple["Archive", "Editor"]]:
    from hemicycle.archive.writer import writing
    from hemicycle.identity.edit import editing

    with writing(archive) as opened, editing(opened) as editor:
        yield opened, editor


def _durations(archive: "Archive") -> dict[str, float]:
    return {session: archive.catalog[session].recording.duration for session in archive.finished_keys()}


def _show_people(archive: str, only: int | None = None) -> None:
    from hemicycle.archive.reader import Archive
    from hemicycle.core.progress import clock

    click.echo(f"{'person':>6} {'time':>10} {'sessions':>8}  name")
    for row in sorted(Archive(archive).table("people").to_pylist(), key=lambda row: -row["seconds"]):
        if only in (None, row["person"]):
            origin = ": ".join(filter(None, (row["named_by"], row["named_from"])))
            known_as = f"{row['name']}  ({origin})" if row["name"] else "-"
            click.echo(f"{row['person']:>6} {clock(row['seconds']):>10} {row['sessions']:>8}  {known_as}")


def _tally(archive: "Archive") -> str:
    people = archive.table("people").to_pylist()
    named = [row["seconds"] for row in people if row["name"]]
    share = sum(named) / (sum(row["seconds"] for row in people) or 1)
    return f"Named: {len(named):,} of {len(people):,} people, with {share:.0%} of the speaking time."
