"""hemicycle history"""

import click


@click.command(short_help="List the decisions about names, turns and erasures.")
@click.argument("archive")
def history(archive: str) -> None:
    """List the decisions about names, turns and erasures, the oldest first, with their local time and source."""
    from hemicycle.archive.reader import Archive
    from hemicycle.identity.history import history as decisions

    items = decisions(Archive(archive))
    click.echo(f"{'number':>6}  {'time':19}  {'source':9}  decision" if items else "No decisions have been made yet.")
    for item in items:
        undone = f"  [taken back by {item.undone_by}]" if item.undone_by else ""
        click.echo(
            f"{item.number:>6}  {item.time.astimezone():%Y-%m-%d %H:%M:%S}  {item.source:9}  {item.text}{undone}"
        )
