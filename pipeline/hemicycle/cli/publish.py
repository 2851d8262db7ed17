"""hemicycle publish"""

import click


@click.command()
@click.argument("archive")
@click.option("--to", required=True, metavar="DIR", help="A new or empty folder or s3:// prefix, or an earlier copy.")
def publish(archive: str, to: str) -> None:
    """Write the tables for others to use, with a data dictionary.

    The copy has no biometric data, no paths and no addresses of recordings. It does hold names, parties, any words or
    captions, and the columns of the register and the manifest, with the web links in them.
    """
    from hemicycle.archive.publishing import DICTIONARY, write_public_copy
    from hemicycle.archive.reader import Archive
    from hemicycle.core.storage import Location
    from hemicycle.runs.revoking import refuse_half_erased

    opened, folder = Archive(archive), Location.of(to)
    refuse_half_erased(opened)
    for table, rows in write_public_copy(opened, folder).items():
        click.echo(f"{table:<12}{rows:>12,} {'row' if rows == 1 else 'rows'}")
    click.echo(f"Published to {folder}; {DICTIONARY} there explains each column.")
