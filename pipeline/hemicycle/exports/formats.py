"""The formats that hold one session in one file."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from hemicycle.archive.labels import one_word, speaker_labels
from hemicycle.core.wording import clock
from hemicycle.exports.labelled import LabelledSession
from hemicycle.exports.subtitles import srt, vtt
from hemicycle.exports.tabular import csv_bytes, json_rows
from hemicycle.exports.tei import tei
from hemicycle.exports.tiers import eaf, textgrid


class Format(NamedTuple):
    extension: str
    encode: Callable[[LabelledSession], bytes]
    tables: tuple[str, ...] = ()  # those that it reads besides turns and speakers


def _rttm(session: LabelledSession) -> bytes:
    """It reads three columns, as making the whole labelled table would take most of the export's time."""
    name = one_word(session.stored.id)
    labels = {speaker: one_word(label) for speaker, label in speaker_labels(session.stored, session.people).items()}
    turns = session.stored.table("turns").select(["start", "speaker", "end"]).to_pydict()
    return _lines(
        f"SPEAKER {name} 1 {start:.3f} {round(end, 3) - round(start, 3):.3f} <NA> <NA> {labels[speaker]} <NA> <NA>"
        for start, speaker, end in sorted(zip(*turns.values(), strict=True))
    )


def _txt(session: LabelledSession) -> bytes:
    return _lines(
        f"[{clock(int(passage.start))}] {session.label(passage.speaker)}{passage.text and ': '}{passage.text}\n"
        for passage in session.passages()
    )


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


FORMATS = {
    "rttm": Format("rttm", _rttm),
    "txt": Format("txt", _txt, ("words", "speeches")),
    "srt": Format("srt", srt, ("words",)),
    "vtt": Format("vtt", vtt, ("words",)),
    "textgrid": Format("TextGrid", textgrid, ("words",)),
    "eaf": Format("eaf", eaf, ("words",)),
    "tei": Format("xml", tei, ("words", "speeches")),
    "csv": Format("csv", lambda session: csv_bytes(session.turns)),
    "jsonl": Format("jsonl", lambda session: b"".join(row + b"\n" for row in json_rows(session.turns))),
}
