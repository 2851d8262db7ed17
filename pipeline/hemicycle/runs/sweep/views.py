"""A sweep's results as Parquet, Markdown tables and plots. Cells and points are means over the trials that match."""

import io
import math
import statistics
from collections.abc import Mapping, Sequence
from importlib.util import find_spec

import pyarrow as pa
import pyarrow.parquet as pq

from hemicycle.core.extras import missing_extra
from hemicycle.runs.sweep.grid import SESSION, VOICE_MODEL, Grid, Plot, Table, conditions
from hemicycle.runs.sweep.run import Result
from hemicycle.scoring.table import figure, markdown_table, plain
from hemicycle.scoring.tally import HEADINGS

Labels = tuple[str, ...]
_MARKERS = "os^Dv<>P"


def require_plotting(grid: Grid) -> None:
    if grid.plots and not find_spec("matplotlib"):
        raise missing_extra("Plotting", "plots")


def files_of(grid: Grid, results: Sequence[Result], conventions: Mapping[str, float]) -> dict[str, bytes]:
    """Each file to write, by name."""
    plots = {f"{grid.name}-{number}.png": _png(plot, results) for number, plot in enumerate(grid.plots, 1)}
    pictures = "".join(f"\n![{plain(plot.title)}](<{name}>)\n" for plot, name in zip(grid.plots, plots, strict=True))
    page = tables_of(grid, results) + pictures
    return {f"{grid.name}.parquet": _parquet(grid, results, conventions), f"{grid.name}.md": page.encode(), **plots}


def tables_of(grid: Grid, results: Sequence[Result]) -> str:
    """The grid's tables, as Markdown."""
    parts = [f"## {plain(table.title)}\n\n{_markdown(table, results)}\n" for table in grid.tables]
    if models := sorted({str(result[VOICE_MODEL]) for result in results} - {""}):
        parts.append(f"Voice model: {plain(', '.join(models))}\n")
    return "\n".join(parts)


def _parquet(grid: Grid, results: Sequence[Result], conventions: Mapping[str, float]) -> bytes:
    columns = dict.fromkeys([*grid.axes, SESSION, VOICE_MODEL], pa.string())
    columns |= dict.fromkeys([*HEADINGS, *conventions], pa.float64())
    rows = [{**result, **conventions} for result in results]
    arrays = [pa.array([row[name] for row in rows], kind, from_pandas=True) for name, kind in columns.items()]
    buffer = io.BytesIO()
    pq.write_table(pa.table(arrays, list(columns)), buffer, compression="zstd")
    return buffer.getvalue()


def _grouped(results: Sequence[Result], axes: Sequence[str]) -> dict[Labels, list[Result]]:
    groups: dict[Labels, list[Result]] = {}
    for result in results:
        groups.setdefault(tuple(str(result[axis]) for axis in axes), []).append(result)
    return groups


def _matching(results: Sequence[Result], view: Table | Plot) -> list[Result]:
    wanted = conditions(view.where)
    return _grouped(results, list(wanted)).get(tuple(wanted.values()), [])


def _mean_and_deviation(results: Sequence[Result], metric: str) -> tuple[float, float]:
    values = [value for result in results if not math.isnan(value := float(result[metric]))]
    return (statistics.fmean(values), statistics.pstdev(values)) if values else (math.nan, math.nan)


def _markdown(table: Table, results: Sequence[Result]) -> str:
    def cell(trials: Sequence[Result], metric: str) -> str:
        mean, deviation = _mean_and_deviation(trials, metric)
        return figure(mean, 1) + (f" ± {figure(deviation, 1)}" if table.deviation and not math.isnan(mean) else "")

    chosen = _matching(results, table)
    columns = [(labels, metric) for labels in _grouped(chosen, table.columns) for metric in table.metrics]
    named = len(table.metrics) > 1 or not table.columns
    header = [", ".join([*labels, HEADINGS[metric]] if named else labels) for labels, metric in columns]
    rows = []
    for row_labels, trials in _grouped(chosen, table.rows).items():
        cells = _grouped(trials, table.columns)
        rows.append([*row_labels, *(cell(cells.get(labels, []), metric) for labels, metric in columns)])
    return markdown_table([*table.rows, *header], rows, len(table.rows))


def _png(plot: Plot, results: Sequence[Result]) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    buffer = io.BytesIO()
    with rc_context({"text.parse_math": False}):
        picture = Figure((6.4, 3.8), dpi=110, layout="constrained")
        axes = picture.add_subplot(title=plot.title, xlabel=plot.x, ylabel=HEADINGS[plot.metric])
        for number, (labels, trials) in enumerate(_grouped(_matching(results, plot), plot.lines).items()):
            means = {x: _mean_and_deviation(rows, plot.metric)[0] for (x,), rows in _grouped(trials, [plot.x]).items()}
            axes.plot(
                list(means), list(means.values()), marker=_MARKERS[number % len(_MARKERS)], label=", ".join(labels)
            )
        if plot.lines:
            axes.legend(frameon=False)
        axes.grid(alpha=0.3)
        picture.savefig(buffer, format="png")
    return buffer.getvalue()
