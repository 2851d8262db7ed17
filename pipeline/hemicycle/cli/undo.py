"""hemicycle undo"""

import click


@click.command(short_help="Take back a decision.")
@click.argument("archive")
@click.argument("number", type=int, required=False)
def undo(archive: str, number: int | None) -> None:
    """Take back the last decision, or the one with this NUMBER in `hemicycle history`.

    A whole list or file is one decision. To restore what was taken back, undo the undo by its number. An erasure
    cannot be undone.
    """
    from hemicycle.runs import revoking

    click.echo(revoking.undo(archive, number))
