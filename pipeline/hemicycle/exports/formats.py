"""The formats that hold one session in one file."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from hemicycle.archive.labels import one_word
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
    return _lines(
        f"SPEAKER {one_word(turn['session'])} 1 {turn['start']:.3f} {turn['end'] - turn['start']:.3f} "
        f"<NA> <NA> {one_word(turn['label'])} <NA> <NA>"
        for turn in session.turns.to_pylist()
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
