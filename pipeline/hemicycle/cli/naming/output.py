"""What `hemicycle name` prints about people."""

import click


def show_people(archive: str) -> None:
    from hemicycle.archive.reader import Archive
    from hemicycle.core.wording import clock

    click.echo(f"{'person':>6} {'time':>10} {'sessions':>8}  name")
    for row in sorted(Archive(archive).table("people").to_pylist(), key=lambda row: -row["seconds"]):
        origin = ": ".join(filter(None, (row["named_by"], row["named_from"])))
        known_as = f"{row['name']}  ({origin})" if row["name"] else "-"
        click.echo(f"{row['person']:>6} {clock(row['seconds']):>10} {row['sessions']:>8}  {known_as}")
    show_suggestions(archive)
    show_conflicts(archive)


def show_suggestions(archive: str) -> None:
    from hemicycle.archive.reader import Archive
    from hemicycle.identity.suggestions import suggestions

    if (opened := Archive(archive)).catalog and (found := suggestions(opened)):
        click.echo("Likely names; --accept takes those with a *, and --accept --person ID takes that person's first:")
        for one in found:
            click.echo(f"{one.person:>6} {' *'[one.is_clear]} {one.name}  ({one.evidence})")


def show_conflicts(archive: str) -> None:
    from hemicycle.archive.reader import Archive
    from hemicycle.identity.history import conflicts

    if (opened := Archive(archive)).catalog and (found := conflicts(opened)):
        click.echo("Sources disagree on these; name the speaker to settle it:")
        for conflict in found:
            click.echo(f"  {conflict}")


def show_tally(archive: str) -> None:
    """How much of the archive has names now, and the open conflicts."""
    from hemicycle.archive.reader import Archive

    people = Archive(archive).table("people").to_pylist()
    named = [row["seconds"] for row in people if row["name"]]
    share = sum(named) / (sum(row["seconds"] for row in people) or 1)
    click.echo(f"Named: {len(named):,} of {len(people):,} people, with {share:.0%} of the speaking time.")
    show_conflicts(archive)
