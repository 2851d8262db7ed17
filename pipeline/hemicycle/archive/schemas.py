"""The archive's tables. A change that an older reader would misread needs a new FORMAT_VERSION and a migration."""

import pyarrow as pa

FORMAT_VERSION = 1
REPORT_FOLDER = "private/report"  # it holds voices and faces, so it belongs where `forget` reaches

_TEXT, _REAL, _COUNT = pa.string(), pa.float64(), pa.int32()
_SPAN = [("session", _TEXT), ("start", _REAL), ("end", _REAL)]
_SPEAKER = [("session", _TEXT), ("speaker", _COUNT)]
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
        ("projection", _COUNT),
        ("audio_track", _COUNT),
        ("audio_language", _TEXT),
        ("incomplete", pa.bool_()),
        ("extra", pa.map_(_TEXT, _TEXT)),
        ("key", _TEXT),  # names the features that the labels came from
    ],
    "turns": [*_SPAN, ("speaker", _COUNT), ("confidence", _REAL), ("on_screen", pa.bool_())],
    "speakers": [
        *_SPEAKER,
        ("person", _COUNT),
        ("party", _TEXT),
        ("seconds", _REAL),
        ("turns", _COUNT),
        ("linked_by", _TEXT),  # null until the link stage has been here
    ],
    "people": [
        ("person", _COUNT),
        ("name", _TEXT),
        ("official_id", _TEXT),
        ("sessions", _COUNT),
        ("seconds", _REAL),
        ("named_by", _TEXT),
        ("named_from", _TEXT),
    ],
    "shots": _SPAN,
    "tracks": [*_SPAN, ("box", _VECTOR), ("speaking", pa.bool_()), ("speaker", _COUNT)],
    "metrics": [("session", _TEXT), ("metric", _TEXT), ("value", _REAL)],
    "failures": [
        ("source", _TEXT),
        ("stage", _TEXT),
        ("reason", _TEXT),
        ("passing", pa.bool_()),
        ("address", _TEXT),
        ("stamp", _TEXT),
    ],
    "private/prints": [*_SPEAKER, ("voiceprint", _VECTOR)],
    "private/thumbnails": [*_SPEAKER, ("jpeg", pa.binary())],
    "private/points": [*_SPAN, ("speaker", _COUNT), ("x", pa.float32()), ("y", pa.float32())],
}

SCHEMAS = {
    table: pa.schema(columns, metadata={"hemicycle.format": str(FORMAT_VERSION)}) for table, columns in _COLUMNS.items()
}
PUBLIC_TABLES = tuple(table for table in SCHEMAS if not table.startswith("private/"))
SESSION_TABLES = tuple(table for table, schema in SCHEMAS.items() if "session" in schema.names)
