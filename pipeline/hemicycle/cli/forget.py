"""hemicycle forget"""

import sys

import click

_YOURS = "Exports, and reports written outside the archive, are yours to delete or write again."


@click.command(short_help="Erase a person or a session for good.")
@click.argument("archive")
@click.option("--person", metavar="ID|NAME", help="Their name, voice and face. Their turns stay, as nobody's.")
@click.option("--session", "sessions", multiple=True, metavar="ID", help="All of this session; may be repeated.")
@click.option("--dry-run", is_flag=True, help="Show who or what would be forgotten; write nothing.")
@click.option("--yes", is_flag=True, help="Do not ask first. Only a terminal is asked.")
def forget(archive: str, person: str | None, sessions: tuple[str, ...], dry_run: bool, yes: bool) -> None:
    """Remove a person or a session from an archive, so that no later run brings them back.

    A person is given by name, id or official id. The recordings themselves are not touched.
    """
    if (person is None) == (not sessions):
        raise click.UsageError("Give either --person or --session")
    from hemicycle.identity.decisions.editor import UnknownPerson
    from hemicycle.runs import revoking

    try:
        subject = None if person is None else revoking.who_is(archive, person)
    except UnknownPerson:
        if dry_run or not revoking.resume_forgetting(archive):
            raise
        click.echo(f"Finished an erasure that had been interrupted. The archive has no person {person!r} now. {_YOURS}")
        return
    what = subject or revoking.which_are(archive, sessions)
    if dry_run:
        click.echo(f"This would forget {what}. Nothing was written.")
        return
    if sys.stdin.isatty() and not yes:
        click.confirm(f"Forget {what}? This cannot be undone", abort=True)
    if subject:
        what = revoking.forget_person(archive, subject.person)
    else:
        revoking.forget_sessions(archive, sessions)
    click.echo(f"Forgot {what}. {_YOURS}")
