"""The grid file: which settings to try, and which tables and plots to make of the scores."""

import itertools
import math
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, ValidationError, convert, field

from hemicycle.core.settings import MODEL_SETTINGS, Choices, Section, merged, settings_from
from hemicycle.errors import UsageError
from hemicycle.interfaces.method import FaceClustering
from hemicycle.interfaces.registry import method_named
from hemicycle.scoring.tally import HEADINGS

SESSION = "session"  # tables and plots can use it like an axis
VOICE_MODEL = "voice_model_used"
MOST_POINTS = 100_000


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    rows: Annotated[list[str], Meta(min_length=1)]
    columns: list[str] = []
    metrics: Annotated[list[str], Meta(min_length=1)] = field(default_factory=lambda: ["der"])
    where: dict[str, Any] = {}
    deviation: bool = False


class Plot(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    x: str
    lines: list[str] = []
    metric: str = "der"
    where: dict[str, Any] = {}


class _GridFile(Struct, frozen=True, forbid_unknown_fields=True):
    grid: Annotated[dict[str, Any], Meta(min_length=1)]
    subject: Literal["speakers", "faces"] = "speakers"
    settings: Choices = {}
    tables: list[Table] = []
    plots: list[Plot] = []


class Excerpts(Section, frozen=True):
    """What a sweep of faces can vary besides the method's settings."""

    faces: Annotated[int, Meta(ge=2)] | None = None  # people in each excerpt; None: the whole session
    true_threads: bool = False


@dataclass(frozen=True, eq=False)
class Point:
    labels: dict[str, str]  # its value on each axis
    choices: Choices
    count_given: bool  # each session's number of speakers is taken from its reference
    excerpts: Excerpts


@dataclass(frozen=True)
class Grid:
    name: str
    subject: str
    axes: list[str]
    points: list[Point]
    tables: list[Table]
    plots: list[Plot]


def read_grid(path: Path, overrides: Choices) -> Grid:
    """Every point's settings, and every name that the tables and plots use, are checked before any work is done."""
    try:
        file = convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), _GridFile)
        axes = dict(_axes(file.grid))
        if (size := math.prod(map(len, axes.values()))) > MOST_POINTS:
            raise ValueError(f"it has {size:,} combinations, and the limit is {MOST_POINTS:,}")
        base = merged(file.settings, overrides)
        combinations = (dict(zip(axes, labels, strict=True)) for labels in itertools.product(*axes.values()))
        points = [
            _point(labels, reduce(merged, (axes[axis][label] for axis, label in labels.items()), base), file.subject)
            for labels in combinations
        ]
        views: list[Table | Plot] = [*file.tables, *file.plots]
        for view in views:
            _check(view, axes)
    except (OSError, ValueError, ValidationError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from error
    tables = file.tables or [Table("Every combination", list(axes), metrics=["der", "jer", "dar", "f_reid"])]
    return Grid(path.stem, file.subject, list(axes), points, tables, file.plots)


def conditions(where: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """The label that each axis must have."""
    found: dict[str, str] = {}
    for name, value in where.items():
        found |= conditions(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: _label(value)}
    return found


def _axes(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Choices]]]:
    """Each axis with the settings of each of its labels: a setting's list of values, or a table of named variants."""
    for key, values in table.items():
        name = prefix + key
        if not values or not isinstance(values, list | dict):
            raise ValueError(f"the axis {name} needs a list of values, or a table of named groups of settings")
        if name in (SESSION, VOICE_MODEL, *HEADINGS):
            raise ValueError(f"an axis cannot be called {name}, which is a column of the results")
        if isinstance(values, list):
            yield name, {_label(value): _nested(name, value) for value in values}
        elif all(isinstance(variant, dict) for variant in values.values()):
            yield name, values
        else:
            yield from _axes(values, f"{name}.")


def _label(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _nested(name: str, value: object) -> Choices:
    first, _, rest = name.partition(".")
    return {first: _nested(rest, value) if rest else value}


def _point(labels: dict[str, str], choices: Choices, subject: str) -> Point:
    own = Excerpts.__struct_fields__ if subject == "faces" else ()
    excerpts = convert({name: choices.pop(name) for name in own if name in choices}, Excerpts)
    count_given = choices.get("speakers") == "reference"
    if choices.get("speakers") in ("auto", "reference"):
        del choices["speakers"]
    settings = settings_from(choices, ", ".join(f"{axis} = {label}" for axis, label in labels.items()))
    method = method_named(settings.method)
    for setting in MODEL_SETTINGS.keys() - method.model_settings:  # a run would refuse it
        choices.pop(setting, None)
    if subject == "faces" and (not issubclass(method, FaceClustering) or settings.modality == "audio"):
        raise ValueError('subject = "faces" needs the picture, and a method whose faces can be scored alone')
    return Point(labels, choices, count_given, excerpts)


def _check(view: Table | Plot, axes: dict[str, dict[str, Choices]]) -> None:
    used = [*view.rows, *view.columns] if isinstance(view, Table) else [view.x, *view.lines]
    where = conditions(view.where)
    for axis in (*used, *where):
        if axis != SESSION and axis not in axes:
            raise ValueError(f"{view.title!r} uses {axis}, but the axes are {', '.join([*axes, SESSION])}")
    for axis, label in where.items():
        if axis != SESSION and label not in axes[axis]:
            raise ValueError(f"{view.title!r} asks for {axis} = {label}, but that axis has {', '.join(axes[axis])}")
    for metric in view.metrics if isinstance(view, Table) else [view.metric]:
        if metric not in HEADINGS:
            raise ValueError(f"{view.title!r} asks for {metric}, but the metrics are {', '.join(HEADINGS)}")
