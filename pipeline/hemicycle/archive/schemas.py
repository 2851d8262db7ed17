"""The archive's tables.

A column or a table may be added freely: it is null or empty in older archives. Any other change that an older reader
would misread needs a new FORMAT_VERSION, and a step in `migrations`.
"""

import pyarrow as pa

FORMAT_VERSION = 2
FOUND_TURNS = "private/found"  # the turns as the method found them, on which decisions are replayed
RECORDED_SPEECHES = "private/recorded"  # the speeches of every record, also those that were replaced or undone
REPORT_FOLDER = "private/report"  # it holds voices and faces, so it belongs where `forget` reaches

_TEXT, _REAL, _COUNT = pa.string(), pa.float64(), pa.int32()
_SPAN = [("session", _TEXT), ("start", _REAL), ("end", _REAL)]
_SPEAKER = [("session", _TEXT), ("speaker", _COUNT)]
_TURN = [*_SPAN, ("speaker", _COUNT), ("confidence", _REAL), ("on_screen", pa.bool_())]
_SPEECH = [*_SPAN, ("speaker", _COUNT), ("text", _TEXT), ("record", _TEXT), ("number", _COUNT), ("agreement", _REAL)]
_VECTOR = pa.list_(pa.float32())

_COLUMNS = {
    "sessions": [
        ("session", _TEXT),
        ("source", _TEXT),
        ("started_at", pa.timestamp("us", "UTC")),
        ("date", pa.date32()),  # the day where the sitting was held
        ("duration", _REAL),
        ("speech_seconds", _REAL),
        ("speakers", _COUNT),
        ("method", _TEXT),
        ("modality", _TEXT),
        ("voice_model", _TEXT),
        ("face_model", _TEXT),  # null where no picture was used
        ("projection", _COUNT),
        ("audio_track", _COUNT),
        ("audio_channel", _COUNT),
        ("audio_language", _TEXT),
        ("incomplete", pa.bool_()),
        ("extra", pa.map_(_TEXT, _TEXT)),
        ("key", _TEXT),  # names the features that the labels came from
    ],
    "turns": _TURN,
    "speakers": [
        *_SPEAKER,
        ("person", _COUNT),
        ("party", _TEXT),
        ("seconds", _REAL),
        ("turns", _COUNT),
        ("linked_by", _TEXT),  # null until the link stage has been here
        ("role", _TEXT),  # "chair" for whoever presides at this sitting
        ("register", pa.map_(_TEXT, _TEXT)),  # the register's other columns, on that day
    ],
    "people": [
        ("person", _COUNT),
        ("name", _TEXT),
        ("official_id", _TEXT),
        ("sessions", _COUNT),
        ("seconds", _REAL),
        ("named_by", _TEXT),
        ("named_from", _TEXT),
        ("register", pa.map_(_TEXT, _TEXT)),
    ],
    "shots": _SPAN,
    "tracks": [*_SPAN, ("box", _VECTOR), ("speaking", pa.bool_()), ("speaker", _COUNT)],
    "captions": [
        *_SPAN,
        ("text", _TEXT),
        ("box", _VECTOR),
        ("name", _TEXT),
        ("official_id", _TEXT),
        ("person", _COUNT),
    ],
    "words": [*_SPAN, ("word", _TEXT), ("speaker", _COUNT), ("probability", _REAL), ("language", _TEXT)],
    "speeches": _SPEECH,
    "metrics": [("session", _TEXT), ("metric", _TEXT), ("value", _REAL)],
    "failures": [
        ("source", _TEXT),
        ("stage", _TEXT),
        ("reason", _TEXT),
        ("passing", pa.bool_()),
        ("since", pa.timestamp("us", "UTC")),
        ("address", _TEXT),
        ("stamp", _TEXT),
        ("found_in", _TEXT),
    ],
    FOUND_TURNS: _TURN,
    RECORDED_SPEECHES: [*_SPEECH, ("decision", _COUNT)],
    "private/prints": [*_SPEAKER, ("voiceprint", _VECTOR), ("space", _TEXT)],
    "private/faceprints": [*_SPEAKER, ("faceprint", _VECTOR), ("space", _TEXT)],
    "private/thumbnails": [*_SPEAKER, ("jpeg", pa.binary())],
    "private/points": [*_SPAN, ("speaker", _COUNT), ("x", pa.float32()), ("y", pa.float32())],
}

SCHEMAS = {
    table: pa.schema(columns, metadata={"hemicycle.format": str(FORMAT_VERSION)}) for table, columns in _COLUMNS.items()
}
PUBLIC_TABLES = tuple(table for table in SCHEMAS if not table.startswith("private/"))
SESSION_TABLES = tuple(table for table, schema in SCHEMAS.items() if "session" in schema.names)
# Those that labelling a session replaces. Each other table of sessions belongs to an optional extractor.
LABEL_TABLES = (
    FOUND_TURNS,
    "turns",
    "speakers",
    "shots",
    "tracks",
    "metrics",
    "private/prints",
    "private/faceprints",
    "private/thumbnails",
    "private/points",
    "sessions",
)


def present_columns() -> dict[str, list[str]]:
    return {table: schema.names for table, schema in SCHEMAS.items()}


def speaker_tables() -> list[str]:
    """Those that describe a speaker's voice or face, under the speaker's number as the method found it."""
    described = (table for table in LABEL_TABLES if "speaker" in SCHEMAS[table].names)
    return [table for table in described if table not in (FOUND_TURNS, "turns", "speakers")]


def optional_tables() -> list[str]:
    return [table for table, schema in SCHEMAS.items() if "session" in schema.names and table not in LABEL_TABLES]


def sparse_tables() -> list[str]:
    """Public tables in which a session may have no rows. Each part has a file all the same, so that a loss shows."""
    return ["shots", "tracks", *(table for table in optional_tables() if table in PUBLIC_TABLES)]


def conformed(table: str, rows: pa.Table) -> pa.Table:
    """The rows with exactly the table's columns. Those that they lack are null."""
    schema = SCHEMAS[table]
    if rows.schema.names == schema.names:
        return rows
    given = set(rows.schema.names)
    return pa.table(
        [rows[field.name] if field.name in given else pa.nulls(len(rows), field.type) for field in schema], schema
    )
