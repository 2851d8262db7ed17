"""hemicycle score"""

from datetime import date
from pathlib import Path

import click

from hemicycle.cli.options import scoring_options, session_filters


@click.command()
@click.argument("archive")
@scoring_options
@session_filters
def score(
    archive: str,
    reference: Path,
    collar: float,
    bridge: float,
    sessions: tuple[str, ...],
    since: date | None,
    until: date | None,
) -> None:
    """Compare an archive's turns with references.

    Prints DER and its parts, JER, DAR, ACP, ASP, TRR, TDR and F_reid in per cent, and stores them in `metrics`.
    """
    from hemicycle.archive.writer import writing
    from hemicycle.core.wording import some
    from hemicycle.runs.stages.score import score_archive
    from hemicycle.scoring.table import figure, markdown_table
    from hemicycle.scoring.tally import HEADINGS

    with writing(archive) as opened:
        scores = score_archive(opened, opened.select(sessions, since, until), reference, collar, bridge)
    tallies = [*scores.sessions.items(), ("All", scores.total)]
    rows = [[name, *map(figure, tally.figures().values())] for name, tally in tallies]
    click.echo(markdown_table(["Session", *HEADINGS.values()], rows))
    click.echo(f"\nCollar {collar:g} s on each side of a boundary; silences under {bridge:g} s bridged.")
    for cause, names in ("no reference", scores.without_reference), ("not in the archive", scores.without_session):
        if names:
            click.echo(f"Not scored, {cause}: {some(names)}")
