"""The decisions that a user types: naming, merging, and correcting turns."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from hemicycle.cli.naming import Way

if TYPE_CHECKING:
    from hemicycle.identity.sources.assignments import Spot

Given = dict[str, Any]


def assign(archive: str, given: Given) -> None:
    from hemicycle.identity import by_hand

    if given["no_party"] and given["party"]:
        raise click.UsageError("Give --party or --no-party, not both")
    party = "" if given["no_party"] else given["party"]
    who = given["name"], given["person"], _place(given)
    click.echo(by_hand.assign(archive, *who, party, given["official_id"], given["overlap"]))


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


def _place(given: Given) -> "Spot | None":
    from hemicycle.identity.by_hand import place_of

    return place_of(*(given[name] for name in ("session", "speaker", "at", "start", "end")))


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
