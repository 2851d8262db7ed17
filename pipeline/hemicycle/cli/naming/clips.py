"""hemicycle name --clips"""

from typing import Any

import click

from hemicycle.cli.naming import Way
from hemicycle.cli.naming.output import show_tally


def _from_clips(archive: str, given: dict[str, Any]) -> None:
    from hemicycle.archive.writer import writing
    from hemicycle.cli.display import progress
    from hemicycle.core.wording import some
    from hemicycle.engines import open_engine
    from hemicycle.runs.driver.request import models_folder
    from hemicycle.runs.reference_clips import name_from_clips

    with writing(archive) as opened, open_engine() as engine, progress() as shown:
        heard = name_from_clips(opened, given["clips"], models_folder(given["models"]), engine, shown)
    for found, person in heard.found.items():
        click.echo(f"{found}: person {person}")
    if heard.absent:
        click.echo(f"Not heard so far, and kept for later sessions: {some(heard.absent)}")
    show_tally(archive)
    if heard.failed:
        raise SystemExit(1)


WAY = Way(
    "--clips",
    _from_clips,
    [click.option("--clips", metavar="DIR", help="Reference recordings, one subfolder for each person.")],
    {"--models"},
)
