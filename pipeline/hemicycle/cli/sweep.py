"""hemicycle sweep"""

from pathlib import Path

import click

from hemicycle.cli.options import engine_options, models_option, scoring_options


@click.command()
@click.argument("grid_file", metavar="GRID.toml", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--out", required=True, metavar="DIR", help="For the results, and the features that later sweeps reuse.")
@scoring_options
@click.option("--voice-model", metavar="auto|mfcc|PATH", help="For the fused method.  [default: the grid's, else auto]")
@click.option("--face-model", metavar="auto|builtin|DIR", help="Likewise.")
@models_option
@engine_options
def sweep(
    grid_file: Path,
    inputs: tuple[str, ...],
    out: str,
    reference: Path,
    collar: float,
    bridge: float,
    voice_model: str | None,
    face_model: str | None,
    models: str | None,
    engine: str,
    address: str | None,
    workers: int | None,
) -> None:
    """Score a grid of settings against references.

    Recordings are decoded once, not once for each combination. Writes GRID.parquet with every score, GRID.md with the
    tables that the grid asks for, and its plots. Examples are in examples/sweeps.
    """
    from hemicycle.cli import display
    from hemicycle.engines import open_engine
    from hemicycle.runs.driver.request import Request
    from hemicycle.runs.sweep import run, views
    from hemicycle.runs.sweep.grid import read_grid
    from hemicycle.runs.sweep.speakers import Conventions

    given = {"voice_model": voice_model, "face_model": face_model}
    grid = read_grid(grid_file, {setting: value for setting, value in given.items() if value})
    views.require_plotting(grid)
    request, conventions = Request.of(inputs, out, {}, None, models), Conventions(collar, bridge)
    with open_engine(engine, address, workers) as opened, display.progress() as progress:
        done = run.sweep(grid, request, reference, conventions, opened, progress)
    if done.results:
        click.echo(views.tables_of(grid, done.results))
        for name, data in views.files_of(grid, done.results, conventions._asdict()).items():
            (request.out / name).write(data)
            click.echo(f"Wrote {request.out / name}")
    else:
        click.echo("Nothing could be scored.")
    display.show_failures(sorted(done.failures))
    if done.failures or not done.results:
        raise SystemExit(1)
