"""hemicycle name"""

from typing import TYPE_CHECKING, Any

import click

from hemicycle.cli.options import models_option

if TYPE_CHECKING:
    from hemicycle.archive.writer import Writer
    from hemicycle.curation.assignments import Place

_ONE_ASSIGNMENT = {"name", "person", "session", "speaker", "at", "start", "end", "party", "official_id"}
_GOES_WITH = {
    "csv": {"session"},
    "list": {"session"},
    "clips": {"models"},
    "merge": set(),
    "detach": {"session", "speaker", "at"},
    "clear": {"person"},
}
_SPELT = {"name": "NAME", "start": "--from", "end": "--to", "official_id": "--official-id"}
_NAMES_SHOWN = 5


def _time(_context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    from hemicycle.spreadsheet.tables import Row

    return Row(option.opts[0], {"the time": text}, {}).seconds("the time")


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
@click.option("--list", metavar="FILE", help="An official speaker list: session, name, rough start.")
@click.option("--clips", metavar="DIR", help="Reference recordings, one subfolder for each person.")
@models_option
def name(archive: str, **options: Any) -> None:
    """Put names to people, and correct who is who. With only ARCHIVE, list the people.

    \b
    hemicycle name ARCHIVE "Member 1" --session monday --speaker 3
    hemicycle name ARCHIVE "Member 2" --session monday --from 12:05 --to 12:40
    hemicycle name ARCHIVE --list speakers.csv

    Decisions last through new sessions, --relabel and --reextract.
    """
    given = {key for key, value in options.items() if value is not None and value is not False}
    mode = next((key for key in _GOES_WITH if key in given), None)
    if extra := sorted(given - {mode} - (_GOES_WITH[mode] if mode else _ONE_ASSIGNMENT)):
        other = f"--{mode}" if mode else "an assignment"
        raise click.UsageError(f"{_SPELT.get(extra[0], f'--{extra[0]}')} does not go with {other}")
    if not given:
        _show_people(archive)
        return
    from hemicycle.archive.writer import writing

    with writing(archive) as opened:
        if mode == "list":
            _from_list(opened, options["list"], options["session"])
        elif mode == "clips":
            _from_clips(opened, options["clips"], options["models"])
        else:
            _by_hand(opened, mode, options)


def _by_hand(archive: "Writer", mode: str | None, options: dict[str, Any]) -> None:
    from hemicycle.curation.assignments import Assignment, apply_file
    from hemicycle.curation.edit import editing
    from hemicycle.people.roster import Identity, tidy_name
    from hemicycle.progress import counted

    durations = {session: archive.catalog[session].recording.duration for session in archive.finished_keys()}
    place, text = None if mode == "csv" else _place(options), tidy_name(options["name"] or "")
    if not (mode or text or options["party"] or (place and options["person"])):
        raise click.UsageError("Give a NAME")
    if options["official_id"] and not text:
        raise click.UsageError("--official-id needs the NAME too")
    if place and text and options["person"]:
        raise click.UsageError("Say who it is by NAME or by --person, not both")
    with editing(archive) as editor:
        if mode == "csv":
            applied = apply_file(options["csv"], options["session"], editor, durations, archive.days())
        elif mode == "merge":
            person = editor.merge(*map(editor.person, options["merge"]))
        elif mode == "detach":
            if not place:
                raise click.UsageError("--detach needs --session, with --speaker or --at")
            person = editor.detach(place.speaker(editor))
        elif mode == "clear":
            if not options["person"]:
                raise click.UsageError("--clear needs --person")
            editor.clear(person := editor.person(options["person"]))
        else:
            identity = Identity(text, "user", None, options["official_id"]) if text else None
            person = Assignment(place, options["person"], identity, options["party"]).apply(editor, durations)
    if mode == "csv":
        click.echo(f"Applied {counted(applied, 'row')}. {_tally(archive)}")
    else:
        _show_people(archive.root.uri, person)


def _place(options: dict[str, Any]) -> "Place | None":
    from hemicycle.curation.assignments import Place

    if (options["start"] is None) != (options["end"] is None):
        raise click.UsageError("--from and --to go together")
    ways = [key for key in ("speaker", "at", "start") if options[key] is not None]
    if len(ways) != bool(options["session"]):
        raise click.UsageError("Give --session with one of --speaker, --at, or --from and --to")
    start = options["at"] if options["start"] is None else options["start"]
    return Place(options["session"], options["speaker"], start, options["end"]) if ways else None


def _from_list(archive: "Writer", path: str, session: str | None) -> None:
    from hemicycle.cli.display import progress
    from hemicycle.curation.edit import editing
    from hemicycle.curation.list_files import read_list
    from hemicycle.curation.speaker_lists import apply_list
    from hemicycle.progress import clock, counted

    sittings = read_list(path, session, archive)
    with editing(archive) as editor, progress() as shown:
        outcomes = apply_list(sittings, editor, shown)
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
            click.echo(f"  No sure match for: {_some(outcome.unmatched)}")
    click.echo(_tally(archive))
    if any(outcome.offset is None for outcome in outcomes):
        raise SystemExit(1)


def _from_clips(archive: "Writer", folder: str, models: str | None) -> None:
    from hemicycle.cli.display import progress
    from hemicycle.curation.reference_clips import apply_clips
    from hemicycle.driver.request import models_folder
    from hemicycle.engines import open_engine

    with open_engine() as engine, progress() as shown:
        heard = apply_clips(archive, folder, models_folder(models), engine, shown)
    for found, person in heard.found.items():
        click.echo(f"{found}: person {person}")
    if heard.absent:
        click.echo(f"Not heard so far, and kept for later sessions: {_some(heard.absent)}")
    click.echo(_tally(archive))
    if heard.failed:
        raise SystemExit(1)


def _show_people(archive: str, only: int | None = None) -> None:
    from hemicycle.archive.reader import Archive
    from hemicycle.progress import clock

    click.echo(f"{'person':>6} {'time':>10} {'sessions':>8}  name")
    for row in sorted(Archive(archive).table("people").to_pylist(), key=lambda row: -row["seconds"]):
        if only in (None, row["person"]):
            origin = ": ".join(filter(None, (row["named_by"], row["named_from"])))
            known_as = f"{row['name']}  ({origin})" if row["name"] else "-"
            click.echo(f"{row['person']:>6} {clock(row['seconds']):>10} {row['sessions']:>8}  {known_as}")


def _tally(archive: "Writer") -> str:
    people = archive.table("people").to_pylist()
    named = [row["seconds"] for row in people if row["name"]]
    share = sum(named) / (sum(row["seconds"] for row in people) or 1)
    return f"Named: {len(named):,} of {len(people):,} people, with {share:.0%} of the speaking time."


def _some(names: list[str]) -> str:
    return "; ".join(names[:_NAMES_SHOWN]) + f"; and {len(names) - _NAMES_SHOWN} more" * (len(names) > _NAMES_SHOWN)
