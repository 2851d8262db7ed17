"""What each turn is called in an export."""

from collections import Counter
from collections.abc import Mapping

import pyarrow as pa

from hemicycle.archive.by_session import StoredSession

TURN_COLUMNS = pa.schema(
    [
        ("session", pa.string()),
        ("start", pa.float64()),
        ("end", pa.float64()),
        ("label", pa.string()),
        ("speaker", pa.int32()),
        ("person", pa.int32()),
        ("name", pa.string()),
        ("party", pa.string()),
        ("confidence", pa.float64()),
        ("on_screen", pa.bool_()),
    ]
)


def one_word(text: str) -> str:
    """For formats that part fields by spaces, whose readers may also take a double quote to open a field."""
    return "_".join(text.replace('"', "'").split())


def person_labels(names: Mapping[int, str | None]) -> dict[int, str]:
    """A label for each person that nobody else has, even as one word."""
    labels = {person: " ".join((name or "").split()) or f"Person {person}" for person, name in names.items()}
    while True:
        uses = Counter(map(one_word, labels.values()))
        shared = {person: f"{label} ({person})" for person, label in labels.items() if uses[one_word(label)] > 1}
        if not shared:
            return labels
        labels |= shared


def speaker_labels(session: StoredSession, people: Mapping[int, str] | None) -> dict[int, str]:
    """What each speaker is called: by number or, given `person_labels`, by person."""

    def label(speaker: int, person: int | None) -> str:
        if people is None:
            return f"Speaker {speaker}"
        return f"Speaker {speaker} in {session.id}" if person is None else people.get(person, f"Person {person}")

    return {number: label(number, row["person"]) for number, row in session.speakers.items()}


def labelled_turns(session: StoredSession, people: Mapping[int, str] | None) -> pa.Table:
    """The session's turns, each with its speaker's row and `speaker_labels`."""
    labels = speaker_labels(session, people)
    speakers = {number: row | {"label": labels[number]} for number, row in session.speakers.items()}
    rows = [
        speakers[turn["speaker"]] | turn | {figure: round(turn[figure], 3) for figure in ("start", "end", "confidence")}
        for turn in session.turns
    ]
    return pa.Table.from_pylist(rows, TURN_COLUMNS)
