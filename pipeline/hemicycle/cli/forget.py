"""hemicycle forget"""

import sys

import click


@click.command()
@click.argument("archive")
@click.option("--person", metavar="ID|NAME", help="Their name, voice and face. Their turns stay, as nobody's.")
@click.option("--session", "sessions", multiple=True, metavar="ID", help="All of this session; may be repeated.")
@click.option("--yes", is_flag=True, help="Do not ask first. Only a terminal is asked.")
def forget(archive: str, person: str | None, sessions: tuple[str, ...], yes: bool) -> None:
    """Remove a person or a session from an archive, so that no later run brings them back.

    The recordings themselves are not touched.
    """
    if (person is None) == (not sessions):
        raise click.UsageError("Give either --person or --session")
    from hemicycle.archive.writer import writing
    from hemicycle.core.progress import counted
    from hemicycle.engines import open_engine
    from hemicycle.identity.erasure import forget_person, forget_sessions
    from hemicycle.runs.stages.erase import StoredFeatureEraser

    what = f"person {person}" if person else f"{counted(len(sessions), 'session')} ({', '.join(sessions)})"
    if sys.stdin.isatty() and not yes:
        click.confirm(f"Forget {what}? This cannot be undone", abort=True)
    with writing(archive) as opened, open_engine() as engine:
        eraser = StoredFeatureEraser(opened, engine)
        if person is None:
            forget_sessions(opened, sessions, eraser)
        else:
            what += f", who spoke in {counted(len(forget_person(opened, person, eraser)), 'session')}"
    click.echo(f"Forgot {what}. Exports, and reports written outside the archive, are yours to delete or write again.")
