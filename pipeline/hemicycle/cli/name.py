"""hemicycle name"""

from typing import Any

import click

from hemicycle.cli.naming import assignments, by_hand, clips, lists, members, records
from hemicycle.cli.naming.output import show_people
from hemicycle.cli.options import models_option, together

WAYS = [
    *by_hand.WAYS,
    assignments.WAY,
    lists.WAY,
    records.WAY,
    clips.WAY,
    *members.WAYS,
]
_PLACE = {"--session", "--speaker", "--at", "--from", "--to", "--overlap"}
_ASSIGNMENT = {"NAME", "--person", "--party", "--no-party", "--official-id", *_PLACE}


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
@click.option("--overlap", is_flag=True, help="Others who speak in the stretch keep their turns.")
@click.option("--party", metavar="TEXT", help="In that session; with --person alone, in all.")
@click.option("--no-party", is_flag=True, help="Remove the party, in the same way.")
@click.option("--official-id", metavar="TEXT", help="Tells namesakes apart, and joins spellings.")
@together(*(option for way in WAYS for option in way.options))
@models_option
def name(archive: str, **values: Any) -> None:
    """Put names to people, and correct who is who. With only ARCHIVE, list the people.

    \b
    hemicycle name ARCHIVE "Member 1" --session monday --speaker 3
    hemicycle name ARCHIVE "Member 2" --session monday --from 12:05 --to 12:40
    hemicycle name ARCHIVE --list speakers.csv

    Decisions last through new sessions, --relabel and --reextract. `hemicycle undo` takes one back.
    """
    given = _given(click.get_current_context())
    way = next((way for way in WAYS if way.chosen_by in given), None)
    if extra := sorted(given - ({way.chosen_by, *way.goes_with} if way else _ASSIGNMENT)):
        raise click.UsageError(f"{extra[0]} does not go with {way.chosen_by if way else 'an assignment'}")
    if way:
        way.run(archive, values)
    elif given:
        by_hand.assign(archive, values)
    else:
        show_people(archive)


def _given(context: click.Context) -> set[str]:
    """What follows ARCHIVE on the command line, as the help spells it."""
    return {
        parameter.opts[0] if isinstance(parameter, click.Option) else parameter.human_readable_name
        for parameter in context.command.params
        if context.get_parameter_source(str(parameter.name)) == click.core.ParameterSource.COMMANDLINE
    } - {"ARCHIVE"}
