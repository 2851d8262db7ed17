"""The decisions that a user types: naming, merging, and correcting turns."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from hemicycle.cli.naming import Way

if TYPE_CHECKING:
    from hemicycle.identity.sources.assignments import Place

Given = dict[str, Any]


def assign(archive: str, given: Given) -> None:
    from hemicycle.identity.decisions.facts import Identity, tidy_name
    from hemicycle.identity.edit import editing
    from hemicycle.identity.operations import times
    from hemicycle.identity.sources.assignments import Assignment

    place, person, name, party = _place(given), given["person"], tidy_name(given["name"] or ""), given["party"]
    if given["no_party"] and party:
        raise click.UsageError("Give --party or --no-party, not both")
    party = "" if given["no_party"] else party and tidy_name(party)
    if not (name or party is not None or (place and person)):
        raise click.UsageError("Give a NAME")
    if given["official_id"] and not name:
        raise click.UsageError("--official-id needs the NAME too")
    if place and name and person:
        raise click.UsageError("Say who it is by NAME or by --person, not both")
    if given["overlap"] and not (place and place.is_stretch):
        raise click.UsageError("--overlap needs --from and --to")
    identity = Identity(name, "user", None, given["official_id"]) if name else None
    with editing(archive) as editor:
        if place and place.is_stretch and place.span:
            wording = f"Gave {times(place.span, place.session)}{', as an overlap,' * given['overlap']} to "
        elif place and (name or person):
            wording = f"Named speaker {place.speaker(editor)[1]} of {place.session} as "
        else:
            wording = "Named " if name else "Set the party of " if party else "Removed the party of "
        editor.describe(wording, Assignment(place, person, identity, party, given["overlap"]).apply(editor))
    click.echo(editor.change)


def _merge(archive: str, given: Given) -> None:
    from hemicycle.identity.operations import merge_people

    click.echo(merge_people(archive, *given["merge"]))


def _clear(archive: str, given: Given) -> None:
    from hemicycle.identity.operations import clear_name

    if not given["person"]:
        raise click.UsageError("--clear needs --person")
    click.echo(clear_name(archive, given["person"]))


def _on_speaker(option: str, operation: str, text: str, **arguments: bool) -> Way:
    def run(archive: str, given: Given) -> None:
        from hemicycle.identity import operations
        from hemicycle.identity.edit import reading

        if not (place := _place(given)):
            raise click.UsageError(f"{option} needs --session, with --speaker or --at")
        click.echo(getattr(operations, operation)(archive, *place.speaker(reading(archive)), **arguments))

    return Way(option, run, [_flag(option, text)], {"--session", "--speaker", "--at"})


def _on_turn(option: str, operation: str, text: str, takes_time: bool = False) -> Way:
    def run(archive: str, given: Given) -> None:
        from hemicycle.identity import operations
        from hemicycle.identity.decisions.turn_editor import TurnEditor
        from hemicycle.identity.edit import reading

        if not given["session"] or (at := given["at"]) is None:
            raise click.UsageError(f"{option} needs --session and --at")
        turn = TurnEditor(reading(archive), given["session"]).turn_at(at)
        arguments = given["session"], turn.speaker, turn.span, *[at] * takes_time
        click.echo(getattr(operations, operation)(archive, *arguments))

    return Way(option, run, [_flag(option, text)], {"--session", "--at"})


def _flag(option: str, text: str) -> Callable:
    return click.option(option, is_flag=True, help=text)


def _place(given: Given) -> "Place | None":
    from hemicycle.identity.sources.assignments import Place

    session, speaker, at, start, end = (given[name] for name in ("session", "speaker", "at", "start", "end"))
    if (start is None) != (end is None):
        raise click.UsageError("--from and --to go together")
    if sum(way is not None for way in (speaker, at, start)) != bool(session):
        raise click.UsageError("Give --session with one of --speaker, --at, or --from and --to")
    return Place(session, speaker, at if start is None else start, end) if session else None


_MERGE = click.option("--merge", nargs=2, metavar="KEPT OTHER", help="Make one person of two, by id or name.")
WAYS = [
    Way("--merge", _merge, [_MERGE]),
    Way("--clear", _clear, [_flag("--clear", "Take a wrong name off the person.")], {"--person"}),
    _on_speaker("--detach", "detach_speaker", "Make the speaker a person of their own."),
    _on_speaker("--chair", "mark_chair", "The speaker presides at this sitting."),
    _on_speaker("--not-chair", "mark_chair", "The speaker does not.", is_chair=False),
    _on_turn("--confirm", "confirm_turn", "The turn at that time is right."),
    _on_turn("--delete", "delete_turn", "The turn at that time is not speech."),
    _on_turn("--split", "split_turn", "Cut the turn in two at that time.", takes_time=True),
]
