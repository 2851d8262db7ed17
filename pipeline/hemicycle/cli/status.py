"""hemicycle status"""

import click

from hemicycle.cli.machine import json_option, show_json


@click.command()
@click.argument("archive")
@json_option
def status(archive: str, as_json: bool) -> None:
    """Show what an archive holds, and what is left to do."""
    from hemicycle.archive.reader import Archive
    from hemicycle.cli.display import show_failures, since_when
    from hemicycle.core.wording import clock, counted
    from hemicycle.runs.status import status_of

    now = status_of(Archive(archive))
    if as_json:
        show_json(now, omit=["new"])
        return
    undated = f"; {now.undated:,} without a date" if now.undated else ""
    click.echo(f"Archive:  {now.archive}")
    click.echo(f"Made by:  {now.made_by or 'no method yet'}")
    click.echo(f"Finished: {counted(now.finished, 'session')}, {clock(now.media_seconds)}{undated}")
    click.echo(f"Speech:   {clock(now.speech_seconds)} by {counted(now.speakers, 'speaker')}")
    click.echo(f"People:   {now.people:,}")
    if now.waiting:
        extracted = f"{now.chunks_extracted:,} of {counted(now.chunks, 'chunk')} extracted"
        click.echo(f"Waiting:  {counted(now.waiting, 'session')}; {extracted}")
    show_failures([f"{one}{since_when(one)}" for one in now.failures], in_table=True)
