"""hemicycle review"""

import click


@click.command()
@click.argument("archive")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def review(archive: str, port: int, no_browser: bool) -> None:
    """Name speakers and correct turns in the browser. Every edit is saved at once, and can be undone."""
    import time
    import webbrowser
    from contextlib import suppress

    from hemicycle.archive.reader import Archive
    from hemicycle.report.review.server import serving

    with serving(Archive(archive), port) as address, suppress(KeyboardInterrupt):
        click.echo(f"Open {address}index.html")
        click.echo("Every edit is saved at once. Press Ctrl-C to stop.", err=True)
        if not no_browser:
            webbrowser.open(f"{address}index.html")
        while True:
            time.sleep(60)
