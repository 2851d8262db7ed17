"""hemicycle status"""

import click


@click.command()
@click.argument("archive")
def status(archive: str) -> None:
    """Show what an archive holds, and what is left to do."""
    from hemicycle.archive.failures import read_failures
    from hemicycle.archive.reader import Archive
    from hemicycle.archive.store import FeatureStore
    from hemicycle.cli.display import show_failures
    from hemicycle.core.progress import clock, counted

    opened = Archive(archive)
    finished, failures, store = opened.finished_keys(), read_failures(opened), FeatureStore(opened.root)
    sessions = opened.table("sessions").select(["duration", "speech_seconds", "speakers"]).to_pydict()
    waiting = [
        entry
        for entry in opened.catalog.kept()
        if not entry.is_finished(finished) and entry.file.address not in failures
    ]
    click.echo(f"Archive:  {opened.root}")
    click.echo(f"Made by:  {opened.recipe or 'no method yet'}")
    click.echo(f"Finished: {counted(len(finished), 'session')}, {clock(sum(sessions['duration']))}")
    click.echo(f"Speech:   {clock(sum(sessions['speech_seconds']))} by {counted(sum(sessions['speakers']), 'speaker')}")
    click.echo(f"People:   {len(opened.table('people')):,}")
    if waiting:
        chunks = sum(len(entry.spans()) for entry in waiting)
        extracted = chunks - sum(len(store.missing_spans(entry)) for entry in waiting)
        click.echo(
            f"Waiting:  {counted(len(waiting), 'session')}; {extracted:,} of {counted(chunks, 'chunk')} extracted"
        )
    show_failures(list(failures.values()), in_table=True)
