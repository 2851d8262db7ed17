"""Comparing archives."""

import pyarrow.parquet as pq

from hemicycle.core.storage import Location

RESULTS = ["sessions", "turns", "speakers", "people", "shots", "tracks", "private/prints", "private/points"]
CHUNKS = 9  # in the recordings of conftest.py


def results(place):
    """Every row as a direct reader finds it, so duplicates and the rows of unfinished sessions would show."""
    root = Location.of(place)
    tables = {name: pq.read_table((root / name).path, filesystem=root.filesystem) for name in RESULTS}
    tables["sessions"] = tables["sessions"].drop_columns("source")
    return {name: table.to_pylist() for name, table in tables.items()}


def stored_chunks(place):
    """Each with the time when it was written."""
    files = (Location.of(place) / "private/features").entries(recursive=True)
    return {file.path.rpartition("features/")[2]: file.mtime_ns for file in files if file.extension == "npz"}


def upload(folder, prefix):
    for file in folder.iterdir():
        Location.of(f"{prefix}/{file.name}").write(file.read_bytes())
    return prefix
